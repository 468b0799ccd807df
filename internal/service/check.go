package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/handler"
	"github.com/rowdock/rowdock/internal/store"
)

// Check tests a configuration against the database without writing, and says what fits.
func Check(ctx context.Context, pool *handler.Pool, f *config.File, say func(format string, args ...any)) error {
	faults := []error{checkQuota(f, f.MaxHandlers)}
	if _, err := f.Certificate(); err != nil {
		faults = append(faults, err)
	}
	var checks []func(store.Tx) error
	for _, name := range f.Names() {
		checks = append(checks, func(tx store.Tx) error { return checkType(ctx, tx, f.Documents[name], pool.Dialect(), say) })
	}
	for _, name := range slices.Sorted(maps.Keys(f.Sources)) {
		checks = append(checks, func(tx store.Tx) error { return checkSource(ctx, tx, f, f.Sources[name], pool.Dialect()) })
	}
	for _, name := range slices.Sorted(maps.Keys(f.Queries)) {
		checks = append(checks, func(tx store.Tx) error { return checkQuery(ctx, tx, f.Queries[name]) })
	}
	for _, check := range checks {
		err := pool.Read(ctx, check)
		if store.IsTransient(err) {
			return err
		} else if err != nil && !slices.ContainsFunc(faults, func(known error) bool { return known != nil && known.Error() == err.Error() }) {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults...)
}

// CheckBrokers tests a configuration against its brokers and folders, without taking a message.
func CheckBrokers(ctx context.Context, f *config.File, say func(format string, args ...any)) (faults error) {
	for _, t := range tasksOf(f) {
		if found, err := t.check(ctx); err != nil {
			faults = errors.Join(faults, fmt.Errorf("%s: %w", t.name, err))
		} else {
			say("%s: %s", t.name, found)
		}
	}
	return faults
}

func checkType(ctx context.Context, tx store.Tx, d *config.Document, dialect store.Dialect, say func(string, ...any)) error {
	plan, err := bindFiles(ctx, tx, d, dialect)
	if plan != nil && err == nil {
		say("%s: %s into %s", d.Name, d.Operation(), store.Join(plan.Tree(), ", ", func(p *document.Plan) string { return p.Table.Name.Table }))
	} else if err == nil {
		say("%s: %s will be created by its first load", d.Name, d.Table)
	}
	return err
}

// checkSource tests a source's types as that source writes them. A table that it posts to with no configured type may come later.
func checkSource(ctx context.Context, tx store.Tx, f *config.File, source *config.Source, dialect store.Dialect) error {
	types, bind := slices.Clone(source.Types), bindMessages
	if source.Folder != nil {
		bind = bindFiles
	}
	for _, name := range source.Write {
		if d := f.Documents[name]; d != nil {
			types = append(types, d)
		}
	}
	for _, d := range types {
		own := *d
		own.Load = source.Settings(d)
		if _, err := bind(ctx, tx, &own, dialect); err != nil {
			return err
		}
	}
	return nil
}

// takesCount finds the one place where NULL may not stand in for a parameter.
var takesCount = regexp.MustCompile(`(?i)\b(limit|offset)\s*$`)

// checkQuery has the database plan a query, without running it.
func checkQuery(ctx context.Context, tx store.Tx, q *config.Query) error {
	parts, args := slices.Clone(q.Parts), make([]store.Arg, len(q.Params))
	parts[0] = "EXPLAIN " + parts[0]
	for i := range args {
		if takesCount.MatchString(parts[i]) {
			args[i] = store.Int(1)
		}
	}
	err := tx.Select(ctx, store.Select{Parts: parts, Args: args}, func([]*store.Column, store.Row) error { return nil })
	if err != nil && !store.IsTransient(err) {
		return document.Mistaken("", "the query %s: %v", q.Name, err)
	}
	return err
}
