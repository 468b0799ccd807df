package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowdock/rowdock/internal/testdb"
)

var operations = []string{"upsert", "insert", "insert-new", "update", "delete", "replace"}

// applyAlone applies records with the given operation, or with their own if there is none.
func applyAlone(op string) applier {
	return func(db *testdb.DB, s scenario, r record) outcome {
		op := cmp.Or(op, r["op"])
		if id := cmp.Or(r["id"], null); id == null || id == "x" {
			return rejected
		}
		where := " WHERE id = " + r["id"]
		exists := len(db.Rows("SELECT 1 FROM t"+where)) > 0
		switch {
		case !exists && (op == "update" || op == "delete"):
			return rejected
		case !exists || op == "insert":
			return insertAlone(db, s, r)
		case op == "insert-new":
			return skipped
		case op == "delete":
			return attempt(db, "DELETE FROM t"+where)
		}
		var assignments []string
		for _, c := range s.columns {
			if v, ok := r[c.name]; c.name == "id" { // SQLite can refuse to set it, unchanged, in a row that refers to itself
				continue
			} else if ok {
				assignments = append(assignments, c.name+" = "+literal(v))
			} else if op == "replace" {
				assignments = append(assignments, c.name+" = "+c.fallback)
			}
		}
		return attempt(db, "UPDATE t SET "+strings.Join(assignments, ", ")+where)
	}
}

// drawChange draws a record for an operation. It avoids what the design leaves open:
// whether a bad value matters in a record that would be skipped, or in one that deletes.
func (s scenario) drawChange(t *rapid.T, op string, oddity int) record {
	r := s.drawRecord(t, oddity)
	for _, c := range s.columns[2:] {
		switch op {
		case "insert-new":
			r[c.name] = pick(t, c.name, c.good...)
		case "delete":
			delete(r, c.name)
		}
	}
	return r
}

// drawOperations draws a table that has the odd keys, and a file of changes to it.
// With no operation given, each record names its own.
func drawOperations(t *rapid.T, size, keys int, op string) scenario {
	s := drawTable(t, keys, "NOT NULL PRIMARY KEY")
	names, values := "n, id", "-#, #"
	if slices.ContainsFunc(s.columns, func(c column) bool { return c.name == "qty" }) {
		names, values = names+", qty", values+", 5"
	}
	for id := 1; id <= keys; id += 2 {
		s.fill += fmt.Sprintf("INSERT INTO t (%s) VALUES (%s);", names, numbered(id, id, values))
	}
	oddity := pick(t, "oddity", 7, 23, 101)
	s.drawRecords(t, size, func(t *rapid.T) record {
		if op != "" {
			return s.drawChange(t, op, oddity)
		}
		own := pick(t, "op", operations...)
		r := s.drawChange(t, own, oddity)
		r["op"] = own
		return r
	})
	return s
}

func (s scenario) changeTrial(t testdb.T, kind, op string) trial {
	tr := s.trial(t, kind, applyAlone(op))
	if op == "" {
		return tr.with("--op-field", "op")
	}
	return tr.with("--op", op)
}

func TestEachOperationEqualsOneAtATime(t *testing.T) {
	holdsForAnyBatching(t, func(t *rapid.T, kind string) trial {
		size, op := pick(t, "size", 6, 30, 80), pick(t, "op", operations...)
		return drawOperations(t, size, pick(t, "keys", 4, size, 2*size), op).changeTrial(t, kind, op)
	})
}

func TestMixedOperationsEqualOneAtATime(t *testing.T) {
	holdsForAnyBatching(t, func(t *rapid.T, kind string) trial {
		size := pick(t, "size", 6, 30, 80)
		return drawOperations(t, size, pick(t, "keys", 4, size), "").changeTrial(t, kind, "")
	})
}

// mixedOperations is one fixed draw of up to size records, on few keys.
func mixedOperations(t *testing.T, kind string, size int) trial {
	draw := func(t *rapid.T) scenario { return drawOperations(t, size, size/10, "") }
	return rapid.Custom(draw).Example(1).changeTrial(t, kind, "")
}

func TestKillsAmongMixedOperations(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		mixedOperations(t, kind, 800).with("--batch-size", "3").survivesKills(t, kind, 15)
	})
}

func TestSeveralProcessesWithMixedOperations(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		mixedOperations(t, r.db.Kind, 300).with("--batch-size", "10").race(r)
	})
}
