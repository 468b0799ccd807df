package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"time"
)

// A throttle lets trials start while the processors have room. Most trials wait most of the time, but some never do,
// and with too many of those every transaction would outlast its timeout, which looks like a hang.
type throttle struct {
	most    int64
	running atomic.Int64
	load    float64 // the threads that want a processor, of late
}

// admit returns when another trial may start, or ctx has ended. A few always may, however busy others keep the machine.
func (t *throttle) admit(ctx context.Context) (done func()) {
	const few, threadsEach = 6, 3
	for ctx.Err() == nil {
		for range 3 {
			time.Sleep(30 * time.Millisecond)
			t.load += (runnable() - t.load) / 8
		}
		if n := t.running.Load(); n < t.most && (n < few || t.load < float64(threadsEach*runtime.NumCPU())) {
			break
		}
	}
	t.running.Add(1)
	return func() { t.running.Add(-1) }
}

func runnable() (threads float64) {
	var average float64
	text, _ := os.ReadFile("/proc/loadavg") // without it, only most holds trials back
	_, _ = fmt.Sscanf(string(text), "%f %f %f %f", &average, &average, &average, &threads)
	return threads
}
