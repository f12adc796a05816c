package main

import "testing"

// TestScale holds shards, merges, resuming, retries, coverage and what a CI engine is shown.
func TestScale(t *testing.T) { runScripts(t, "scale") }
