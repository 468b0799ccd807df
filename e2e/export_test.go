package e2e

import (
	"strings"
	"testing"
)

func TestAnExportedEmptyElementIsStillNull(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec("CREATE TABLE t (id integer, qty integer, size integer)")
		r.loadFile("t.xml", "<r><o><id>x</id><qty/><size> 5 </size></o><o><id>2</id></o></r>").finishes(counts{Written: 1, Rejected: 1})
		r.write("fixed.jsonl", strings.Replace(r.run("rejects", "export").exits(clean).stdout, `"id":"x"`, `"id":"1"`, 1))
		r.run("rejects", "retry", "--from", "fixed.jsonl").exits(clean)
		r.wantRows("SELECT * FROM t ORDER BY id", "1|NULL|5", "2|NULL|NULL")
	})
}
