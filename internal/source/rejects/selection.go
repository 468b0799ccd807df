package rejects

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/rowdock/rowdock/internal/engine"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// Selection is some of a ledger's open rejects.
type Selection struct {
	DB     store.Beginner
	Ledger *ledger.Ledger
	Filter ledger.RejectFilter
	Outage engine.Retry // for Look
}

// Look runs a transaction that only reads, again after an outage.
func (s Selection) Look(ctx context.Context, read func(store.Tx) error) error {
	return s.Outage.Do(ctx, func() error { return store.Transact(ctx, s.DB, read) })
}

func (s Selection) loads(ctx context.Context) (loads []ledger.Load, err error) {
	err = s.Look(ctx, func(tx store.Tx) (err error) {
		loads, err = s.Ledger.LoadsOf(ctx, tx, s.Filter)
		return err
	})
	return loads, err
}

func (s Selection) pages(ctx context.Context) (ends []int64, err error) {
	err = s.Look(ctx, func(tx store.Tx) (err error) {
		ends, err = s.Ledger.RejectPages(ctx, tx, s.Filter)
		return err
	})
	return ends, err
}

// Each visits the rejects in order, while the next page is read.
func (s Selection) Each(ctx context.Context, visit func(ledger.Reject) error) error {
	ends, err := s.pages(ctx)
	bounds := append([]int64{0}, ends...)
	var page, next []ledger.Reject
	for n := 0; err == nil && n <= len(ends); n, page = n+1, next {
		var reading errgroup.Group
		if n < len(ends) {
			reading.Go(func() error {
				return s.Look(ctx, func(tx store.Tx) (err error) {
					next, err = s.Ledger.RejectsUpTo(ctx, tx, s.Filter, bounds[n], bounds[n+1])
					return err
				})
			})
		}
		for i := 0; i < len(page) && err == nil; i++ {
			err = visit(page[i])
		}
		err = cmp.Or(reading.Wait(), err)
	}
	return err
}
