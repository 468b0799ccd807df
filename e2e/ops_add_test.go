package e2e

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// additions adds to few keys many times over. Whether a record is refused depends on
// the total so far, so one that is lost, doubled or moved changes the rejects too.
func additions(n int) trial {
	const keys = 20
	random := rand.New(rand.NewPCG(1, 2))
	file := draft{name: "t.csv"}
	file.addLine("id,change")
	totals := map[int]int{}
	for range n {
		id, change := 1+random.IntN(keys), random.IntN(200)-90
		result := rejected
		if totals[id]+change >= 0 {
			totals[id] += change
			result = written
		}
		file.addRecord(fmt.Sprintf("%d,%d", id, change), result)
	}
	var rows []string
	for id := 1; id <= keys; id++ {
		if total, ok := totals[id]; ok {
			rows = append(rows, fmt.Sprintf("%d|%d", id, total))
		}
	}
	return file.trial("CREATE TABLE t (id bigint PRIMARY KEY, total bigint NOT NULL CHECK (total >= 0))", "SELECT * FROM t ORDER BY id", rows).
		with(op("upsert", "--add", "total=change")...)
}

func TestTotalsAreExactAfterAHundredKills(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		additions(3000).with("--batch-size", "5").survivesKills(t, kind, 100)
	})
}

func TestTotalsAreExactInOneBatch(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) { additions(3000).race(r) })
}

func TestTotalsAreExactAfterNetworkFaults(t *testing.T) {
	t.Parallel()
	additions(60).with("--batch-size", "30").survivesNetworkFaults(t)
}

func TestAdditionsAreNeverRepeated(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(stock)
		add := op("update", "--add", "qty")
		a, b := lines("id,qty", "1,1", "2,2"), lines("id,qty", "1,100", "2,200")
		r.loadFile("t.csv", a, add...).writes(2)
		r.loadFile("t.csv", b, add...).writes(2)
		r.loadFile("t.csv", a, add...).alreadyLoaded()
		r.loadFile("copy.csv", a, add...).exits(unfinished).says("t.csv", "--run-key")
		r.loadFile("t.csv", lines("id,qty", "1,1", "2,3"), add...).exits(unfinished).says("rejects retry", "--run-key")
		r.wantRows("SELECT qty FROM t ORDER BY id", "111", "222")
	})
}
