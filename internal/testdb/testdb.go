package testdb

import (
	"errors"
	"os"
	"testing"
)

// T is the part of *testing.T that a property test's *rapid.T has too.
type T interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
}

// A DB is a Database that lasts as long as one test, and fails that test on any error.
type DB struct {
	*Database
	t T
}

// Each runs f as a subtest on a fresh database of every kind.
func Each(t *testing.T, f func(t *testing.T, db *DB)) {
	t.Helper()
	for _, kind := range Kinds() {
		t.Run(kind, func(t *testing.T) { f(t, New(t, kind)) })
	}
}

// Require skips the test if there is no server for the given kind of database,
// unless ROWDOCK_TEST_REQUIRE=1 makes that a failure.
func Require(t T, kind string) {
	t.Helper()
	_, err := serverFor(kind)
	require(t, err)
}

func require(t T, err error) {
	t.Helper()
	if errors.Is(err, ErrNoServer) && os.Getenv("ROWDOCK_TEST_REQUIRE") != "1" {
		t.Skipf("%v", err)
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// New returns a fresh database of the given kind, after calling Require.
func New(t T, kind string) *DB {
	t.Helper()
	Require(t, kind)
	return newOn(t, kind, os.Getenv(stores[kind].env))
}

func newOn(t T, kind, server string) *DB {
	t.Helper()
	d, err := createOn(kind, server)
	require(t, err)
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Errorf("remove the test database: %v", err)
		}
	})
	return &DB{Database: d, t: t}
}

// Exec runs a statement with placeholders $1, $2 and so on, or several statements without any.
func (db *DB) Exec(sql string, args ...any) {
	db.t.Helper()
	if _, err := db.SQL.Exec(db.Spell(sql), args...); err != nil {
		db.t.Fatalf("%s: %v", sql, err)
	}
}

// Rows returns a query's rows as the database itself prints them, with NULL as "NULL".
func (db *DB) Rows(sql string) [][]string {
	db.t.Helper()
	rows, err := db.Query(sql)
	if err != nil {
		db.t.Fatalf("%s: %v", sql, err)
	}
	return rows
}
