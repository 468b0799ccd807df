package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/group"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// setup is a configuration, and all that has been made of it. A reload makes another.
type setup struct {
	*config.File
	tokens    map[[sha256.Size]byte]*config.Source // by their hashes, so that looking one up takes no telling time
	published atomic.Bool                          // its feeds are registered

	mu      sync.RWMutex
	types   map[string]*config.Document
	lanes   map[laneKey]*lane
	lookups map[string]*group.Queue[*lookup]
	plans   map[string]*document.Plan // for reading
}

// Config returns the configuration that holds now.
func (s *Service) Config() *config.File { return s.setup.Load().File }

// SourceOf returns the source that has a token, or nil.
func (s *Service) SourceOf(token [sha256.Size]byte) *config.Source {
	return s.setup.Load().tokens[token]
}

func (s *Service) adopt(f *config.File) {
	next := &setup{
		File: f, tokens: map[[sha256.Size]byte]*config.Source{}, types: maps.Clone(f.Documents),
		lanes: map[laneKey]*lane{}, plans: map[string]*document.Plan{}, lookups: map[string]*group.Queue[*lookup]{},
	}
	for _, source := range f.Sources {
		if source.Token != "" {
			next.tokens[sha256.Sum256([]byte(source.Token))] = source
		}
		s.source(source.Name)
	}
	// A quota that was changed while running stays, unless the file says something new.
	if old := s.setup.Swap(next); old == nil || old.MaxHandlers != f.MaxHandlers || checkQuota(f, s.Pool.Stats().Quota) != nil {
		s.Pool.SetQuota(f.MaxHandlers)
	}
	for _, source := range s.allSources() {
		source.connect(f.Source(source.name).SeparateConnection)
		source.resume()
	}
	s.board.SetDefault(f.DefaultMode)
	s.poke()
}

// Reload reads the configuration again. If that is bad, the old one stays.
func (s *Service) Reload(ctx context.Context) (err error) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	defer func() {
		if err != nil {
			s.Log.Error("the configuration was not reloaded, and the old one stays", "error", err)
		}
	}()
	f, err := s.Read()
	if err != nil {
		return err
	}
	if old := s.Config(); f.Database != old.Database || f.Listen != old.Listen || f.State != old.State || (f.TLSCert == "") != (old.TLSCert == "") {
		return document.Mistaken("", "database, listen, state and whether TLS is used change only with a restart")
	}
	if err := errors.Join(checkQuota(f, f.MaxHandlers), s.check(ctx, f)); err != nil {
		return err
	}
	s.unsubscribe()
	s.adopt(f)
	s.subscribe()
	s.Log.Info("the configuration was reloaded", "file", f.Path)
	return s.register(ctx)
}

// SetQuota changes the most connections, until a restart or until the configuration does.
func (s *Service) SetQuota(quota int) error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	if err := checkQuota(s.Config(), quota); err != nil {
		return err
	}
	s.Pool.SetQuota(quota)
	s.Log.Info("the handler quota was changed", "quota", quota)
	return nil
}

func checkQuota(f *config.File, quota int) error {
	least := 1
	for _, source := range f.Sources {
		if source.SeparateConnection {
			least++
		}
	}
	if quota < least {
		return document.Mistaken("", "max_handlers must be at least %d: one to share, and one for each source with separate_connection", least)
	}
	return nil
}

func (s *Service) check(ctx context.Context, f *config.File) error {
	return within(ctx, f.QueryTimeout, func(ctx context.Context) error {
		return Check(ctx, s.Pool, f, func(string, ...any) {})
	})
}

// ErrNoType means that no document type has a name.
var ErrNoType = errors.New("there is no such document type")

// Types lists the document types: those that are configured, or else the tables.
func (s *Service) Types(ctx context.Context) (names []string, err error) {
	if f := s.Config(); len(f.Documents) > 0 {
		return f.Names(), nil
	}
	err = s.Books(ctx, func(ctx context.Context, _ *ledger.Ledger, tx store.Tx) error {
		answer, err := tx.Query(ctx, s.Pool.Dialect().ListTables)
		for _, row := range answer.Rows {
			if name := string(row[0]); !ledger.Owns(name) {
				names = append(names, name)
			}
		}
		return err
	})
	slices.Sort(names)
	return names, err
}

// typeNamed returns a document type. A table that is vouched for is taken
// without asking the database, so that its documents can be deferred without one.
func (s *Service) typeNamed(ctx context.Context, u *setup, name string, vouched bool) (*config.Document, error) {
	u.mu.RLock()
	d := u.types[name]
	u.mu.RUnlock()
	if d != nil {
		return d, nil
	}
	if len(u.Documents) > 0 || !vouched || ledger.Owns(name) {
		names, err := s.Types(ctx)
		if err != nil {
			return nil, err
		} else if len(names) == 0 {
			return nil, fmt.Errorf("%w: %q; the database has no tables yet", ErrNoType, name)
		} else if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%w: %q; did you mean %s?", ErrNoType, name, document.Nearest(name, names))
		}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.types[name] == nil {
		u.types[name] = u.TableType(name)
	}
	return u.types[name], nil
}
