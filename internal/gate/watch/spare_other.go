//go:build !(darwin || dragonfly || freebsd || netbsd || openbsd)

package watch

// spareDescriptors is 0 where a watch holds no file open, so that none are counted.
func spareDescriptors() int { return 0 }
