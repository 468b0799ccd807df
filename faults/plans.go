package main

import (
	"maps"
	"slices"

	"github.com/rowdock/rowdock/internal/testdb"
)

func allCells() (cells []cell) {
	for _, from := range slices.Sorted(maps.Keys(sources)) {
		for _, store := range testdb.Kinds() {
			cells = append(cells, cell{from, store, target{"t", false}}, cell{from, store, target{"t", true}})
		}
	}
	return cells
}

// The faults that need nothing but one instance, and those for two.
var (
	ordinary = []fault{
		kill, killDeferring, pause, cut, stall, lostCommit, lostReply, lateCommit, lateReply, brokerCut,
		revocation, alteration, deadlock, lockedOut,
	}
	paired = []fault{joining, joining, pause, pause, kill, cut, stall, lostReply, lateCommit, brokerCut, alteration}
)

// newPlan has some faults strike in the trial's own order, and provides what they need.
func newPlan(c cell, title string, faults []fault) plan {
	p := plan{cell: c, title: title, script: func(t *trial) {
		for _, i := range t.random.Perm(len(faults)) {
			t.suffer(faults[i])
		}
	}}
	for _, f := range faults {
		p.pair, p.smallDisk = p.pair || f.needs == twoInstances, p.smallDisk || f.needs == smallDisk
		if f.needs == ownDatabase {
			p.crashes = c.store
		} else if f.needs == ownBroker && c.from == "rabbitmq" { // the others run in this process
			p.crashes = c.from
		}
	}
	return p
}

// fullPlans has every fault strike every cell that it fits. The longest trials come first.
func fullPlans(seed uint64) (plans []plan) {
	each := func(title string, faults ...fault) {
		for _, c := range allCells() {
			if slices.ContainsFunc(faults, func(f fault) bool { return f.fits(c) }) {
				plans = append(plans, newPlan(c, title, faults))
			}
		}
	}
	each("crash", databaseCrash, databaseCrash)
	each("broker", brokerRestart, brokerRestart)
	each("takeover", takeover)
	plans = append(plans, sweepPlans(seed)...)
	each("alone", ordinary...)
	each("pair", paired...)
	each("disk", slices.Repeat([]fault{fullDatabaseDisk, fullStateDisk}, 3)...)
	return plans
}

func sweepPlans(seed uint64) []plan {
	var waiting, busy []plan
	for _, title := range []string{"doubt", "restart", "steps", "errors"} {
		for _, c := range allCells() {
			// One sweep costs as much as all the rest, so on a server it takes one way of writing for each source.
			if spared := title == "restart" && overWire(c) && c.adds == toss(seed, c.from+c.store); spared || !sweeps[title].fits(c) {
				continue
			}
			// After some faults these sources pause, or wait for a session to run out, so they start first.
			p := plan{cell: c, title: title, script: sweeps[title].run}
			if title != "steps" && (c.from == "kafka" || c.from == "jetstream" || c.from == "deferred") {
				waiting = append(waiting, p)
			} else {
				busy = append(busy, p)
			}
		}
	}
	return append(waiting, busy...)
}
