package main

import "github.com/canonrun/canonrun/internal/runner/proc"

// passOnSuspension has nothing to do: Windows does not suspend jobs.
func passOnSuspension(*proc.Job) {}
