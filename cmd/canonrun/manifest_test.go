package main

import "testing"

// TestManifest holds that no test leaves or moves unnoticed, and that harmless edits pass.
func TestManifest(t *testing.T) { runScripts(t, "manifest") }
