package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// memoryGoal is what the runtime may hold before garbage is collected more often than go would.
	memoryGoal = 325 << 20
	// leastRoom is what the limit always leaves above the live heap, for garbage and the runtime's own needs.
	leastRoom = 80 << 20
)

// paceCollector sets the memory limit anew after each cycle, unless the user has set one. No child inherits it.
func paceCollector() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(memoryLimit(int64(live[0].Value.Uint64())))
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}

// memoryLimit grows twice as fast as a heap that has passed the goal, which would thrash under a fixed one.
func memoryLimit(live int64) int64 {
	return memoryGoal + 2*max(live+leastRoom-memoryGoal, 0)
}
