package main

import "testing"

// TestCache holds that a kept binary saves a link and never changes a result.
func TestCache(t *testing.T) { runScripts(t, "cache") }
