// Package service is one running instance, whatever calls it: its
// configuration, modes, deferred queue, counts and background work.
package service

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/feed"
	"github.com/rowdock/rowdock/internal/handler"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/mode"
	"github.com/rowdock/rowdock/internal/mode/deferred"
	"github.com/rowdock/rowdock/internal/state"
	"github.com/rowdock/rowdock/internal/store"
)

// Options are what an instance is made of.
type Options struct {
	Pool         *handler.Pool
	LedgerSchema string
	Log          *slog.Logger
	// Read returns the configuration, at each reload.
	Read func() (*config.File, error)
}

// Service is an instance.
type Service struct {
	Options
	Folder state.Folder

	board    *mode.Board
	queue    *deferred.Queue
	fleeting bool // the folder may go with its container
	tail     feed.Tail
	uploads  uploads
	started  time.Time
	unlock   func() error

	setup     atomic.Pointer[setup]
	reloading sync.Mutex
	ledger    atomic.Pointer[ledger.Ledger]
	opening   chan struct{}         // held while the ledger is looked for
	outage    atomic.Pointer[error] // why the last look at the database failed
	syncing   sync.Mutex
	wake      chan struct{}

	mu      sync.RWMutex
	sources map[string]*source

	// Background work ends when stopping does, but never in the middle of a write.
	stopping context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup

	unsubscribe func() // ends the tasks of the last configuration
}

// FolderOf returns a configuration's state folder.
func FolderOf(f *config.File) state.Folder { return state.Folder(cmp.Or(f.State, config.DefaultState)) }

// Start starts an instance, also while the database is down.
func Start(o Options, f *config.File) (s *Service, err error) {
	s = &Service{
		Options: o, Folder: FolderOf(f), started: time.Now(),
		opening: make(chan struct{}, 1), wake: make(chan struct{}, 1), sources: map[string]*source{}, unsubscribe: func() {},
	}
	if err := checkQuota(f, f.MaxHandlers); err != nil {
		return nil, err
	}
	if s.unlock, err = s.Folder.Lock(); err != nil {
		return nil, err
	}
	if s.board, err = mode.OpenBoard(s.Folder.Modes()); err == nil {
		s.queue, err = deferred.Open(s.Folder.Deferred())
	}
	if err != nil {
		return nil, errors.Join(err, s.unlock())
	}
	// Whoever names a folder vouches for it.
	if fleeting := s.Folder.Fleeting(); fleeting && f.State == "" {
		s.fleeting = true
		s.Log.Warn(ErrFleeting.Error())
	} else if fleeting {
		s.Log.Warn("the state folder is in memory or in a container's own layer; deferred documents go when that does", "state", s.Folder)
	}
	s.tail.Page = s.changes
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.adopt(f)

	// The modes in the database must hold from the first request on.
	if err := s.sync(); err != nil && !store.IsTransient(err) {
		s.Close()
		return nil, err
	} else if err == nil {
		if err := s.check(s.stopping, f); err != nil { // as it may while a migration is under way
			s.Log.Warn("the configuration does not fit the database", "error", err)
		}
	}
	s.running.Go(s.watch)
	s.running.Go(s.tidy)
	s.subscribe()
	return s, nil
}

// Close waits for the writes of background work, and frees the state folder. No request may be under way.
func (s *Service) Close() {
	s.stop()
	s.running.Wait()
	for _, source := range s.allSources() {
		source.connect(false)
	}
	s.queue.Close()
	_ = s.unlock() // the end of the process frees it too
}

// Ledger returns the ledger, which it creates on first use.
func (s *Service) Ledger(ctx context.Context) (l *ledger.Ledger, err error) {
	if l = s.ledger.Load(); l != nil {
		return l, nil
	}
	select {
	case s.opening <- struct{}{}:
		defer func() { <-s.opening }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if l = s.ledger.Load(); l != nil {
		return l, nil
	}
	err = store.Transact(ctx, s.Pool, func(tx store.Tx) (err error) {
		l, err = ledger.Ensure(ctx, tx, s.Pool.Dialect(), s.LedgerSchema)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.ledger.Store(l)
	return l, nil
}

// errSlow ends work that the database has not finished in its time.
var errSlow = store.Transient{Err: errors.New("the database did not answer in time")}

// within runs do for a limited time.
func within(ctx context.Context, limit time.Duration, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errSlow)
	defer cancel()
	err := do(ctx)
	if err != nil && ctx.Err() != nil && !errors.Is(err, message.ErrUnsure) {
		return context.Cause(ctx)
	}
	return err
}

// Books runs do in a transaction that only reads.
func (s *Service) Books(ctx context.Context, do func(context.Context, *ledger.Ledger, store.Tx) error) error {
	return within(ctx, s.Config().QueryTimeout, func(ctx context.Context) error {
		l, err := s.Ledger(ctx)
		if err != nil {
			return err
		}
		return s.Pool.Read(ctx, func(tx store.Tx) error { return do(ctx, l, tx) })
	})
}

// Amend runs do in a transaction, and commits it.
func (s *Service) Amend(ctx context.Context, do func(context.Context, *ledger.Ledger, store.Tx) error) error {
	return within(ctx, s.Config().QueryTimeout, func(ctx context.Context) error {
		l, err := s.Ledger(ctx)
		if err != nil {
			return err
		}
		return store.Transact(ctx, s.Pool, func(tx store.Tx) error { return do(ctx, l, tx) })
	})
}
