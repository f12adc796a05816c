//go:build frameworks

package main

import "testing"

// TestRealFrameworks runs Ginkgo, gocheck and godog themselves, at the versions that the scripts pin.
func TestRealFrameworks(t *testing.T) { runScripts(t, "frameworks") }
