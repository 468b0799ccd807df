// Package store is what Rowdock needs from a database. Each folder below it
// implements that for one kind, and storetest checks them all.
package store

import (
	"context"
	"time"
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
	// values. visit must neither keep the row nor use the transaction, and ends the query by an error.
	Select(ctx context.Context, q Select, visit func([]*Column, Row) error) error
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
