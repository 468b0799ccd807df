package main

import (
	"time"

	"github.com/rowdock/rowdock/internal/testproxy"
)

// A round is the work on one lot.
type round struct {
	*trial
	handOver func()
	leftThen int // of the lot, when the last step was caught
}

// newRound offers a lot. If early is set, even its staging waits for begin, and so can be struck.
func (t *trial) newRound(early bool) *round {
	l := make(lot, lotSize)
	for i := range l {
		l[i] = record{n: len(t.offered) + i, flaw: t.flaws[i]}
	}
	t.offered = append(t.offered, l...)
	t.log.Print("=== ", l.name())
	r := &round{trial: t, handOver: func() { t.source.deliver(l) }}
	if early {
		r.handOver = func() { t.job(func() { t.source.stage(l); t.source.deliver(l) }) }
	} else if t.source.stage != nil {
		t.source.stage(l)
	}
	return r
}

// begin starts the work, unless it has been started.
func (r *round) begin() {
	r.handOver()
	r.handOver = func() {}
}

// unsettled reports whether some records are known not to have taken effect.
func (r *round) unsettled() bool {
	left, err := r.left(r.db.SQL)
	return left > 0 && err == nil
}

func (r *round) settled() bool {
	left, err := r.left(r.glance)
	return left == 0 && err == nil
}

func (r *round) finish() {
	r.begin()
	r.await("the work to be finished", func() bool {
		return r.jobs.Load() == 0 && r.settled() && (r.source.drained == nil || r.source.drained())
	})
	r.gate.slow(0)
	r.excused.Store(false)
	for _, i := range r.instances {
		if i.proxy != nil {
			i.proxy.AwaitLate()
		}
	}
}

// hold begins the work, and holds the step that is aimed at. It returns nil unless there is one while records are left to write.
func (r *round) hold(a aim) *step {
	r.gate.arm(a)
	r.begin()
	return r.caught()
}

// caught is hold for a gate that has been armed.
func (r *round) caught() (s *step) {
	take := func(limit time.Duration) bool {
		select {
		case s = <-r.gate.caught:
		case <-time.After(limit):
		}
		return s != nil
	}
	r.await("a step, or the work to be finished", func() bool { return take(100*time.Millisecond) || r.jobs.Load() == 0 && r.settled() })
	if r.gate.arm(nil); s == nil && len(r.gate.caught) == 0 {
		return nil
	} else if s == nil {
		s = <-r.gate.caught
	}
	if r.leftThen = r.leftNow(); r.leftThen == 0 {
		s.release(testproxy.Pass)
		return nil
	}
	r.log.Printf("held, with %d records left: %s", r.leftThen, s)
	return s
}

// somewhere aims at one of the steps in or between the first transactions with records.
func (r *round) somewhere() aim { return after(carrying, nth(1+r.random.IntN(16), leading)) }

// someCommit aims at one of the first two steps that a chooses.
func (r *round) someCommit(a aim) aim { return nth(1+r.random.IntN(2), a) }
