package postgres

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

type tx struct {
	*conn
	*work
	savepoint string // if it is nested
	ended     bool
}

// work is what a transaction shares with those nested in it.
type work struct {
	reads      bool
	used       []*store.Table
	savepoints int  // so far; each has its own name, so that one that was never set cannot be taken for another
	mayDefer   bool // something has run that could leave a constraint to be checked later
}

func (t *tx) Begin(context.Context) (store.Tx, error) {
	t.savepoints++
	nested := &tx{conn: t.conn, work: t.work, savepoint: "SAVEPOINT rowdock_" + strconv.Itoa(t.savepoints)}
	t.pending = append(t.pending, nested.savepoint, "SET CONSTRAINTS ALL DEFERRED")
	return nested, nil
}

func (t *tx) Commit(ctx context.Context) (err error) {
	if t.savepoint == "" {
		err = t.commit(ctx)
	} else if t.pending = append(t.pending, "SET CONSTRAINTS ALL IMMEDIATE", "RELEASE "+t.savepoint); t.mayDefer {
		_, err = t.exec(ctx, "")
		t.mayDefer = err != nil
	}
	t.ended = err == nil
	return classify(err, t.used)
}

func (t *tx) Rollback() {
	if t.ended {
		return
	}
	t.ended = true
	if t.savepoint != "" {
		t.pending = append(t.pending, "ROLLBACK TO "+t.savepoint, "RELEASE "+t.savepoint)
		t.mayDefer = true // checks that it has made are due again
		return
	}
	if t.pending = nil; t.pg.TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		_, _ = t.exec(ctx, "ROLLBACK") // on failure the connection is no longer Usable
	}
}

func (t *tx) Query(ctx context.Context, sql string, args ...store.Arg) (answer store.Answer, err error) {
	defer func() { err = mend(err, t.role, nil, sql) }()
	if t.mayDefer = true; len(args) == 0 {
		result, err := t.exec(ctx, sql)
		for _, row := range result.Rows {
			answer.Rows = append(answer.Rows, row)
		}
		answer.Affected = result.CommandTag.RowsAffected()
		return answer, classify(err, nil)
	}
	sql = numbered(store.SplitAtMarks(sql, len(args)))
	answer.Affected, err = t.execParams(ctx, sql, params{values: spell(args)}, func(row store.Row) { answer.Rows = append(answer.Rows, row.Clone()) })
	return answer, classify(err, nil)
}

// numbered joins the parts of a query with $1, $2 and so on.
func numbered(parts []string) string {
	var sql strings.Builder
	for i, part := range parts {
		if i > 0 {
			sql.WriteString("$" + strconv.Itoa(i))
		}
		sql.WriteString(part)
	}
	return sql.String()
}

// spell gives arguments as text, whose types the server infers.
func spell(args []store.Arg) [][]byte {
	texts := make([][]byte, len(args))
	for i, arg := range args {
		if arg.Value.Present() {
			texts[i] = (&value.Type{Kind: arg.Kind}).AppendText([]byte{}, arg.Value)
		}
	}
	return texts
}

func (t *tx) Run(ctx context.Context, st *store.Statement) (result store.Result, err error) {
	defer func() { err = mend(err, t.role, st, "") }()
	if !slices.Contains(t.used, st.Table) {
		t.used = append(t.used, st.Table)
	}
	if len(st.Pick) == 0 {
		// The lock must come before the snapshot: a table that is rewritten after that looks empty.
		if t.reads {
			t.pending = append(t.pending, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "LOCK "+dialect.Table(st.Table.Name)+" IN ACCESS SHARE MODE")
		}
		return result, nil
	}
	t.mayDefer = t.mayDefer || st.Table.Defers || st.Table.Triggers || st.Verb == store.Update || st.Verb == store.Delete
	presence := st.Presence()
	given, mixed := st.Given(presence)
	if st.Verb == store.Insert && !mixed && len(given) > 0 && !st.Table.InsertOnly && returnsGiven(st, presence) {
		if result, err = t.copy(ctx, st, given); err == nil && st.Returning != nil {
			result.Hits = givenHits(st)
		}
		return result, err
	}
	rest := *st
	if low, high, dense := denseRange(st); dense {
		if result.Hits, rest.Pick, err = t.runLocated(ctx, st, presence, low, high); err != nil || len(rest.Pick) == 0 {
			return result, classify(err, t.used)
		}
	}
	located := result.Hits
	if result, err = newSetQuery(t.conn, &rest, presence).run(ctx); located != nil {
		result.Hits = append(located, result.Hits...)
	}
	return result, classify(err, t.used)
}
