package e2e

import (
	"fmt"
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
