package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

const (
	allNotes = "SELECT * FROM t ORDER BY id, note"
	abc      = "id,note\n1,a\n2,b\n3,c\n"
	// stuck stops at its third record under --on-error stop.
	stuck = "id,note\n1,a\n2,b\nx,c\n4,d\n"
)

// afterABC runs f when t.csv has been loaded into t, which has no key to catch a second copy.
func afterABC(t *testing.T, f func(r *rig)) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes)
		r.loadFile("t.csv", abc).writes(3)
		f(r)
	})
}

func (r *rig) wantABC(more ...string) {
	r.t.Helper()
	r.wantRows(allNotes, append([]string{"1|a", "2|b", "3|c"}, more...)...)
}

func TestHistoryEndsWithItsTable(t *testing.T) {
	afterABC(t, func(r *rig) {
		r.loadFile("more.csv", lines("id,note", "4,d")).writes(1)
		r.exec("DROP TABLE t")
		r.load("t.csv").writes(3)
		r.load("t.csv").alreadyLoaded()
		r.load("more.csv", "--table", "t").writes(1)
		r.wantABC("4|d")
	})
}

func TestEmptiedTable(t *testing.T) {
	afterABC(t, func(r *rig) {
		r.exec("DELETE FROM t")
		r.load("t.csv").exits(unfinished).says("loads forget")
		r.wantRows(allNotes)
		r.run("loads", "forget", "--table", "t").exits(clean)
		r.load("t.csv").writes(3)
		r.wantABC()
	})
}

func TestFileWithNoRecords(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes)
		for _, content := range []string{"", "id,note\n", "id,note\n"} {
			r.loadFile("t.csv", content).writes(0)
			r.loadFile("other.csv", content).writes(0)
		}
		r.loadFile("t.jsonl", "").writes(0)
		r.wantLoads(0)
		r.loadFile("t.csv", abc).writes(3)
	})
}

func TestSameLoadWhereverItLies(t *testing.T) {
	afterABC(t, func(r *rig) {
		r.loadFile("elsewhere/t.csv", abc, "--batch-size", "1").alreadyLoaded().counted(counts{Written: 3}).says("already loaded")
		r.wantABC()
	})
}

func TestSameFileIntoAnotherTable(t *testing.T) {
	afterABC(t, func(r *rig) { r.load("t.csv", "--table", "u").writes(3) })
}

func TestUnfinishedLoadResumes(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes)
		r.loadFile("t.csv", bom+stuck, "--on-error", "stop").exits(unfinished)
		r.loadFile("t.csv", bom+abc+"4,d\n", "--on-error", "stop").writes(4)
		r.wantABC("4|d")
	})
}

func TestUnfinishedLoadWhoseCommittedPartChanged(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes)
		r.loadFile("t.csv", stuck, "--on-error", "stop").exits(unfinished)
		for _, changed := range []string{"id,note\n1,a\n2,B\nx,c\n4,d\n", "id,note\n1,a\n", "note,id\n1,a\n2,b\nx,c\n4,d\n"} {
			r.loadFile("t.csv", changed).exits(unfinished).says("--run-key")
		}
		r.wantRows(allNotes, "1|a", "2|b")
	})
}

func TestAppendedRecords(t *testing.T) {
	afterABC(t, func(r *rig) {
		r.loadFile("t.csv", abc+"4,d\n").exits(clean)
		r.loadFile("t.csv", abc+"4,d\nx,e\n6,f\n").exits(withRejects)
		r.load("t.csv").alreadyLoaded()
		r.wantABC("4|d", "6|f")
		r.wantRejects(6)
	})
}

func TestAppendingToAnUnendedLine(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		const unended = "id,note\n1,a\n2,b\n3,c"
		r.loadFile("t.csv", unended).writes(3)
		r.loadFile("t.csv", unended+"at\n4,d\n").exits(unfinished).says("line 4")
		r.wantABC()
		r.loadFile("t.csv", unended+"\n4,d\n").exits(clean)
		r.wantABC("4|d")
	})
}

func TestEditedCopy(t *testing.T) {
	afterABC(t, func(r *rig) {
		for _, edited := range []string{"1,a\n2,B\n3,C\n", "1,A\n2,B\n3,c\n", "1,a\n2,b\n"} {
			r.loadFile("t.csv", "id,note\n"+edited).exits(unfinished).says("rejects retry", "--run-key")
		}
		r.wantABC()
	})
}

func TestSameContentUnderAnotherName(t *testing.T) {
	afterABC(t, func(r *rig) {
		r.loadFile("copy.csv", abc).exits(unfinished).says("t.csv", "--run-key")
		r.wantABC()
	})
}

func TestNewContentWithTheSameNameSizeAndTime(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		old := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
		for _, content := range []string{abc, "id,note\n4,d\n5,e\n6,f\n"} {
			r.write("t.csv", content)
			must(t, os.Chtimes(filepath.Join(r.dir, "t.csv"), old, old))
			r.load("t.csv").writes(3)
		}
		r.loadFile("t.csv", abc).alreadyLoaded()
		r.wantABC("4|d", "5|e", "6|f")
	})
}

func TestRunKeys(t *testing.T) {
	afterABC(t, func(r *rig) {
		for _, key := range []string{"monday", "tuesday"} {
			r.load("t.csv", "--run-key", key).writes(3)
		}
		r.load("t.csv", "--run-key", "monday").alreadyLoaded()
		r.load("t.csv").alreadyLoaded()
		r.loadFile("copy.csv", abc, "--run-key", "wednesday").writes(3)
		r.wantRows("SELECT id, count(*) FROM t GROUP BY id ORDER BY id", "1|4", "2|4", "3|4")
	})
}

func (r *rig) wantLoads(n int) {
	r.t.Helper()
	result := r.run("loads", "--json").exits(clean)
	if len(objects[struct{}](result)) != n {
		result.fail("want %d loads", n)
	}
}

func TestForgetConcernsOneTable(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes + "CREATE TABLE u (id integer, note text)")
		r.loadFile("t.csv", stuck).exits(withRejects)
		r.write("u.csv", lines("id,note", "x,a", "1,b"))
		r.load("u.csv").exits(withRejects)
		r.wantLoads(2)
		r.run("loads").exits(clean).prints("t.csv", "u.csv")

		r.run("loads", "forget", "--table", "t").exits(clean)
		r.wantLoads(1)
		r.wantRejects(2)
		r.wantRows(allNotes, "1|a", "2|b", "4|d")
		r.load("u.csv").alreadyLoaded()
		r.load("t.csv").finishes(counts{Written: 3, Rejected: 1})
		r.wantRows("SELECT count(*) FROM t", "6")
	})
}

func TestPruneKeepsLoadsWithOpenRejects(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes)
		r.loadFile("good.csv", lines("id,note", "1,a")).writes(1)
		r.loadFile("bad.csv", lines("id,note", "2,b", "x,c")).finishes(counts{Written: 1, Rejected: 1})

		r.run("loads", "prune", "--older-than", "1d").exits(clean).says("0 loads")
		r.load("good.csv", "--table", "t").alreadyLoaded()
		r.run("loads", "prune", "--older-than", "0s").exits(clean).says("1 load", "again")
		r.load("bad.csv", "--table", "t").alreadyLoaded().exits(withRejects)
		r.load("good.csv", "--table", "t").writes(1)
	})
}
