package main

// A sweep fails the first step of a lot, then the second step of the next lot, and so on, until it has been through some batches.
type sweep struct {
	name  string
	fits  func(cell) bool
	first *setback // if set, the steps are those of the recovery from this
	fail  func(*round, *step)
}

type setback struct {
	aim aim
	do  func(*round, *step)
}

// breakOff cuts a message's connection, and kills the process at a disk call.
func (r *round) breakOff(s *step) {
	if s.call == "" {
		r.cut(s)
	} else {
		r.kill(s)
	}
}

// committing chooses the step at which a transaction with records is about to last.
func committing(s *step) bool { return commit(s) || s.carries && s.call == "sync" }

var sweeps = map[string]sweep{
	"steps":   {name: "each step in turn", fits: anywhere, fail: (*round).breakOff},
	"errors":  {name: "I/O error at each step in turn", fits: cell.embedded, fail: (*round).cut},
	"doubt":   {name: "each step after a lost COMMIT reply", fits: overWire, first: &setback{commitReply, (*round).cut}, fail: (*round).breakOff},
	"restart": {name: "each step after kill -9", fits: anywhere, first: &setback{committing, (*round).kill}, fail: (*round).breakOff},
}

func (w sweep) run(t *trial) {
	// The first batch of a file is written alone, and the second beside it.
	through := 2 * batchSize
	if w.first != nil {
		through = batchSize
	}
	// Steps vary a little from lot to lot, so one that seems to be the last may not be.
	const surely = 3
	for n, beyond := 1, 0; beyond < surely; n++ {
		done := through
		t.attempt(fault{name: w.name, strike: func(r *round) bool {
			before, s := w.reach(r, n)
			if s != nil {
				done = before - r.leftThen
				w.fail(r, s)
			}
			return s != nil
		}})
		if beyond++; done < through {
			beyond = 0
		}
	}
}

// reach holds the n-th step. It also returns how many records were left when the counting began.
func (w sweep) reach(r *round, n int) (left int, s *step) {
	if w.first == nil {
		left, _ = r.left(r.db.SQL) // at worst the sweep goes on for longer
		return left, r.hold(nth(n, leading))
	}
	if s = r.hold(w.first.aim); s == nil {
		return 0, nil
	}
	left = r.leftThen
	if commit(s) { // which is on its way
		left -= batchSize
	}
	r.gate.arm(nth(n, leading))
	w.first.do(r, s)
	return left, r.caught()
}
