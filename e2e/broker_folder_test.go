package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func (r *rig) awaitFile(name string) {
	r.t.Helper()
	await(r.t, name, func() bool { _, err := os.Stat(filepath.Join(r.dir, name)); return err == nil })
}

func watching(settings string) string {
	return "sources:\n  s: {document: t, batch_size: 100, folder: {path: inbox, " + settings + "}}\n"
}

func TestFolder(t *testing.T) {
	t.Parallel()
	r := brokerRig(t)
	// Alike in header, size and time, which is an old one.
	for name, content := range map[string]string{"a.csv": "n\n1\n-1\n", "b.csv": "n\n2\n-2\n", "c.csv.part": "n\n9\n", "wrong.csv": "colour\nred\n"} {
		r.write("inbox/"+name, content)
		must(t, os.Chtimes(filepath.Join(r.dir, "inbox", name), time.Time{}, time.Unix(1e9, 0)))
	}
	slow := the(os.Create(filepath.Join(r.dir, "inbox/slow.csv")))(t)
	the(slow.WriteString("n\n3"))(t)
	if runtime.GOOS != "linux" { // elsewhere only settle protects a file whose writer stalls
		the(slow.WriteString("3\n"))(t)
	}
	s := r.serve(watching("settle: 100ms"))
	r.awaitFile("inbox/failed/wrong.csv.error.txt")
	if runtime.GOOS == "linux" {
		s.awaitStat("sources.s.lag", "1")
		r.wantRows("SELECT n FROM t ORDER BY n", "1", "2")
		the(slow.WriteString("3\n"))(t)
	}
	must(t, slow.Close())
	s.awaitCounts(3, 2)

	r.write("inbox/a.csv", "n\n1\n-1\n")
	r.awaitFile("inbox/done/a.2.csv")
	r.load("inbox/done/b.csv", "--table", "t").alreadyLoaded()

	s.setMode("s", "CLOSED_NOERROR")
	r.write("inbox/d.csv", "n\n4\n")
	r.awaitFile("inbox/discarded/d.csv")
	s.setMode("s", "OPEN")
	r.exec("ALTER TABLE t RENAME TO away")
	r.write("inbox/e.csv", "n\n5\n")
	s.awaitTrouble("no table t")
	r.exec("ALTER TABLE away RENAME TO t")
	s.awaitResult("SELECT n FROM t ORDER BY n", "1", "2", "5", "33")
}

func TestFolderIsTakenOverInTheMiddleOfAFile(t *testing.T) {
	t.Parallel()
	r := brokerRig(t)
	r.write("inbox/big.csv", "n\n"+numbered(1, 20000, "#"))
	r.write("inbox/early.csv", "n\n0\n")
	first := r.serve(watching("marker: .ok"))
	first.awaitStat("sources.s.lag", "2")
	second := r.serve("", "--state", "second")
	second.awaitStat("sources.s.standby", "true")
	r.write("inbox/big.csv.ok", "")
	r.awaitRows()
	first.signal(os.Kill)
	r.awaitFile("inbox/done/big.csv")
	r.wantRows("SELECT count(*), count(DISTINCT n), min(n) FROM t", "20000|20000|1")
}

// A domain's default is no part of the check that each commit makes of its table.
func TestFolderLooksAtItsTableAgain(t *testing.T) {
	r := postgresRig(t)
	r.exec("CREATE DOMAIN word AS text DEFAULT 'old'; CREATE TABLE t (n integer, w word)")
	r.write("inbox/a.jsonl", `{"n":1}`)
	r.serve(watching("settle: 50ms"))
	r.awaitFile("inbox/done/a.jsonl")
	r.exec("ALTER DOMAIN word SET DEFAULT 'new'")
	r.write("inbox/b.jsonl", `{"n":2}`+"\n"+`{"n":3,"w":"given"}`)
	r.awaitFile("inbox/done/b.jsonl")
	r.wantRows("SELECT n, w FROM t ORDER BY n", "1|old", "2|new", "3|given")
}
