package service

import (
	"context"
	"errors"
	"time"

	"github.com/rowdock/rowdock/internal/handler"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/mode"
	"github.com/rowdock/rowdock/internal/source/broker"
	"github.com/rowdock/rowdock/internal/store"
)

// lookEvery is how soon an instance learns what others have done.
const lookEvery = 500 * time.Millisecond

// poke asks for a look at once.
func (s *Service) poke() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// watch keeps the instance in step with the database.
func (s *Service) watch() {
	const rest = 20 * time.Millisecond // between looks, however busy a feed is
	for broker.Sleep(s.stopping, rest, nil) && broker.Sleep(s.stopping, lookEvery-rest, s.wake) {
		if s.sync() != nil {
			continue
		}
		for name := range s.queue.Totals() {
			s.startReplay(s.source(name))
		}
	}
}

// sync exchanges modes and feeds with the database, and notes whether it can be reached.
func (s *Service) sync() error {
	const patience = 15 * time.Second
	s.syncing.Lock()
	defer s.syncing.Unlock()
	err := within(s.stopping, patience, s.exchange)
	if errors.Is(err, handler.ErrBusy) || s.stopping.Err() != nil {
		return err
	}
	if err == nil {
		if s.outage.Swap(nil) != nil {
			s.Log.Info("the database can be reached again")
		}
		return nil
	}
	if !store.IsTransient(err) { // it may be another database by now
		s.ledger.Store(nil)
	}
	if s.outage.Swap(&err) == nil {
		s.Log.Error("the database cannot be reached", "database", s.Pool.String(), "error", err)
	}
	return err
}

func (s *Service) exchange(ctx context.Context) error {
	if err := s.register(ctx); err != nil {
		return err
	}
	l, err := s.Ledger(ctx)
	if err != nil {
		return err
	}
	var stored []ledger.ModeChange
	var feeds []ledger.Feed
	err = s.Pool.Peek(ctx, func(tx store.Tx) (err error) {
		if stored, err = l.Modes(ctx, tx); err == nil {
			feeds, err = l.Feeds(ctx, tx)
		}
		return err
	})
	if err != nil {
		return err
	}
	if s.tail.Update(feeds) {
		s.ledger.Store(l.Anew()) // so that writers notice
	}
	before := s.board.Changes()
	newer, err := s.board.Merge(stored)
	if err != nil {
		s.Log.Error("the modes cannot be saved in the state folder", "error", err)
	}
	for name, change := range s.board.Changes() {
		if !change.ChangedAt.Equal(before[name].ChangedAt) {
			s.resume(name)
		}
	}
	if len(newer) == 0 {
		return nil
	}
	return store.Transact(ctx, s.Pool, func(tx store.Tx) (err error) {
		for _, change := range newer {
			if err == nil {
				err = l.ChangeMode(ctx, tx, change)
			}
		}
		return err
	})
}

// register starts the configuration's feeds. That of a missing table starts when it is first written.
func (s *Service) register(ctx context.Context) error {
	u := s.setup.Load()
	for _, d := range u.Documents {
		if !d.Publish || u.published.Load() {
			continue
		}
		err := s.Amend(ctx, func(ctx context.Context, l *ledger.Ledger, tx store.Tx) error {
			table, err := tx.Describe(ctx, store.ParseName(d.Table))
			if table == nil {
				return err
			}
			return l.Publish(ctx, tx, l.Target(table.Name), d.KeepFeed)
		})
		if err != nil {
			return err
		}
	}
	u.published.Store(true)
	return nil
}

// Ready says why the instance can neither write nor defer, or returns nil.
func (s *Service) Ready() error {
	outage := s.outage.Load()
	if outage == nil {
		return nil
	}
	for _, c := range s.allSources() {
		ruling, _ := s.board.Of(c.name)
		if !s.fleeting && (ruling.Mode == mode.Defer || s.Config().Source(c.name).DefersWhenDown) {
			return nil
		}
	}
	return *outage
}
