package main

import "testing"

// TestCache holds that a kept binary saves a link and never changes a result.
func TestCache(t *testing.T) { runScripts(t, "cache") }

// TestDesk holds that `canonrun test` has go's habits, and still tells of a lost test.
func TestDesk(t *testing.T) { runScripts(t, "desk") }

// TestFlaky holds the ways out for a test that fails by chance, by order, or by hanging.
func TestFlaky(t *testing.T) { runScripts(t, "flaky") }
