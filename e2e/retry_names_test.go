package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// More names than one batch can number, and then a name that matters.
func TestRetryOfRejectsWithEverNewFieldNames(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec("CREATE TABLE t (id integer, note text)")
	var file strings.Builder
	for id := range 700 {
		fmt.Fprintf(&file, `{"id":%d`, id)
		for field := range 100 {
			fmt.Fprintf(&file, `,"f%d_%d":0`, id, field)
		}
		file.WriteString("}\n")
	}
	file.WriteString(`{"id":700,"surplus":0,"note":"last"}`)
	r.loadFile("t.jsonl", file.String()).finishes(counts{Rejected: 701})
	r.rejectsCommand("retry", "--extra", "ignore").exits(clean)
	r.wantRows("SELECT count(*), sum(id), count(note), max(note) FROM t", "701|245350|1|last")
}
