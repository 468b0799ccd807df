package service

import (
	"context"
	"time"

	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/source/broker"
	"github.com/rowdock/rowdock/internal/store"
)

// tidy removes the ids and changes that have been kept long enough.
func (s *Service) tidy() {
	for broker.Sleep(s.stopping, min(time.Minute, max(time.Second, s.Config().Briefest()/2)), nil) {
		// A deferred document's key must last until its replay.
		if before, err := s.queue.Before(); err == nil {
			s.expire((*ledger.Ledger).ExpireSeen, before)
		}
		s.expire((*ledger.Ledger).ExpireChanges, time.Now())
	}
}

func (s *Service) expire(some func(*ledger.Ledger, context.Context, store.Tx, time.Time) (bool, error), until time.Time) {
	for more := s.outage.Load() == nil; more; {
		err := s.Amend(s.stopping, func(ctx context.Context, l *ledger.Ledger, tx store.Tx) (err error) {
			more, err = some(l, ctx, tx, until)
			return err
		})
		if more = more && err == nil; err != nil && !store.IsTransient(err) && s.stopping.Err() == nil {
			s.Log.Error("old keys and changes cannot be removed", "error", err)
		}
	}
}
