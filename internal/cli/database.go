package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/engine"
	"github.com/rowdock/rowdock/internal/handler"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/store/mysql"
	"github.com/rowdock/rowdock/internal/store/postgres"
	"github.com/rowdock/rowdock/internal/store/sqlite"
)

const (
	defaultDatabase = "sqlite:rowdock.db"
	schemes         = "postgres://…, mysql://… or sqlite:PATH"
)

// openStore picks the store by the URL's scheme. create allows a new SQLite file.
func openStore(url string, create bool) (store.Store, error) {
	scheme, _, found := strings.Cut(url, ":")
	switch scheme {
	case "postgres", "postgresql":
		return postgres.Open(url)
	case "mysql", "mariadb":
		return mysql.Open(url)
	case "sqlite":
		return sqlite.Open(url, create)
	}
	if found && strings.HasPrefix(url, scheme+"://") {
		return nil, fmt.Errorf("%s is not a database that Rowdock knows; give %s", scheme, schemes)
	}
	return nil, fmt.Errorf("give the database as %s", schemes) // without repeating it, since it may hold a password
}

// store returns the chosen database without reaching it. configured is a configuration file's.
func (a *app) store(configured string, create bool) (store.Store, error) {
	s, err := openStore(cmp.Or(a.db, configured, os.Getenv("ROWDOCK_DB"), defaultDatabase), create)
	if err != nil {
		return nil, document.Mistaken("", "--db: %v", err)
	} else if a.ledgerSchema != "" && s.Dialect().Roles == nil {
		return nil, document.Mistaken("", "%s has no schemas; leave out --ledger-schema", s)
	}
	return s, nil
}

// connect reaches the database, or says at once that it cannot.
func (a *app) connect(ctx context.Context, configured string, create bool) (*handler.Pool, error) {
	s, err := a.store(configured, create)
	if err != nil {
		return nil, err
	}
	pool := handler.NewPool(s)
	if err := pool.Warm(ctx); err != nil {
		return nil, fmt.Errorf("%s cannot be reached: %w\nCheck --db and the database, then run the same command again", s, err)
	}
	return pool, nil
}

// connectAs reads a configuration, and reaches its database.
func (a *app) connectAs(ctx context.Context, path string) (*config.File, *handler.Pool, error) {
	f, err := config.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	pool, err := a.connect(ctx, f.Database, false)
	return f, pool, err
}

// outwait is for a look at the ledger of a database that has been reached.
func (a *app) outwait() engine.Retry {
	return engine.Retry{For: a.retryFor, Notify: func(err error, wait time.Duration) {
		a.say("%v; trying again in %s", err, wait.Round(time.Millisecond))
	}}
}

// books is a database's ledger, for the commands that read or mend it.
type books struct {
	*handler.Pool
	*ledger.Ledger
	target string // the ledger's name for --table
}

// withBooks runs do, unless nothing has ever been loaded into the database.
func (a *app) withBooks(ctx context.Context, table string, do func(books) error) error {
	pool, err := a.connect(ctx, "", false)
	if err != nil {
		return err
	}
	defer pool.Close()
	b := books{Pool: pool}
	find := func(tx store.Tx) (err error) {
		if b.Ledger, err = ledger.Find(ctx, tx, pool.Dialect(), a.ledgerSchema); b.Ledger == nil || table == "" {
			return err
		}
		name := store.ParseName(table)
		found, err := tx.Describe(ctx, name)
		if found != nil {
			name = found.Name
		} else if err == nil {
			a.say("There is no table %s in %s.", table, pool)
		}
		b.target = b.Target(name)
		return err
	}
	if err := a.outwait().Do(ctx, func() error { return store.Transact(ctx, pool, find) }); err != nil {
		return err
	} else if b.Ledger == nil {
		a.say("Nothing has been loaded into %s.", pool)
		return nil
	}
	return do(b)
}
