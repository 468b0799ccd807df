package e2e

import (
	"fmt"
	"testing"

	"github.com/rowdock/rowdock/internal/testdb"
)

// survivesNetworkFaults tries each fault at one point after another, from the start of the
// load to its end. One run must get through it, with no help from a second.
func (tr trial) survivesNetworkFaults(t *testing.T) {
	for _, kind := range serverKinds {
		t.Run(kind, func(t *testing.T) { tr.survivesNetworkFaultsOn(t, kind) })
	}
}

func (tr trial) survivesNetworkFaultsOn(t *testing.T, kind string) {
	testdb.Require(t, kind)
	every := func(n int) int { return n + 1 }
	some := func(n int) int { return n + 1 + n/3 }
	for name, c := range map[string]struct {
		fault
		next func(int) int
	}{
		"cut connection":    {fault{request: anyMessage}, some},
		"lost COMMIT":       {fault{request: isCommit}, every},
		"late COMMIT":       {fault{request: isCommit, late: true}, every},
		"lost COMMIT reply": {fault{reply: isCommit}, every},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for n, struck := 1, true; struck; n = c.next(n) {
				struck = false
				t.Run(fmt.Sprint(n), func(t *testing.T) {
					r := newRig(t, kind)
					tr.setUp(r)
					p := r.interpose(c.fault, n)
					result := r.load(tr.args...)
					if struck = p.struck(); !struck && n == 1 {
						t.Fatal("the fault never happened")
					}
					tr.verify(r, result)
				})
			}
		})
	}
}

func TestNetworkFaults(t *testing.T) {
	t.Parallel()
	keyless(60).with("--batch-size", "20").survivesNetworkFaults(t)
}
