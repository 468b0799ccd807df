package message

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/engine"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// kind is a document type as one source writes it.
type kind struct {
	*config.Document
	settings config.Load
	table    *store.Table // nil until it is created
	limit    record.Limit
	routes   map[string]*route // by the key of a reading
	plainKey string            // what that key would be for plain JSON
}

// strict reports whether a bad record stays with its sender, and its message with it.
func (k *kind) strict() bool { return k.settings.OnError != config.OnErrorReject || k.settings.Atomic }

// route is a kind made ready for one way of reading bodies.
type route struct {
	*kind
	engine     engine.Engine
	load       ledger.Load // which holds its rejects
	exceptions *ledger.Exceptions
	publisher  *ledger.Publisher
}

// maxRoutes bounds a kind's memory when senders keep changing their CSV headers.
const maxRoutes = 64

func (w *Writer) kind(ctx context.Context, d *config.Document) (k *kind, err error) {
	if k = w.kinds[d]; k != nil {
		return k, nil
	}
	k = &kind{Document: d, settings: w.Settings(d), routes: map[string]*route{}}
	err = store.Transact(ctx, w.DB, func(tx store.Tx) (err error) {
		k.table, err = tx.Describe(ctx, store.ParseName(d.Table))
		return err
	})
	if err == nil {
		err = check(&k.settings, k.table)
	}
	if err != nil {
		return nil, d.Locate(err)
	}
	plain, _ := json.Marshal(plainJSON(k)) // as it is for every load
	k.plainKey = string(plain)
	sizing := k.settings
	sizing.BatchSize = 0 // which counts the records of a commit, and a message is never split
	k.limit, w.kinds[d] = sizing.Limit(w.Dialect, cmp.Or(k.table, &store.Table{})), k
	return k, nil
}

// Bind makes the plan by which messages are written to a table, or says what keeps them from it.
// It returns nil for a missing table that the first message would create.
func Bind(ctx context.Context, tx store.Tx, settings *config.Load, table *store.Table, d store.Dialect) (*document.Plan, error) {
	if err := check(settings, table); err != nil || table == nil {
		return nil, err
	}
	plan, err := settings.Bind(ctx, tx, table, nil, d)
	if err != nil {
		return nil, err
	}
	for _, child := range plan.Tree()[1:] {
		if err := check(&config.Load{Type: *child.Type}, child.Table); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func check(settings *config.Load, table *store.Table) error {
	switch name := store.ParseName(settings.Table).Table; {
	case ledger.Owns(name):
		return document.Mistaken(settings.Table, "%s is one of Rowdock's own tables, which hold no documents", name)
	case table == nil && settings.Create != config.CreateMissing:
		return document.NoTable(settings.Table)
	case settings.LoadIDColumn != "":
		return document.Mistaken(settings.LoadIDColumn, "load_id_column is for files, since messages belong to no load; guard them with version_column")
	case table != nil && table.Volatile:
		return document.Mistaken(settings.Table, "%s is unlogged or foreign, so a crash could lose documents that were confirmed; make it a logged table", settings.Table)
	}
	return nil
}

// route binds a kind, unless it has been. Without a table, it makes one for the records in sample.
func (c *commit) route(k *kind, r *reading, sample *record.Batch) (*route, error) {
	if found := k.routes[r.key]; found != nil {
		return found, nil
	} else if c.guessing {
		return nil, errUnknown
	} else if k.table == nil {
		err := c.extend(k, r, sample)
		if mistake, ok := errors.AsType[*document.Mistake](err); ok {
			return c.deadEnd(k, r, sample, mistake)
		}
		return nil, err
	}
	settings := r.over(k.settings)
	made := &route{kind: k}
	err := store.Transact(c.ctx, c.DB, func(tx store.Tx) error { return c.bind(tx, made, &settings, r) })
	if err != nil {
		return nil, k.Locate(err)
	}
	if len(k.routes) == maxRoutes {
		clear(k.routes)
	}
	k.routes[r.key] = made
	return made, nil
}

func (c *commit) bind(tx store.Tx, r *route, settings *config.Load, reading *reading) error {
	plan, err := Bind(c.ctx, tx, settings, r.table, c.Dialect)
	if err != nil {
		return err
	}
	r.engine = engine.Engine{Dialect: c.Dialect, Plan: plan, Nested: true, BulkSize: settings.BulkSize}
	if c.Trial {
		return nil
	}
	if settings.ExceptionTable != "" {
		if r.exceptions, err = ledger.OpenExceptions(c.ctx, tx, c.Dialect, store.ParseName(settings.ExceptionTable), r.table); err != nil {
			return err
		}
	}
	target := c.ledger.Target(r.table.Name)
	if r.Publish {
		if err := c.ledger.Publish(c.ctx, tx, target, r.KeepFeed); err != nil {
			return err
		}
	}
	if r.publisher, err = c.ledger.Publisher(c.ctx, tx, plan, c.feedKey); err != nil {
		return err
	}
	// Senders can vary a header without end, so such a way of reading is stored only once a reject needs it.
	if c.describe(r, settings, reading); reading.key != "" && !strings.Contains(r.load.Settings, "$load") {
		r.load.ID, err = c.ledger.Served(c.ctx, tx, r.load)
		return err
	}
	return c.register(tx, r)
}

// describe fills in the load that is to hold a route's rejects.
func (c *commit) describe(r *route, settings *config.Load, reading *reading) {
	stored, _ := json.Marshal(settings) // as it is for every load
	replay, _ := json.Marshal(reading.Replay)
	r.load = ledger.Load{Target: c.ledger.Target(r.table.Name), Op: settings.Operation(), Name: r.Name, Source: c.Source, Settings: string(stored), Replay: string(replay)}
}

// register finds that load's id, or gives it one.
func (c *commit) register(tx store.Tx, r *route) (err error) {
	r.load.ID, err = c.ledger.Serve(c.ctx, tx, r.load)
	return err
}

// registerAll does that for all the commit's routes, apart from its transaction, which could be undone.
func (c *commit) registerAll() error {
	err := store.Transact(c.ctx, c.DB, func(tx store.Tx) (err error) {
		for _, u := range c.units {
			for _, p := range u.pieces {
				for _, r := range p.routes {
					if r.load.ID == 0 && err == nil {
						err = c.register(tx, r)
					}
				}
			}
		}
		return err
	})
	if err != nil {
		clear(c.kinds) // with ids that may not have been stored
	}
	return cmp.Or(err, errAgain)
}

// independent reports whether records of different routes may be applied in any order.
func independent(routes []*route) bool {
	var tables []*store.Table
	for _, r := range routes {
		others := tables
		for _, p := range r.engine.Plan.Tree() {
			refers := func(a, b *store.Table) bool {
				return slices.ContainsFunc(a.References, func(ref *store.Reference) bool { return ref.Parent == b.Name })
			}
			if p.Table.Triggers || slices.ContainsFunc(others, func(t *store.Table) bool {
				return t.Name == p.Table.Name || refers(t, p.Table) || refers(p.Table, t)
			}) {
				return false
			}
			tables = append(tables, p.Table)
		}
	}
	return true
}
