package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// One key comes more often than a transaction should change a row. Its first records cannot
// be inserted, and some later ones would break the check only where they stand.
func TestAKeyThatComesThousandsOfTimes(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec("CREATE TABLE t (id integer PRIMARY KEY, qty integer CHECK (qty >= 0))")
		var file strings.Builder
		var totals [3]int
		var rejects []int
		file.WriteString("id,qty\n")
		for i := range 4500 {
			id, qty := min(i%10, 2), 1
			if i < 25 || i%1111 == 0 {
				qty = -2000
			}
			if totals[id]+qty < 0 {
				rejects = append(rejects, i+2)
			} else {
				totals[id] += qty
			}
			fmt.Fprintf(&file, "%d,%d\n", id, qty)
		}
		r.loadFile("t.csv", file.String(), "--op", "upsert", "--add", "qty").says("4,500 read")
		r.wantRows("SELECT qty FROM t ORDER BY id", fmt.Sprint(totals[0]), fmt.Sprint(totals[1]), fmt.Sprint(totals[2]))
		r.wantRejects(rejects...)
	})
}
