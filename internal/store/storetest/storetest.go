// Package storetest checks that a store keeps the contract of package store.
// It reads what was stored with plain SQL, on connections of its own.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/testdb"
	"github.com/rowdock/rowdock/internal/value"
)

// Run checks the store that open makes of a URL, on databases of a testdb kind.
func Run(t *testing.T, kind string, open func(url string) (store.Store, error)) {
	for name, check := range map[string]func(*rig){
		"commit and rollback": commitAndRollback, "nested transactions": nested, "what a transaction sees": visibility,
		"read-only transactions": readOnly, "a changed table": changedTable, "a cancelled context": cancelled,
		"queries": queries, "select": selects,
		"describe": describe, "extend": extend, "values": values, "exact names": exactNames,
		"insert": insert, "returning": returning, "refusals": refusals, "a refusal among many": refusalAmongMany,
		"find": find, "update": alsoWithTriggers(update), "guards": alsoWithTriggers(guards),
		"delete": remove, "screen": screen, "group": group,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := &rig{T: t, db: testdb.New(t, kind), ctx: t.Context()}
			var err error
			r.store, err = open(r.db.URL)
			r.must(err)
			r.dialect, r.conn = r.store.Dialect(), r.connect()
			check(r)
		})
	}
}

// A rig is a private database with one connection of the store's.
type rig struct {
	*testing.T
	ctx     context.Context
	db      *testdb.DB
	store   store.Store
	dialect store.Dialect
	conn    store.Conn
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) connect() store.Conn {
	conn, err := r.store.Connect(r.ctx)
	r.must(err)
	r.Cleanup(conn.Close)
	return conn
}

func (r *rig) begin() store.Tx {
	r.Helper()
	tx, err := r.conn.Begin(r.ctx, 0)
	r.must(err)
	r.Cleanup(tx.Rollback)
	return tx
}

// transact commits what do does.
func (r *rig) transact(do func(store.Tx)) {
	r.Helper()
	tx := r.begin()
	do(tx)
	r.must(tx.Commit(r.ctx))
}

func (r *rig) query(tx store.Tx, sql string, args ...store.Arg) store.Answer {
	r.Helper()
	answer, err := tx.Query(r.ctx, sql, args...)
	r.must(err)
	return answer
}

// table runs SQL, and describes the table t.
func (r *rig) table(sql string) (table *store.Table) {
	r.Helper()
	r.db.Exec(sql)
	r.transact(func(tx store.Tx) {
		var err error
		table, err = tx.Describe(r.ctx, store.Name{Table: "t"})
		r.must(err)
	})
	return table
}

// statement makes one for all of some rows. Each line has "|" between its
// values, of which "-" is absent. The first line names the columns.
func (r *rig) statement(verb store.Verb, table *store.Table, lines ...string) *store.Statement {
	r.Helper()
	st := &store.Statement{Verb: verb, Table: table, Rows: &store.Rows{Columns: table.ColumnsNamed(strings.Split(lines[0], "|"))}}
	for row, line := range lines[1:] {
		st.Pick = append(st.Pick, int32(row))
		for at, text := range strings.Split(line, "|") {
			switch text {
			case "-":
				st.Values, st.Sparse = append(st.Values, value.Value{}), true
			case "NULL":
				st.Values = append(st.Values, value.Null)
			default:
				st.Values = append(st.Values, r.parse(st.Columns[at].Type, text))
			}
		}
	}
	return st
}

func (r *rig) parse(t value.Type, text string) value.Value {
	r.Helper()
	form := value.String
	if t.Kind == value.JSON {
		form = value.Object
	}
	v, fault := value.NewParser(t, value.Reading{}).Parse(&value.Scratch{}, []byte(text), form)
	if fault != nil {
		r.Fatalf("%q %s", text, fault.Phrase)
	}
	return v
}

// run runs a statement in a transaction of its own. It returns each hit as its row, its mark and its values.
func (r *rig) run(st *store.Statement) (hits []string) {
	r.Helper()
	r.transact(func(tx store.Tx) {
		result, err := tx.Run(r.ctx, st)
		if r.must(err); len(result.Refused) > 0 || result.Dropped > 0 {
			r.Fatalf("rows were left out: %+v", result)
		}
		for _, hit := range result.Hits {
			hits = append(hits, strings.TrimSpace(fmt.Sprintf("%d %d %s", hit.Row, hit.Mark, spell(hit.Values))))
		}
	})
	slices.Sort(hits)
	return hits
}

// refusal runs a statement that must be refused, in either of the ways that a store may choose, and undoes it.
func (r *rig) refusal(tx store.Tx, st *store.Statement) store.Refusal {
	r.Helper()
	attempt, err := tx.Begin(r.ctx)
	r.must(err)
	defer attempt.Rollback()
	result, err := attempt.Run(r.ctx, st)
	if refusal, ok := errors.AsType[*store.Refusal](err); ok {
		return *refusal
	}
	if r.must(err); len(result.Refused) == 0 {
		r.Fatalf("nothing was refused")
	}
	return result.Refused[0]
}

func spell(row store.Row) string {
	return store.Join(row, "|", func(text []byte) string {
		if text == nil {
			return "NULL"
		}
		return string(text)
	})
}

func (r *rig) want(got []string, want ...string) {
	r.Helper()
	if !slices.Equal(got, want) {
		r.Errorf("got %q, want %q", got, want)
	}
}

// wantRows checks what plain SQL finds.
func (r *rig) wantRows(query string, want ...string) {
	r.Helper()
	var got []string
	for _, row := range r.db.Rows(query) {
		got = append(got, strings.Join(row, "|"))
	}
	r.want(got, want...)
}

// numbered returns a line for each number from 1 to n, which stands for every # in the pattern.
func numbered(n int, pattern string) (lines []string) {
	for i := 1; i <= n; i++ {
		lines = append(lines, strings.ReplaceAll(pattern, "#", fmt.Sprint(i)))
	}
	return lines
}

func says(parts ...any) string { return strings.TrimSpace(fmt.Sprintln(parts...)) }
