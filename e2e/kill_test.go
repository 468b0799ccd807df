package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// kill starts the load and kills it at random moments, until it finishes or has
// been hit often enough. A hit is a kill of a run that had committed something.
func (tr trial) kill(r *rig, enough int, afterHit func()) (hits int) {
	r.t.Helper()
	state := func() string {
		rows, _ := r.db.Query(tr.query) // the table may not be there yet
		return fmt.Sprint(rows)
	}
	// The reach adapts to the machine, so that some kills fall in start-up and some among the commits.
	reach := 20 * time.Millisecond
	for before := state(); hits < enough; {
		p := r.startLoad(tr.args...)
		time.Sleep(rand.N(reach))
		if p.signal(os.Kill).exits(killed, clean, withRejects).status != killed {
			break
		}
		if after := state(); after == before {
			reach += reach / 4
		} else {
			before, reach = after, reach*3/4+time.Millisecond
			hits++
			afterHit()
		}
	}
	return hits
}

// survivesKills repeats the trial on fresh databases until it has been hit so many times.
func (tr trial) survivesKills(t *testing.T, kind string, hits int) {
	t.Helper()
	for attempt := 0; hits > 0; attempt++ {
		if attempt == 100 {
			t.Fatal("the load keeps finishing before it can be killed")
		}
		r := newRig(t, kind)
		tr.setUp(r)
		hits -= tr.kill(r, hits, func() {})
		tr.verify(r, r.load(tr.args...))
	}
}

func TestKills(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		keyless(3000).with("--batch-size", "7").survivesKills(t, kind, 25)
	})
}

// Without this, TestKills might pass only because its kills were harmless.
func TestKillsDoubleRowsWithoutTheLedger(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		tr := keyless(10_000)
		tr.setUp(r)
		if tr.with("--batch-size", "1").kill(r, 1, func() { r.exec("DELETE FROM rowdock_loads") }) == 0 {
			t.Fatal("the load finished before it could be killed")
		}
		r.load(tr.args...).exits(withRejects)
		if err := tr.check(r); err == nil || !strings.HasPrefix(err.Error(), "rows:") {
			t.Fatalf("want the check to find doubled rows, got %v", err)
		}
	})
}

func TestKilledAtomicLoadLeavesAllOrNothing(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		tr := keyless(3000).with("--atomic", "--max-rejects", "unlimited", "--batch-size", "7")
		tr.setUp(r)
		tr.kill(r, 1, func() {})
		must(t, tr.check(r))
	})
}

func TestStoppingBySignal(t *testing.T) {
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(s.String(), func(t *testing.T) {
			eachStore(t, func(_ *testing.T, r *rig) {
				tr := keyless(10_000)
				tr.setUp(r)
				p := r.startLoad(tr.with("--batch-size", "1").args...)
				r.awaitRows()
				p.signal(s).exits(unfinished).says("same command")
				tr.verify(r, r.load(tr.args...))
			})
		})
	}
}

// race runs the load in several processes at once. Any but one of them may give way.
func (tr trial) race(r *rig) {
	r.t.Helper()
	tr.setUp(r)
	var winners []result
	for _, p := range []*process{r.startLoad(tr.args...), r.startLoad(tr.args...), r.startLoad(tr.args...)} {
		if result := p.wait().exits(unfinished, tr.counts.status()); result.status != unfinished {
			winners = append(winners, result)
		}
	}
	if len(winners) == 0 {
		r.t.Fatalf("every process gave way")
	}
	for _, winner := range winners {
		tr.verify(r, winner)
	}
}

func TestSeveralProcessesAtOnce(t *testing.T) {
	newTable := trial{
		files: map[string]string{"t.csv": "id\n" + numbered(1, 1000, "#")}, args: []string{"t.csv"},
		query: "SELECT count(*), sum(id) FROM t", rows: []string{"1000|500500"}, counts: counts{Written: 1000},
	}
	eachKind(t, func(t *testing.T, kind string) {
		for range 3 {
			keyless(1000).with("--batch-size", "20").race(newRig(t, kind))
			newTable.race(newRig(t, kind))
		}
	})
}
