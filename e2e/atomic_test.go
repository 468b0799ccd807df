package e2e

import "testing"

// lateDuplicate has one bad record, several small batches after the one that it repeats.
var lateDuplicate = "id,qty,parent\n" + numbered(1, 20, "#,1,1") + "1,1,1\n21,1,1\n"

func TestAtomic(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(orders)
		r.loadFile("t.csv", lateDuplicate, "--atomic", "--batch-size", "3").exits(unfinished).says("line 22")
		r.wantRows("SELECT * FROM t")

		r.load("t.csv", "--atomic", "--batch-size", "3", "--max-rejects", "1").exits(clean).counted(counts{Written: 21, Rejected: 1})
		r.wantRejects(22)
		r.load("t.csv", "--atomic", "--max-rejects", "1").alreadyLoaded()
		r.wantRows("SELECT count(*) FROM t", "21")
	})
}

func TestDryRun(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(orders)
		want := counts{Written: 21, Rejected: 4}
		r.loadFile("t.csv", lateDuplicate+lines("22,many,1", "23,0,1", "24,1,9"), "--dry-run", "--batch-size", "3").
			finishes(want).says("line 22")
		r.wantRows("SELECT * FROM t")
		r.wantTables("parents", "t")

		r.load("t.csv").finishes(want)
		r.load("t.csv", "--dry-run").alreadyLoaded()
		r.wantRows("SELECT count(*) FROM t", "21")
	})
}

func TestDryRunChangesNoSchema(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.loadFile("t.csv", abc, "--dry-run").writes(3)
		r.wantTables()

		r.exec("CREATE TABLE t (id integer)")
		r.load("t.csv", "--dry-run", "--extra", "add").writes(3)
		r.wantColumns("t", "id")
	})
}

func TestFailedAtomicLoadLeavesNoTable(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.loadFile("t.csv", lateDuplicate, "--atomic", "--key", "id").exits(unfinished).says("line 22")
		if r.hasTable("t") {
			t.Fatal("the table stayed")
		}
		r.load("t.csv", "--atomic").writes(22)
	})
}
