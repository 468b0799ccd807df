package e2e

import (
	"strings"
	"testing"
)

const orders = parents + "CREATE TABLE t (id integer PRIMARY KEY, qty integer NOT NULL CONSTRAINT positive CHECK (qty > 0), parent bigint REFERENCES parents);"

func TestRejectsSayWhy(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(orders)
		file := lines("id,qty,parent", "1,1,1", `2,"many",1`, "1,1,1", "3,0,1", "4,,1", "5,1,9", "6,lots,1")
		r.loadFile("t.csv", file).finishes(counts{Written: 1, Rejected: 6}).
			says("7 read", "1 written", "6 rejected", "first at line 3", "rowdock rejects list --table")

		r.wantRows("SELECT line FROM rowdock_rejects WHERE column_name = 'qty' AND line <> 5 ORDER BY line", "3", "6", "8")
		r.wantRows("SELECT line FROM rowdock_rejects WHERE message LIKE '%many%' OR message LIKE '%positive%' ORDER BY line", "3", "5")
		r.wantRows(`SELECT count(DISTINCT id), count(DISTINCT code), count(DISTINCT load_id), count(rejected_at), count(closed_at)
			FROM rowdock_rejects WHERE source LIKE '%t.csv' AND target_table LIKE '%t'`, "6|5|1|6|0")

		r.run("rejects", "list", "--table", "t").exits(clean).prints("qty", "duplicate", "positive")
		type listed struct{ Line int }
		got := objects[listed](r.run("rejects", "list", "--json").exits(clean))
		must(t, differ("listed rejects", got, []listed{{3}, {4}, {5}, {6}, {7}, {8}}))
	})
}

func TestRejectsKeepTheirBytes(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(notes)
		want := []reject{{2, "\x00,nul"}, {3, "\xff\xfe,broken"}, {4, "x,\"two\r\n\"\"lines\"\"\""}, {6, "1,2,3"}}
		file := "id,note\r\n"
		for _, bad := range want {
			file += bad.raw + "\r\n"
		}
		r.loadFile("t.csv", file+"1,a\r\n").finishes(counts{Written: 1, Rejected: 4})
		must(t, differ("rejects", r.rejects(), want))
		if listing := r.run("rejects", "list", "--json").exits(clean); len(objects[struct{}](listing)) != len(want) {
			listing.fail("want %d rejects", len(want))
		}
	})
}

func TestOnErrorStop(t *testing.T) {
	for name, bad := range map[string]string{"found by Rowdock": "3,many,1", "found by the database": "1,1,1"} {
		t.Run(name, func(t *testing.T) {
			eachStore(t, func(_ *testing.T, r *rig) {
				r.exec(orders)
				r.write("t.csv", lines("id,qty,parent", "1,1,1", "2,1,1", bad, "4,1,1", "5,x,1"))
				for range 2 {
					r.load("t.csv", "--on-error", "stop").exits(unfinished).says("t.csv line 4")
					r.wantRows("SELECT id FROM t ORDER BY id", "1", "2")
					r.wantRejects()
				}
				r.load("t.csv").finishes(counts{Written: 3, Rejected: 2})
				r.wantRejects(4, 6)
			})
		})
	}
}

func TestMaxRejects(t *testing.T) {
	// The bad records come first, so a percentage of what has been read so far would be too high.
	file := "id,note\n" + numbered(1, 5, "x,#") + numbered(6, 100, "#,a")
	want := counts{Written: 95, Rejected: 5}
	eachKind(t, func(t *testing.T, kind string) {
		for budget, status := range map[string]int{"5": clean, "5%": clean, "unlimited": clean, "4": unfinished, "4%": unfinished, "0": unfinished} {
			t.Run(budget, func(t *testing.T) {
				r := newRig(t, kind)
				r.exec(notes)
				// The budget is the load's, not the run's.
				for range 2 {
					r.loadFile("t.csv", file, "--max-rejects", budget, "--batch-size", "3").exits(status)
				}
				r.load("t.csv", "--max-rejects", "10").exits(clean).counted(want)
				r.load("t.csv").finishes(want)
				r.wantRejects(2, 3, 4, 5, 6)
				r.wantRows("SELECT count(*) FROM t", "95")
			})
		}
	})
}

func TestAThousandInARow(t *testing.T) {
	const header = "id,qty,parent\n"
	good, goodToo := numbered(1, 10, "#,1,1"), numbered(9001, 9010, "#,1,1")
	wrong := func(n int) string { return numbered(11, 10+n, "#,1,NA") }

	eachKind(t, func(t *testing.T, kind string) {
		run := func(name string, f func(t *testing.T, r *rig)) {
			t.Run(name, func(t *testing.T) {
				r := newRig(t, kind)
				r.exec(orders)
				f(t, r)
			})
		}
		for name, args := range map[string][]string{"one batch": nil, "small batches": {"--batch-size", "300"}} {
			run("stops and goes on after them/"+name, func(_ *testing.T, r *rig) {
				r.loadFile("t.csv", header+good+wrong(1500)+goodToo, args...).exits(unfinished).says("parent")
				r.wantRows("SELECT count(*), max(line), (SELECT count(*) FROM t) FROM rowdock_rejects", "1000|1011|10")
				r.load("t.csv").finishes(counts{Written: 20, Rejected: 1500})
			})
			run("keeps nothing at the start of a file/"+name, func(_ *testing.T, r *rig) {
				r.loadFile("t.csv", header+wrong(1000)+good, args...).exits(unfinished)
				r.wantRejects()
				r.load("t.csv", "--null", "NA").writes(1010)
			})
		}
		for name, c := range map[string]struct {
			records string
			want    counts
		}{
			"one fewer":       {wrong(999) + good + wrong(999), counts{Written: 10, Rejected: 1998}},
			"duplicate keys":  {good + strings.Repeat("1,1,1\n", 1200), counts{Written: 10, Rejected: 1200}},
			"changing causes": {numbered(1, 600, "#,,1\n#,1,NA"), counts{Rejected: 1200}},
		} {
			run(name, func(_ *testing.T, r *rig) { r.loadFile("t.csv", header+c.records).finishes(c.want) })
		}
		run("a budget replaces the rule", func(_ *testing.T, r *rig) {
			r.loadFile("t.csv", header+wrong(1200)+good, "--max-rejects", "unlimited").exits(clean).counted(counts{Written: 10, Rejected: 1200})
		})
	})
}
