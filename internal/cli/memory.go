package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// collectForLoads suits the garbage collector to a heap that is nearly all batches, which
// are reused. It rests until they have been made, and then lets garbage grow less than usual.
func collectForLoads() {
	const (
		atFirst = 1500 // per cent of the runtime's least heap, which is 4 MB
		later   = 60
	)
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(atFirst)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, later)
	}
}
