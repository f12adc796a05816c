package main

import "testing"

// TestCache holds that a kept binary saves a link and never changes a result.
func TestCache(t *testing.T) { runScripts(t, "cache") }

// TestDesk holds that `canonrun test` has go's habits, and still tells of a lost test.
func TestDesk(t *testing.T) { runScripts(t, "desk") }
