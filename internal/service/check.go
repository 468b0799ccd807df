package service

import (
	"context"
	"crypto/tls"
	"errors"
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
	if _, err := Certificate(f); err != nil {
		faults = append(faults, err)
	}
	try := func(do func(store.Tx) error) bool {
		err := pool.Read(ctx, do)
		faults = append(faults, err)
		return !store.IsTransient(err)
	}
	for _, name := range f.Names() {
		if !try(func(tx store.Tx) error { return checkType(ctx, tx, f.Documents[name], pool.Dialect(), say) }) {
			return faults[len(faults)-1]
		}
	}
	for _, d := range subscribedTypes(f) {
		if !try(func(tx store.Tx) error { return checkType(ctx, tx, d, pool.Dialect(), func(string, ...any) {}) }) {
			return faults[len(faults)-1]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Queries)) {
		if !try(func(tx store.Tx) error { return checkQuery(ctx, tx, f.Queries[name]) }) {
			return faults[len(faults)-1]
		}
	}
	return errors.Join(faults...)
}

func checkType(ctx context.Context, tx store.Tx, d *config.Document, dialect store.Dialect, say func(string, ...any)) error {
	table, err := tx.Describe(ctx, store.ParseName(d.Table))
	switch {
	case err != nil:
		return err
	case table == nil && d.Create == config.CreateMissing && d.Children == nil:
		say("%s: %s will be created by its first load", d.Name, d.Table)
		return nil
	case table == nil:
		return d.Locate(document.NoTable(d.Table))
	}
	plan, err := d.Bind(ctx, tx, table, nil, dialect)
	if err == nil {
		say("%s: %s into %s", d.Name, d.Operation(), store.Join(plan.Tree(), ", ", func(p *document.Plan) string { return p.Table.Name.Table }))
	}
	return d.Locate(err)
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

// Certificate reads the configuration's TLS certificate. It returns nil if there is none.
func Certificate(f *config.File) (*tls.Certificate, error) {
	if f.TLSCert == "" && f.TLSKey == "" {
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(f.TLSCert, f.TLSKey)
	if err != nil {
		return nil, document.Mistaken("", "tls_cert and tls_key must name a PEM certificate and its key: %v", err)
	}
	return &certificate, nil
}
