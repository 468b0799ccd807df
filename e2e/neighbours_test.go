package e2e

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// clashing loads n records into a table with two unique keys. After a clean
// start, some repeat a key from close by or from far back, and some fail a check.
func clashing(n int) trial {
	random := rand.New(rand.NewPCG(1, 1))
	file := draft{name: "t.csv"}
	file.addLine("n,id,email,qty")
	ids, emails := map[int]bool{}, map[int]bool{}
	var rows []string
	for i := range n {
		id, email, qty := i, i, 1
		if earlier := i - random.IntN(1+min(i, 5<<random.IntN(12))); i > n/4 {
			switch random.IntN(60) {
			case 0:
				id = earlier
			case 1:
				email = earlier
			case 2:
				qty = -1
			}
		}
		result := rejected
		if !ids[id] && !emails[email] && qty > 0 {
			ids[id], emails[email], result = true, true, written
			rows = append(rows, fmt.Sprintf("%d|%d|m%d", i, id, email))
		}
		file.addRecord(fmt.Sprintf("%d,%d,m%d,%d", i, id, email, qty), result)
	}
	return file.trial("CREATE TABLE t (n integer, id bigint PRIMARY KEY, email varchar(20) UNIQUE, qty integer CHECK (qty > 0))",
		"SELECT n, id, email FROM t ORDER BY n", rows)
}

func TestClashesBetweenLargeBatches(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		tr := clashing(20_000).with("--batch-size", "1500")
		tr.setUp(r)
		tr.verify(r, r.load(tr.args...))
	})
}

func TestLaterRecordsNeverDecideEarlierOnes(t *testing.T) {
	examplesOnEachStore(t, []example{{
		name:   "an update does not take a unique value from an insert before it",
		schema: "CREATE TABLE t (id bigint PRIMARY KEY, code varchar(4) UNIQUE); INSERT INTO t VALUES (1, 'a')",
		csv:    lines("op,id,code", "insert,2,b", "update,1,b"), args: []string{"--op-field", "op"},
		rows: []string{"1|a", "2|b"}, written: 1, rejects: []int{3},
	}, {
		name:   "an update does not mend a deferred foreign key",
		schema: parents + "CREATE TABLE t (id bigint PRIMARY KEY, qty bigint, parent bigint REFERENCES parents DEFERRABLE INITIALLY DEFERRED)",
		jsonl:  lines(`{"id":1,"qty":5,"parent":9}`, `{"id":1,"parent":1}`), args: op("upsert"),
		rows: []string{"1|NULL|1"}, rejects: []int{1},
	}})
}
