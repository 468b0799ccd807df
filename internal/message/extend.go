package message

import (
	"cmp"
	"fmt"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/engine"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// maxSurveys bounds the restarts of a large body whose records keep bringing new fields.
const maxSurveys = 50

// extend creates a kind's table, or adds the columns that the records in sample lack.
func (c *commit) extend(k *kind, r *reading, sample *record.Batch) error {
	settings := r.over(k.settings)
	wanted := &store.Table{Name: store.ParseName(settings.Table)}
	found, err := settings.Survey(c.ctx, sample.Reader(), cmp.Or(k.table, wanted), c.Dialect)
	if wanted.Columns = found.Columns; err == nil && k.table == nil {
		wanted, err = settings.NewTable(wanted.Name, found.Columns, c.Dialect)
	}
	if err != nil && c.endBefore(c.messages[c.n/2]) { // one message's fields must not decide for its neighbours
		return errAgain
	} else if k.table != nil && (err != nil || len(found.Columns) == 0) {
		c.surveyed[k] = maxSurveys // the records stay rejects
		return errAgain
	} else if err != nil {
		return err
	} else if c.Trial && c.Dialect.DDLCommits {
		return fmt.Errorf("%s would be created or get new columns, which this database cannot try without doing", settings.Table)
	}
	err = store.Transact(c.ctx, c.DB, func(tx store.Tx) error {
		k.table, err = store.Extend(c.ctx, tx, c.Dialect, k.table, wanted)
		return err
	})
	if clear(k.routes); err != nil {
		clear(c.kinds)
		return err
	}
	c.surveyed[k]++
	return errAgain
}

// deadEnd returns a route that only rejects, for records from which no table can be made.
func (c *commit) deadEnd(k *kind, r *reading, sample *record.Batch, why error) (*route, error) {
	for i, one := range sample.Records {
		sample.Records[i].Fault = cmp.Or(one.Fault, record.Unreadable("no table can be made for it", "%v", why))
	}
	settings, table := r.over(k.settings), &store.Table{Name: store.ParseName(k.Table)}
	made := &route{kind: &kind{Document: k.Document, settings: settings, table: table, limit: k.limit}}
	return made, store.Transact(c.ctx, c.DB, func(tx store.Tx) error {
		plan, err := (&document.Type{Op: document.Insert}).Bind(c.ctx, tx, table, nil, c.Dialect)
		if made.engine = (engine.Engine{Dialect: c.Dialect, Plan: plan, Nested: true}); err != nil {
			return err
		}
		c.describe(made, &settings, r)
		return c.register(tx, made)
	})
}
