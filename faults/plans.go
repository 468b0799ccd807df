package main

import (
	"maps"
	"regexp"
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

// shuffled is a script of faults in the trial's own order.
func shuffled(faults ...fault) func(*trial) {
	return func(t *trial) {
		for _, i := range t.random.Perm(len(faults)) {
			t.suffer(faults[i])
		}
	}
}

func (c cell) fitsAny(faults ...fault) bool {
	return slices.ContainsFunc(faults, func(f fault) bool { return f.fits(c) })
}

// fullPlans has every fault strike every cell that it fits. The longest trials come first.
func fullPlans(seed uint64) (plans []plan) {
	each := func(p plan, faults ...fault) {
		for _, p.cell = range allCells() {
			if p.script = shuffled(faults...); p.fitsAny(faults...) {
				plans = append(plans, p.withServer(faults))
			}
		}
	}
	each(plan{title: "crash"}, databaseCrash, databaseCrash)
	each(plan{title: "broker"}, brokerRestart, brokerRestart)
	each(plan{title: "takeover", pair: true}, takeover)
	for _, title := range []string{"restart", "doubt", "steps", "errors"} {
		for _, c := range allCells() {
			// This sweep costs as much as all the rest, so on a server it takes one way of writing for each source.
			spared := title == "restart" && overWire(c) && c.adds == toss(seed, c.from+c.store)
			if sweeps[title].fits(c) && !spared {
				plans = append(plans, plan{cell: c, title: title, weight: sweepWeight(c, title), script: sweeps[title].run})
			}
		}
	}
	each(plan{title: "alone"}, ordinary...)
	each(plan{title: "pair", pair: true}, paired...)
	each(plan{title: "disk", smallDisk: true}, slices.Repeat([]fault{fullDatabaseDisk, fullStateDisk}, 3)...)
	return plans
}

// sweepWeight knows that after a kill some brokers wait for a session or a delivery to run out.
func sweepWeight(c cell, title string) int {
	if (c.from == "kafka" || c.from == "jetstream") && (title == "restart" || c.embedded()) {
		return 0
	}
	return 2
}

// withServer notes the server that a plan's faults crash, unless that is in this process.
func (p plan) withServer(faults []fault) plan {
	for _, f := range faults {
		if f.name == databaseCrash.name {
			p.crashes = p.store
		} else if f.name == brokerRestart.name && p.from == "rabbitmq" {
			p.crashes = p.from
		}
	}
	return p
}

// shortPlans deals the quicker faults out, so that each strikes each store that it fits and every cell has a trial.
func shortPlans(seed uint64) (plans []plan) {
	random, cells := randomFor(seed, "short"), allCells()
	random.Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
	hands := make([][]fault, len(cells))
	for _, store := range testdb.Kinds() {
		for _, f := range append([]fault{databaseCrash, brokerRestart, joining, fullDatabaseDisk, fullStateDisk}, ordinary...) {
			best := -1
			for i, c := range cells {
				slow := f.name == brokerRestart.name && c.from == "rabbitmq"
				if c.store == store && f.fits(c) && !slow && (best < 0 || len(hands[i]) < len(hands[best])) {
					best = i
				}
			}
			if best >= 0 {
				hands[best] = append(hands[best], f)
			}
		}
	}
	for i, c := range cells {
		has := func(f fault) bool {
			return slices.ContainsFunc(hands[i], func(g fault) bool { return g.name == f.name })
		}
		if hands[i] == nil {
			hands[i] = []fault{kill}
		}
		plans = append(plans, plan{
			cell: c, title: "short", pair: has(joining), smallDisk: has(fullDatabaseDisk) || has(fullStateDisk), script: shuffled(hands[i]...),
		}.withServer(hands[i]))
	}
	// The sweeps that are quick, and have found faults.
	quick := regexp.MustCompile(`^(http|folder)/sqlite/.*/errors|^folder/sqlite/.*/steps|^retry/postgres/add/steps`)
	return append(plans, slices.DeleteFunc(fullPlans(seed), func(p plan) bool { return !quick.MatchString(p.name()) })...)
}
