package testdb

import (
	"fmt"
	"net/url"
	"os"
)

const rowRights = "SELECT, INSERT, UPDATE, DELETE"

// roleSQL makes a role, takes its rights on tables away, and removes it.
type roleSQL struct{ create, disown, drop string }

// Role makes a login that may read and write the rows of the database's
// tables, present and future, and do nothing else. It returns its name and URL.
func (db *DB) Role() (name string, u *url.URL) {
	db.t.Helper()
	u, err := url.Parse(db.URL)
	if err != nil || stores[db.Kind].role == nil {
		db.t.Fatalf("%s has no roles", db.Kind)
	}
	name = freshName()
	sql := stores[db.Kind].role(db.Database, name)
	db.Exec(sql.create)
	db.t.Cleanup(func() { db.Exec(sql.drop) })
	params := u.Query()
	params.Del("search_path")
	u.User, u.RawQuery = url.UserPassword(name, name+"-word"), params.Encode()
	return name, u
}

// Disown takes from a Role its rights on tables.
func (db *DB) Disown(role string) {
	db.t.Helper()
	db.Exec(stores[db.Kind].role(db.Database, role).disown)
}

// SpareSchema names a schema that is not there, and is removed after the test.
func (db *DB) SpareSchema() string {
	name := freshName()
	db.t.Cleanup(func() { db.Exec(fmt.Sprintf(stores[db.Kind].dropSchema, name)) })
	return name
}

// Pooler returns the address of a PgBouncer in front of the PostgreSQL server.
func Pooler(t T) string {
	t.Helper()
	return Named(t, "ROWDOCK_TEST_PGBOUNCER")
}

// Named returns the server that a variable names. Without one it acts as Require does.
func Named(t T, env string) string {
	t.Helper()
	address := os.Getenv(env)
	if address == "" {
		require(t, fmt.Errorf("%w: set %s, or use scripts/with-servers", ErrNoServer, env))
	}
	return address
}
