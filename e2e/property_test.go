package e2e

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

// holdsForAnyBatching checks that random trials come out as predicted, however they are cut up.
func holdsForAnyBatching(t *testing.T, draw func(t *rapid.T, kind string) trial) {
	eachKind(t, func(t *testing.T, kind string) {
		rapid.Check(t, func(t *rapid.T) {
			tr := draw(t, kind).with(
				"--batch-size", fmt.Sprint(pick(t, "batch size", 1000, 1, 2, 3, 7, 20)),
				"--bulk-size", fmt.Sprint(pick(t, "bulk size", 1000, 1, 2, 5)))
			t.Logf("%s\n%v\n%v", tr.schema, tr.files, tr.args)
			r := newRig(t, kind)
			tr.setUp(r)
			tr.verify(r, r.load(tr.args...))
		})
	})
}

func TestInsertsEqualOneAtATime(t *testing.T) {
	holdsForAnyBatching(t, func(t *rapid.T, kind string) trial {
		size, oddity := pick(t, "size", 6, 30, 120), pick(t, "oddity", 7, 23, 101)
		s := drawTable(t, size*pick(t, "keys a record", 1, 50), pick(t, "key", "NOT NULL PRIMARY KEY", "UNIQUE", ""))
		s.drawRecords(t, size, func(t *rapid.T) record { return s.drawRecord(t, oddity) })
		return s.trial(t, kind, insertAlone)
	})
}
