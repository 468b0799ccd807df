package e2e

import (
	"strings"
	"testing"
)

// faulty has a mistyped value, a missing parent and a duplicate, for the table orders.
var faulty = lines("id,qty,parent", "1,1,1", "2,many,1", "3,3,9", "1,4,1")

func (r *rig) rejectsCommand(verb string, args ...string) result {
	r.t.Helper()
	return r.run(append([]string{"rejects", verb, "--table", "t"}, args...)...)
}

func TestRepair(t *testing.T) {
	for _, format := range []string{"csv", "jsonl"} {
		t.Run(format, func(t *testing.T) {
			eachStore(t, func(_ *testing.T, r *rig) {
				r.exec(orders)
				r.loadFile("t.csv", faulty).finishes(counts{Written: 1, Rejected: 3})

				// Mend the table.
				r.exec("INSERT INTO parents VALUES (9)")
				r.rejectsCommand("retry").exits(withRejects)
				r.wantRejects(3, 5)

				// Mend the data. A second retry of the same file must find that work done.
				export := r.rejectsCommand("export", "--format", format).exits(clean)
				export.prints("_reject_id", "many")
				r.write("fixed."+format, strings.ReplaceAll(export.stdout, "many", "2"))
				for range 2 {
					r.rejectsCommand("retry", "--from", "fixed."+format).exits(withRejects)
					r.wantRejects(5)
				}
				r.load("t.csv").exits(withRejects)

				// Give up on the rest.
				r.rejectsCommand("drop").exits(clean)
				r.wantRejects()
				r.load("t.csv").alreadyLoaded().exits(clean)
				r.wantRows("SELECT * FROM t ORDER BY id", "1|1|1", "2|2|1", "3|3|9")
			})
		})
	}
}

func TestRetryWithOtherOptions(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes)
		r.loadFile("t.csv", lines("id,note", "1,-", "NA,b", "-,-"), "--null", "NA").finishes(counts{Written: 2, Rejected: 1})
		r.rejectsCommand("retry", "--null", "-").exits(clean)
		r.wantRows("SELECT * FROM t ORDER BY coalesce(id, 9), coalesce(note, 'z')", "1|-", "NULL|b", "NULL|NULL")
	})
}

func TestRetriesAtOnceWriteEachRejectOnce(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(parents + "CREATE TABLE t (n integer, parent bigint REFERENCES parents)")
		r.loadFile("t.csv", "n,parent\n0,1\n"+numbered(1, 300, "#,9")).finishes(counts{Written: 1, Rejected: 300})
		r.exec("INSERT INTO parents VALUES (9)")

		retry := []string{"rejects", "retry", "--table", "t"}
		for _, p := range []*process{r.start(retry...), r.start(retry...), r.start(retry...)} {
			p.wait().exits(clean, unfinished)
		}
		r.run(retry...).exits(clean)
		r.wantRejects()
		r.wantRows("SELECT count(*), count(DISTINCT n) FROM t", "301|301")
	})
}

func TestRetriedAdditionKeepsTheNewerStamp(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(twoParts)
		r.loadFile("week1.csv", week("1,1", "3,3"), stamped()...).finishes(counts{Written: 1, Rejected: 1})
		r.exec("INSERT INTO t (part_num, sales_this_year) VALUES (3, 300)")
		r.loadFile("week2.csv", week("3,30"), stamped()...).writes(1)
		for range 2 {
			r.rejectsCommand("retry").exits(clean)
			r.wantRows(stamps, "1|101|1", "2|200|NULL", "3|333|2")
		}
	})
}

func TestRetryDoesNotOverwriteUnasked(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(orders)
		r.loadFile("monday.csv", lines("id,qty,parent", "1,1,1", "2,5,9"), op("upsert")...).exits(withRejects)
		r.loadFile("tuesday.csv", lines("id,qty,parent", "2,6,1"), op("upsert")...).writes(1)
		r.exec("INSERT INTO parents VALUES (9)")

		r.rejectsCommand("retry").exits(unfinished, misuse).says("--overwrite")
		r.wantRows("SELECT qty FROM t WHERE id = 2", "6")
		r.rejectsCommand("retry", "--overwrite").exits(clean)
		r.wantRows("SELECT qty FROM t WHERE id = 2", "5")
	})
}

func TestExceptionTable(t *testing.T) {
	examplesOnEachStore(t, []example{{
		name: "has the rejects that parse", schema: orders,
		csv: faulty + "ragged\n", args: []string{"--exception-table", "bad_orders"},
		query: "SELECT id, qty, parent FROM bad_orders ORDER BY id",
		rows:  []string{"1|4|1", "2|many|1", "3|3|9"}, written: 1, rejects: []int{3, 4, 5, 6},
	}})
}
