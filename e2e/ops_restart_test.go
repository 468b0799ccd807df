package e2e

import (
	"fmt"
	"slices"
	"testing"
)

const (
	parts = `CREATE TABLE t (part_num bigint PRIMARY KEY, sales_this_year bigint NOT NULL CHECK (sales_this_year >= 0),
		load_id bigint, record_no bigint, week_ending date);`
	twoParts = parts + "INSERT INTO t (part_num, sales_this_year) VALUES (1, 100), (2, 200);"
	stamps   = "SELECT part_num, sales_this_year, load_id FROM t ORDER BY part_num"
)

func weekly(more ...string) []string {
	return slices.Concat(op("update", "--add", "sales_this_year=sales_this_week"), more)
}

func stamped(more ...string) []string {
	return slices.Concat(weekly("--load-id-column", "load_id"), more)
}

func week(records ...string) string { return "PART_NUM,SALES_THIS_WEEK\n" + lines(records...) }

// abandonedWeek is load 7, of which another tool applied some scattered records before it died.
func abandonedWeek(n int) trial {
	file := draft{name: "t.csv"}
	file.addLine("PART_NUM,SALES_THIS_WEEK")
	schema := parts + "INSERT INTO t (part_num, sales_this_year, load_id) VALUES (0, 0, 6)"
	rows := []string{"0|0|6"} // this part sold nothing
	for part := 1; part <= n; part++ {
		before, sold := 1000+part, 1+part%9
		total, stamp, result := before, "6", written
		switch {
		case part < n/4 || part%7 == 0:
			total, stamp, result = before+sold, "7", skipped
		case part%5 == 0:
			stamp = null
		}
		schema += fmt.Sprintf(", (%d, %d, %s)", part, total, stamp)
		file.addRecord(fmt.Sprintf("%d,%d", part, sold), result)
		rows = append(rows, fmt.Sprintf("%d|%d|7", part, before+sold))
	}
	return file.trial(schema, stamps, rows).with(stamped()...)
}

func TestFinishingAnotherToolsLoad(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		tr := abandonedWeek(100)
		tr.setUp(r)
		before := r.rows(stamps)
		r.load(tr.args...).exits(unfinished, misuse).says("7", "--load-id")
		r.wantRows(stamps, before...)

		tr = tr.with("--load-id", "7")
		tr.verify(r, r.load(tr.args...))
		tr.verify(r, r.load(tr.args...).alreadyLoaded())

		r.loadFile("next.csv", week("0,5"), stamped()...).writes(1)
		r.wantRows(stamps+" LIMIT 1", "0|5|8")
	})
}

func TestKillsWhileFinishingAnotherToolsLoad(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		abandonedWeek(1000).with("--load-id", "7", "--batch-size", "3").survivesKills(t, kind, 10)
	})
}

func TestLoadIDMovesOnlyWhenALoadFinishes(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(twoParts)
		r.loadFile("week1.csv", week("1,1", "3,3", "2,2"), stamped("--on-error", "stop")...).exits(unfinished)
		r.loadFile("week2.csv", week("1,10", "2,20"), stamped()...).exits(unfinished, misuse).says("week1.csv")
		r.wantRows(stamps, "1|101|1", "2|200|NULL")

		r.exec("INSERT INTO t (part_num, sales_this_year) VALUES (3, 300)")
		r.load(stamped("week1.csv", "--table", "t")...).writes(3)
		r.wantRows(stamps, "1|101|1", "2|202|1", "3|303|1")

		r.load(stamped("week2.csv", "--table", "t")...).writes(2)
		for _, name := range []string{"week1.csv", "week2.csv"} {
			r.load(stamped(name, "--table", "t")...).alreadyLoaded()
		}
		r.wantRows(stamps, "1|111|2", "2|222|2", "3|303|1")
	})
}

func TestRecordColumn(t *testing.T) {
	examplesOnEachStore(t, []example{{
		name: "the guard compares the pair",
		// Record 1 of load 7 has been applied. Part 2 has a high record number, but from an older load.
		schema: parts + "INSERT INTO t (part_num, sales_this_year, load_id, record_no) VALUES (1, 101, 7, 1), (2, 200, 6, 900)",
		csv:    week("1,1", "2,2", "1,10", "2,20"),
		args:   stamped("--load-id", "7", "--record-column", "record_no"),
		query:  "SELECT part_num, sales_this_year, load_id, record_no FROM t ORDER BY 1",
		rows:   []string{"1|111|7|3", "2|222|7|4"}, written: 3, skipped: 1,
	}})
}

func TestRepeatedKeyWithoutRecordColumn(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(twoParts)
		result := r.loadFile("t.csv", week("1,1", "2,2", "1,10"), stamped("--batch-size", "1")...)
		if result.exits(clean, unfinished, misuse).status == clean {
			r.wantRows(stamps, "1|111|1", "2|202|1")
			return
		}
		result.says("--record-column")
		r.wantRows(stamps, "1|100|NULL", "2|200|NULL")
	})
}

func TestBusinessDateGuardsDelayedWeeks(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		// Another tool got as far as part 1 of the week ending on the 10th.
		r.exec(parts + "INSERT INTO t (part_num, sales_this_year, week_ending) VALUES (1, 101, '2025-01-10'), (2, 200, '2025-01-03')")
		const header = "PART_NUM,SALES_THIS_WEEK,WEEK_ENDING"
		guarded := weekly("--version-column", "week_ending")
		r.loadFile("jan10.csv", lines(header, "1,1,2025-01-10", "2,2,2025-01-10"), guarded...).finishes(counts{Written: 1, Skipped: 1})
		r.loadFile("jan17.csv", lines(header, "1,10,2025-01-17", "2,20,2025-01-17"), guarded...).writes(2)

		// The dates alone protect the totals when the ledger is lost.
		r.run("loads", "forget", "--table", "t").exits(clean)
		for _, name := range []string{"jan10.csv", "jan17.csv"} {
			r.load(append(guarded, name, "--table", "t")...).finishes(counts{Skipped: 2})
		}
		r.wantRows("SELECT sales_this_year, week_ending FROM t ORDER BY part_num", "111|2025-01-17", "222|2025-01-17")
	})
}

func TestRecover(t *testing.T) {
	examplesOnEachStore(t, []example{{
		name: "inserts that are there count as done", schema: stock,
		csv: lines("id,qty", "1,10", "3,30", "2,99", "4,-1"), args: []string{"--recover"},
		rows: []string{one, two, "3|NULL|30|basic"}, written: 1, skipped: 2, rejects: []int{5},
	}, {
		name: "deletes that are gone count as done", schema: stock,
		csv: lines("id", "8", "9", "2"), args: op("delete", "--recover"),
		rows: []string{one}, written: 1, skipped: 2,
	}})
}

func TestRecoverRefusesWhatItCannotGetRight(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(stock + "CREATE TABLE keyless (id integer, note text)")
		r.write("keyless.csv", abc)
		r.load("keyless.csv", "--recover").exits(misuse).says("key")
		r.loadFile("add.csv", lines("id,qty", "1,1"), op("update", "--add", "qty", "--recover")...).exits(misuse).says("--load-id-column")
		r.loadFile("mixed.csv", lines("op,id", "delete,1"), "--op-field", "op", "--recover").exits(misuse).says("--record-column")
		r.wantRows("SELECT * FROM keyless")
		r.wantRows("SELECT * FROM t ORDER BY id", one, two)
	})
}
