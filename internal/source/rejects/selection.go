package rejects

import (
	"context"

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

func (s Selection) page(ctx context.Context, after int64) (page []ledger.Reject, err error) {
	err = s.Look(ctx, func(tx store.Tx) (err error) {
		page, err = s.Ledger.Rejects(ctx, tx, s.Filter, after)
		return err
	})
	return page, err
}

// Each visits the rejects in order.
func (s Selection) Each(ctx context.Context, visit func(ledger.Reject) error) error {
	for after := int64(0); ; {
		page, err := s.page(ctx, after)
		for _, reject := range page {
			if after = reject.ID; err == nil {
				err = visit(reject)
			}
		}
		if err != nil || len(page) == 0 {
			return err
		}
	}
}
