package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/feed"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/query"
	"github.com/rowdock/rowdock/internal/store"
)

// Plan returns a document type as it fits its tables now.
func (s *Service) Plan(ctx context.Context, typeName string) (plan *document.Plan, err error) {
	u := s.setup.Load()
	d, err := s.typeNamed(ctx, u, typeName, false)
	if err != nil {
		return nil, err
	}
	err = s.Books(ctx, func(ctx context.Context, _ *ledger.Ledger, tx store.Tx) (err error) {
		if plan, err = bindMessages(ctx, tx, d, s.Pool.Dialect()); plan == nil && err == nil {
			return fmt.Errorf("%w: %s has no table until its first document", ErrNoType, d.Name)
		}
		return err
	})
	u.mu.Lock()
	defer u.mu.Unlock()
	u.plans[typeName] = plan
	return plan, err
}

// Documents runs a read of a type's documents, again if the tables have changed since they were last looked at.
func (s *Service) Documents(ctx context.Context, typeName string, read func(context.Context, *query.Reader) ([]byte, error)) (answer []byte, err error) {
	u := s.setup.Load()
	u.mu.RLock()
	plan := u.plans[typeName]
	u.mu.RUnlock()
	for range store.MaxChanges {
		fresh := plan == nil
		if fresh {
			if plan, err = s.Plan(ctx, typeName); err != nil {
				return nil, err
			}
		}
		err = s.Books(ctx, func(ctx context.Context, _ *ledger.Ledger, tx store.Tx) (err error) {
			if err := plan.Watch(ctx, tx); err != nil {
				return err
			}
			if answer, err = read(ctx, &query.Reader{Tx: tx, Dialect: s.Pool.Dialect(), Plan: plan}); err != nil {
				return err
			}
			return tx.Commit(ctx)
		})
		if err == nil || store.IsTransient(err) || fresh && !errors.Is(err, store.ErrSchemaChanged) {
			break
		}
		plan = nil
	}
	return answer, err
}

// Query runs a named query.
func (s *Service) Query(ctx context.Context, q *config.Query, params url.Values) (answer []byte, err error) {
	err = s.Books(ctx, func(ctx context.Context, _ *ledger.Ledger, tx store.Tx) (err error) {
		answer, err = query.Named(ctx, tx, q, params)
		return err
	})
	return answer, err
}

// ErrNoFeed means that a type's changes are not published.
var ErrNoFeed = errors.New("this document type has no feed; give it publish: true")

// Follow starts reading a type's feed: after a number, or at feed.Now or feed.Oldest.
func (s *Service) Follow(ctx context.Context, typeName string, after int64) (*feed.Follower, error) {
	plan, err := s.Plan(ctx, typeName)
	if err != nil {
		return nil, err
	}
	if err := s.sync(); err != nil { // so that Now is not before the request
		return nil, err
	}
	l, err := s.Ledger(ctx)
	if err != nil {
		return nil, err
	}
	if d := s.Config().Documents[typeName]; d == nil || !d.Publish {
		return nil, ErrNoFeed
	}
	return s.tail.Follow(l.Target(plan.Table.Name), after)
}

// Unpublish ends the feed of a type's table, once no type of this configuration publishes it.
func (s *Service) Unpublish(ctx context.Context, typeName string) error {
	plan, err := s.Plan(ctx, typeName)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(s.Config().Documents)), func(d *config.Document) bool { return d.Publish && d.Table == plan.Type.Table }) {
		return document.Mistaken("", "the configuration still publishes %s; remove publish: true and reload it first", plan.Type.Table)
	}
	defer s.poke()
	return s.Amend(ctx, func(ctx context.Context, l *ledger.Ledger, tx store.Tx) error {
		return l.Unpublish(ctx, tx, l.Target(plan.Table.Name))
	})
}

func (s *Service) changes(ctx context.Context, feed, after int64) (page []ledger.Changes, err error) {
	err = s.Books(ctx, func(ctx context.Context, l *ledger.Ledger, tx store.Tx) (err error) {
		page, err = l.ChangesAfter(ctx, tx, feed, after)
		return err
	})
	return page, err
}
