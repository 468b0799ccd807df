package testdb

import (
	"fmt"
	"net/url"
	"os"
)

const rowRights = "SELECT, INSERT, UPDATE, DELETE"

// Role makes a login that may read and write the rows of the database's
// tables, present and future, and do nothing else. It returns its name and URL.
func (db *DB) Role() (name string, u *url.URL) {
	db.t.Helper()
	u, err := url.Parse(db.URL)
	if err != nil || stores[db.Kind].role == nil {
		db.t.Fatalf("%s has no roles", db.Kind)
	}
	name = freshName()
	create, drop := stores[db.Kind].role(db.Database, name)
	db.Exec(create)
	db.t.Cleanup(func() { db.Exec(drop) })
	params := u.Query()
	params.Del("search_path")
	u.User, u.RawQuery = url.UserPassword(name, name+"-word"), params.Encode()
	return name, u
}

// Pooler returns the address of a PgBouncer in front of the PostgreSQL server. Without one it acts as Require does.
func Pooler(t T) string {
	t.Helper()
	const env = "ROWDOCK_TEST_PGBOUNCER"
	address := os.Getenv(env)
	if address == "" {
		require(t, fmt.Errorf("%w: set %s, or use scripts/with-servers", ErrNoServer, env))
	}
	return address
}
