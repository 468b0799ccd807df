// Package testdb gives tests and the benchmark private, throwaway databases.
// It shares no code with the stores, so that it can be used to check them.
package testdb

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// null is how a NULL is shown in query results.
const null = "NULL"

// ErrNoServer means that the environment names no server for a store.
var ErrNoServer = errors.New("no test server")

// A store knows how to make and read one kind of database.
type store struct {
	// env names the variable that holds the server's URL; an embedded store has none.
	env string
	// create makes an empty database. It sets URL, SQL and drop.
	create func(server string) (*Database, error)
	// text runs a query on the driver's own connection, because database/sql
	// would reformat times, booleans and floats and so hide what is stored.
	text func(driverConn any, query string) ([][]string, error)
	// spell, if set, translates the SQL that the other stores have in common.
	spell func(sql string) string
	// role makes a login that may only read and write the database's tables. An embedded store has none.
	role func(d *Database, name string) roleSQL
	// dropSchema removes the schema %s with all that it holds, if it is there.
	dropSchema string
}

var stores = map[string]store{
	"sqlite":   sqlite,
	"postgres": postgres,
	"mysql":    mysql,
}

// A Database is empty at first and known to nobody else.
type Database struct {
	Kind   string  // "sqlite", "postgres" or "mysql"
	URL    string  // as given to rowdock --db
	SQL    *sql.DB // for plain SQL
	Schema string  // by which a server knows it

	drop func() error // closes SQL and removes the database
}

// Kinds lists the stores.
func Kinds() []string { return slices.Sorted(maps.Keys(stores)) }

// serverFor returns the URL of a store's server, if it needs one.
func serverFor(kind string) (string, error) {
	s, ok := stores[kind]
	if !ok {
		return "", fmt.Errorf("unknown store %q", kind)
	}
	server := os.Getenv(s.env)
	if s.env != "" && server == "" {
		return "", fmt.Errorf("%w: set %s, or use scripts/with-servers", ErrNoServer, s.env)
	}
	return server, nil
}

// Create makes a database of the given kind. The caller closes it.
func Create(kind string) (*Database, error) {
	server, err := serverFor(kind)
	if err != nil {
		return nil, err
	}
	return createOn(kind, server)
}

func createOn(kind, server string) (*Database, error) {
	d, err := stores[kind].create(server)
	if err != nil {
		return nil, fmt.Errorf("create a %s database: %w", kind, err)
	}
	d.Kind = kind
	return d, nil
}

// Close removes the database and all that it holds.
func (d *Database) Close() error { return d.drop() }

// Spell translates SQL that is written for PostgreSQL and SQLite alike.
func (d *Database) Spell(sql string) string {
	if spell := stores[d.Kind].spell; spell != nil {
		return spell(sql)
	}
	return sql
}

func freshName() string { return "test_" + strings.ToLower(rand.Text()[:12]) }

// Query returns a query's rows as the database itself prints them, with NULL as "NULL".
func (d *Database) Query(query string) (rows [][]string, err error) {
	conn, err := d.SQL.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	err = conn.Raw(func(driverConn any) error {
		rows, err = stores[d.Kind].text(driverConn, d.Spell(query))
		return err
	})
	return rows, errors.Join(err, conn.Close())
}
