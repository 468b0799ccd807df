package service

import (
	"context"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/store"
)

// Both of these look at a type's tables, and return nil for one that is still to be created.

func bindFiles(ctx context.Context, tx store.Tx, d *config.Document, dialect store.Dialect) (*document.Plan, error) {
	table, err := tx.Describe(ctx, store.ParseName(d.Table))
	if err != nil || table == nil && d.Create == config.CreateMissing && d.Children == nil {
		return nil, err
	} else if table == nil {
		return nil, d.Locate(document.NoTable(d.Table))
	}
	plan, err := d.Bind(ctx, tx, table, nil, dialect)
	return plan, d.Locate(err)
}

// bindMessages also refuses what only a file can be written to.
func bindMessages(ctx context.Context, tx store.Tx, d *config.Document, dialect store.Dialect) (*document.Plan, error) {
	table, err := tx.Describe(ctx, store.ParseName(d.Table))
	if err != nil {
		return nil, err
	}
	plan, err := message.Bind(ctx, tx, &d.Load, table, dialect)
	return plan, d.Locate(err)
}
