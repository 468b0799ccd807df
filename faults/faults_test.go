package main

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/rowdock/rowdock/internal/testbed"
	"github.com/rowdock/rowdock/internal/testdb"
)

func passes(t *testing.T, args ...string) {
	t.Helper()
	t.Parallel()
	for _, store := range testdb.Kinds() {
		testdb.Require(t, store)
	}
	var out strings.Builder
	err := run(t.Context(), &out, args)
	if t.Log(&out); err != nil {
		t.Fatal(err)
	}
}

func TestShortCampaign(t *testing.T) { passes(t, "-short") }

func TestCheckFindsEachKindOfHarm(t *testing.T) {
	offered := lot{{n: 0}, {n: 1}, {n: 2, flaw: wrongType}, {n: 3, unsure: true}}
	reject := func(r record, code string) string {
		return fmt.Sprintf("INSERT INTO rowdock_rejects VALUES ('t', '%s', '%s', 'why', NULL)", r.json(), code)
	}
	for name, c := range map[string]struct {
		rows, totals string // the harm, to each kind of table
		want         finding
	}{
		"none":           {rows: "DELETE FROM t WHERE false"},
		"lost":           {"DELETE FROM t WHERE amount = 16", "UPDATE t SET amount = 1", finding{lost: {"rec-1"}}},
		"doubled":        {"INSERT INTO t VALUES (0, 16, 'rec-1')", "UPDATE t SET amount = 33", finding{doubled: {"rec-1"}}},
		"one for other":  {"UPDATE t SET amount = 1, note = 'rec-0'", "UPDATE t SET amount = 2", finding{lost: {"rec-1"}, doubled: {"rec-0"}}},
		"invented":       {rows: "INSERT INTO t VALUES (7, 1, 'rec-84')", want: finding{invented: {"row {7 1 rec-84}"}}},
		"lost reject":    {rows: "DELETE FROM rowdock_rejects", want: finding{lost: {"rec-2"}}},
		"doubled reject": {rows: reject(offered[2], wrongType), want: finding{doubled: {"rec-2"}}},
		"outage":         {rows: reject(offered[3], "trigger"), want: finding{misjudged: {"rec-3 (trigger: why)"}}},
		"invented reject": {
			rows: reject(record{n: 9}, wrongType), want: finding{invented: {fmt.Sprintf("reject %q", record{n: 9}.json())}},
		},
		"bad row": {"INSERT INTO t VALUES (0, 256, 'rec-2')", "UPDATE t SET amount = 273", finding{unrejected: {"rec-2"}, doubled: {"rec-2"}}},
	} {
		for _, g := range []target{{"t", false}, {"t", true}} {
			t.Run(fmt.Sprint(name, "/", g.adds), func(t *testing.T) {
				db, sound, harm := testdb.New(t, "sqlite"), "(0, 1, 'rec-0'), (0, 16, 'rec-1')", c.rows
				if g.adds {
					if sound = "(0, 17, 'rec-1')"; c.totals != "" {
						harm = c.totals
					}
				}
				db.Exec(strings.Join([]string{
					g.definition(), "CREATE TABLE rowdock_rejects (target_table, raw, code, message, closed_at)",
					"INSERT INTO t VALUES " + sound, reject(offered[2], wrongType), harm,
				}, ";"))
				err := g.check(db.SQL, offered, record.json)
				got, found := errors.AsType[finding](err)
				if !found {
					testbed.Must(t, err)
				}
				if !reflect.DeepEqual(got, c.want) {
					t.Errorf("got %v, want %v", got, c.want)
				}
			})
		}
	}
}

func TestShortSoak(t *testing.T) { passes(t, "soak", "-for", "2s", "-only", "postgres") }

func TestGaugesTellGrowthFromNoise(t *testing.T) {
	for name, c := range map[string]struct {
		at      func(n int) int
		bounded bool
	}{
		"sawtooth":         {func(n int) int { return 100 + n%7*20 }, true},
		"warming up":       {func(n int) int { return min(10*n, 200) }, true},
		"never pruned":     {func(n int) int { return n }, false},
		"leak":             {func(n int) int { return 100 + n }, false},
		"once above limit": {func(n int) int { return map[int]int{50: 1000}[n] }, false},
	} {
		g := gauge{name: name, slack: 5, most: 999}
		for n := range 100 {
			g.samples = append(g.samples, float64(c.at(n)))
		}
		if err := g.verdict(); (err == nil) != c.bounded {
			t.Errorf("%s: %v", name, err)
		}
	}
}
