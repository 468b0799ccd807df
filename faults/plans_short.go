package main

import (
	"regexp"
	"slices"

	"github.com/rowdock/rowdock/internal/testdb"
)

// quickSweeps are those that the short run takes over from the full one.
var quickSweeps = regexp.MustCompile(`^(http|folder)/sqlite/.*/errors|^folder/sqlite/.*/steps|^retry/postgres/add/steps`)

// shortPlans has each of the quicker faults strike each store that it fits, and gives every cell at least one.
func shortPlans(seed uint64) []plan {
	plans := slices.DeleteFunc(sweepPlans(seed), func(p plan) bool { return !quickSweeps.MatchString(p.name()) })
	cells := allCells()
	randomFor(seed, "short").Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
	hands := deal(cells, append([]fault{databaseCrash, brokerRestart, joining, fullDatabaseDisk, fullStateDisk}, ordinary...))
	for _, c := range cells {
		hand := hands[c]
		if hand == nil {
			hand = []fault{kill}
		}
		plans = append(plans, newPlan(c, "short", hand))
	}
	return plans
}

// deal gives each fault, on each store, to the cell that has had the fewest.
func deal(cells []cell, faults []fault) map[cell][]fault {
	hands := map[cell][]fault{}
	for _, store := range testdb.Kinds() {
		for _, f := range faults {
			fitting := slices.DeleteFunc(slices.Clone(cells), func(c cell) bool {
				return c.store != store || !f.fits(c) || f.needs == ownBroker && c.from == "rabbitmq" // which takes long to start
			})
			if len(fitting) > 0 {
				c := slices.MinFunc(fitting, func(a, b cell) int { return len(hands[a]) - len(hands[b]) })
				hands[c] = append(hands[c], f)
			}
		}
	}
	return hands
}
