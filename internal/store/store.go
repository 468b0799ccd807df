// Package store is what Rowdock needs from a database. Each folder below it
// implements that for one kind, and storetest checks them all.
package store

import (
	"context"
	"slices"
	"time"

	"github.com/rowdock/rowdock/internal/value"
)

// Store is a database that can be connected to.
type Store interface {
	Connect(ctx context.Context) (Conn, error)
	Dialect() Dialect
	// String names the database for people, without its password.
	String() string
}

// Conn is one connection, used by one goroutine at a time.
type Conn interface {
	// Begin starts a transaction that sees what others commit. If idle is not
	// zero, the database may end it after waiting that long for this process.
	Begin(ctx context.Context, idle time.Duration) (Tx, error)
	// Read starts a transaction that cannot write. The tables that it first
	// gives to Run, with no rows picked, it sees as they are at one moment.
	Read(ctx context.Context) (Tx, error)
	// Usable reports whether another transaction can begin.
	Usable() bool
	Close()
}

// Lately is how long a commit vouches for its connection, so that Begin need not wait for the server.
const Lately = 50 * time.Millisecond

// Beginner starts transactions: real ones, or ones nested in another.
type Beginner interface {
	Begin(ctx context.Context) (Tx, error)
}

// Tx is a transaction. After an error it can only be rolled back.
type Tx interface {
	// Begin starts a nested transaction. Its Commit checks deferred constraints.
	Beginner
	// Commit ends the transaction. It gives ErrSchemaChanged rather than commit
	// rows that were made for an outdated Table.
	Commit(ctx context.Context) error
	// Rollback undoes the transaction, unless it has been committed.
	Rollback()
	// Describe reads a table from the catalog. It returns nil if there is none.
	Describe(ctx context.Context, name Name) (*Table, error)
	// Run applies a statement to a set of rows. With none picked, it only has Commit check the table.
	Run(ctx context.Context, st *Statement) (Result, error)
	// Query runs SQL with ? for each argument. Without arguments it runs as it
	// stands, and may be several statements.
	Query(ctx context.Context, sql string, args ...Arg) (Answer, error)
	// Select runs one query, and shows each row with the names and kinds of its
	// values. visit must not keep the row, and ends the query by an error.
	Select(ctx context.Context, q Select, visit func([]*Column, Row) error) error
}

// Select is a query that may hold any text, since its arguments have no marks.
type Select struct {
	Parts []string // the SQL before, between and after the arguments
	Args  []Arg
}

// Add appends SQL, and then arguments with commas between them.
func (q *Select) Add(sql string, args ...Arg) {
	if len(q.Parts) == 0 {
		q.Parts = []string{""}
	}
	q.Parts[len(q.Parts)-1] += sql
	for _, arg := range args {
		q.Parts, q.Args = append(q.Parts, ", "), append(q.Args, arg)
	}
	if len(args) > 0 {
		q.Parts[len(q.Parts)-1] = ""
	}
}

// Arg is an argument of a query.
type Arg struct {
	Kind  value.Kind
	Value value.Value
}

// Int makes a whole-number argument.
func Int(n int64) Arg { return Arg{value.Int, value.OfInt(n)} }

// Text makes a text argument.
func Text(s string) Arg { return Arg{value.Text, value.OfString(s)} }

// Instant makes an argument for a column that holds instants.
func Instant(t time.Time) Arg { return Arg{value.Instant, value.OfTime(t)} }

// Answer is what a query gave.
type Answer struct {
	Rows     []Row
	Affected int64 // rows that an INSERT, UPDATE or DELETE matched
}

// Row holds values as text that value.Parser reads. NULL is nil.
type Row [][]byte

// Clone returns a copy that can be kept.
func (r Row) Clone() Row {
	if len(r) == 0 {
		return nil
	}
	clone := make(Row, len(r))
	for i, text := range r {
		clone[i] = slices.Clone(text)
	}
	return clone
}

// SplitAtMarks cuts a Query's SQL at its first n marks that are not inside a quoted name or text.
func SplitAtMarks(sql string, n int) (parts []string) {
	var quote rune
	start := 0
	for i, c := range sql {
		switch {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '?' && len(parts) < n:
			parts, start = append(parts, sql[start:i]), i+1
		}
	}
	return append(parts, sql[start:])
}

// Transact runs do in a transaction, and commits if it succeeds.
func Transact(ctx context.Context, db Beginner, do func(Tx) error) error {
	tx, err := db.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit(ctx)
}
