package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// A file that follows a new one in the same command is not looked up beforehand.
// Each rule of what counts as the same load must hold for it all the same.
func TestLaterFilesOfACommandAreRecognised(t *testing.T) {
	afterABC(t, func(r *rig) {
		next := 0
		afterANewFile := func(name, content string) result {
			next++
			r.write("new.csv", "id,note\n"+fmt.Sprintf("%d,new\n", 100+next))
			r.write(name, content)
			return r.load("new.csv", name, "--table", "t")
		}
		afterANewFile("t.csv", abc).exits(clean).says("already")
		afterANewFile("copy.csv", abc).exits(unfinished).says("t.csv", "--run-key")
		afterANewFile("t.csv", "id,note\n1,A\n2,B\n3,c\n").exits(unfinished).says("rejects retry")
		afterANewFile("t.csv", abc+"4,d\n").exits(clean)
		r.wantABC("4|d", "101|new", "102|new", "103|new", "104|new")
	})
}

func TestTableEmptiedBetweenTheFilesOfACommand(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes)
		r.write("a.csv", abc)
		r.write("b.csv", "id,note\n4,d\n")
		r.load("a.csv", "b.csv", "--table", "t", "--pre-commit", "DELETE FROM t").exits(unfinished).says("b.csv", "loads forget")
	})
}

func TestEachFileOfACommandMayAddColumns(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.write("a.csv", "id\n1\n")
		r.write("b.csv", "id,note\n2,b\n")
		r.write("c.csv", "id,note,more\n3,c,x\n")
		r.load("a.csv", "b.csv", "c.csv", "--table", "t", "--extra", "add").exits(clean)
		r.wantRows(allNotes, "1|NULL|NULL", "2|b|NULL", "3|c|x")
	})
}

// smallFiles writes files of three records, of which every fifth has a bad one and every seventh a refused one. It returns the rows and the rejects that they make.
func (r *rig) smallFiles(count int) (rows, rejects []string) {
	r.exec("CREATE TABLE t (id integer CHECK (id >= 0), file text)")
	for n := 1; n <= count; n++ {
		name, ids := fmt.Sprintf("in/%03d.csv", n), []string{fmt.Sprint(10 * n), fmt.Sprint(10*n + 1), fmt.Sprint(10*n + 2)}
		if n%5 == 0 {
			ids[1] = "many"
		} else if n%7 == 0 {
			ids[2] = "-1"
		}
		r.write(name, lines(append([]string{"id"}, ids...)...))
		for i, id := range ids {
			if id == "many" || id == "-1" {
				rejects = append(rejects, fmt.Sprintf("%s|%d|%[1]s|2|1", name, i+2))
			} else {
				rows = append(rows, id+"|"+name)
			}
		}
	}
	return rows, rejects
}

func (r *rig) wantSmallFiles(rows, rejects []string) {
	r.t.Helper()
	r.wantRows("SELECT * FROM t ORDER BY id", rows...)
	r.wantRows("SELECT r.source, line, l.source, written, rejected FROM rowdock_rejects r JOIN rowdock_loads l ON l.id = r.load_id ORDER BY r.id", rejects...)
	r.wantRows("SELECT count(*) FROM rowdock_loads WHERE status <> 'finished' OR records_read <> 3", "0")
}

var loadSmallFiles = []string{"in", "--table", "t", "--set", "file=$source"}

func TestSmallFilesShareCommitsAndStayLoadsOfTheirOwn(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		rows, rejects := r.smallFiles(80)
		r.exec("CREATE TABLE commits (n integer)")
		for _, again := range []bool{false, true} {
			summaries := objects[summary](r.load(append(loadSmallFiles, "--pre-commit", "INSERT INTO commits VALUES (1)")...).exits(withRejects))
			for i, s := range summaries {
				if s.File != fmt.Sprintf("in/%03d.csv", i+1) || s.Read != 3 || s.AlreadyLoaded != again || len(summaries) != 80 {
					t.Errorf("summary %d of %d is %+v", i+1, len(summaries), s)
				}
			}
			r.wantSmallFiles(rows, rejects)
		}
		r.wantRows("SELECT count(*) FROM commits", "8") // of 1, 2, 4, 8, 16, 24, 24 and 1 files
	})
}

func TestAFileAmongSmallOnesStopsTheCommandWhereItStands(t *testing.T) {
	for name, c := range map[string]struct {
		content, says string
		args          []string
	}{
		"a copy":       {lines("id", "10", "11", "12"), "same content", nil},
		"a near copy":  {lines("id", "80", "81", "82"), "same content", nil},
		"a new field":  {lines("id,more", "1,2"), "has no column", nil},
		"a bad record": {lines("id", "x", "y"), "--max-rejects", []string{"--max-rejects", "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			eachStore(t, func(_ *testing.T, r *rig) {
				rows, _ := r.smallFiles(14)
				r.write("in/011.csv", c.content)
				r.load(append(loadSmallFiles, c.args...)...).exits(unfinished).says("011.csv", c.says)
				r.wantRows("SELECT * FROM t ORDER BY id", rows[:27]...)
			})
		})
	}
}

func TestSmallFilesUnderNetworkFaults(t *testing.T) {
	for name, f := range map[string]fault{"request": {request: anyMessage}, "reply": {reply: isCommit}, "late": {request: isCommit, late: true}} {
		t.Run(name, func(t *testing.T) {
			eachServer(t, func(t *testing.T, first *rig) {
				for n, struck := 1, true; struck; n += 1 + n/12 {
					t.Run(fmt.Sprint(n), func(t *testing.T) {
						r := newRig(t, first.db.Kind)
						rows, rejects := r.smallFiles(7)
						struck = false
						p := r.interpose(f, n)
						r.load(loadSmallFiles...).exits(withRejects)
						struck = p.struck()
						r.wantSmallFiles(rows, rejects)
					})
				}
			})
		})
	}
}

func TestARunKeyHasALimit(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.loadFile("t.csv", abc, "--run-key", strings.Repeat("k", 201)).exits(misuse).says("--run-key", "200 bytes")
		r.loadFile("t.csv", abc, "--run-key", strings.Repeat("k", 200)).writes(3)
	})
}
