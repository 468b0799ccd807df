package service

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rowdock/rowdock/internal/handler"
	"github.com/rowdock/rowdock/internal/store"
)

// source is what an instance keeps of a source through all reloads.
type source struct {
	name     string
	log      *slog.Logger
	shared   *handler.Pool
	separate atomic.Pointer[handler.Pool]

	mu        sync.Mutex
	counts    map[string]*Counts // by document type
	trouble   Trouble
	fetching  Fetching
	stopped   bool          // until an operator resumes it
	replaying chan struct{} // if not nil, closed when the replay ends
	replayAt  time.Time     // the earliest for the next
}

// maxSources bounds the names that the admin token can make up.
const maxSources = 1000

// ErrTooManySources means that an instance has met all the sources that it keeps counts for.
var ErrTooManySources = errors.New("this instance has met 1,000 sources, which is the limit; use fewer names in Rowdock-Source")

func (s *Service) source(name string) *source {
	found, _ := s.sourceWithin(name, -1)
	return found
}

// sourceWithin returns a source, unless it is new and there are limit already.
func (s *Service) sourceWithin(name string, limit int) (*source, error) {
	s.mu.RLock()
	found := s.sources[name]
	s.mu.RUnlock()
	if found != nil {
		return found, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sources[name] == nil {
		if limit >= 0 && len(s.sources) >= limit {
			return nil, ErrTooManySources
		}
		s.sources[name] = &source{name: name, log: s.Log.With("source", name), shared: s.Pool, counts: map[string]*Counts{}}
	}
	return s.sources[name], nil
}

func (s *Service) allSources() []*source {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.SortedFunc(maps.Values(s.sources), func(a, b *source) int { return strings.Compare(a.name, b.name) })
}

// connect gives the source a connection of its own, or takes that away.
func (c *source) connect(separately bool) {
	if own := c.separate.Load(); own == nil && separately {
		c.separate.Store(c.shared.Separate())
	} else if own != nil && !separately {
		c.separate.Swap(nil).Close()
	}
}

// pool returns the connections that the source writes with.
func (c *source) pool() *handler.Pool { return cmp.Or(c.separate.Load(), c.shared) }

// Begin starts one of the source's transactions.
func (c *source) Begin(ctx context.Context) (store.Tx, error) { return c.pool().Begin(ctx) }

// count changes the counts for a document type.
func (c *source) count(typeName string, change func(*Counts)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts[typeName] == nil {
		c.counts[typeName] = &Counts{}
	}
	change(c.counts[typeName])
}

// fail notes why the source's work has failed. It logs the same cause only now and then.
func (c *source) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if text := err.Error(); text != c.trouble.Error && now.Sub(c.trouble.logged) > time.Second || now.Sub(c.trouble.logged) > time.Minute {
		c.log.Error("a source cannot write", "error", text)
		c.trouble.logged = now
	}
	c.trouble.Error, c.trouble.At, c.trouble.Ongoing = err.Error(), now, true
}

// halt stops the source's background work until its mode is set or the configuration is reloaded.
func (c *source) halt(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.log.Error("a source has stopped; to go on, set its mode to OPEN or reload the configuration", "error", err.Error())
	c.stopped, c.trouble = true, Trouble{Error: err.Error(), At: time.Now(), Ongoing: true}
}

func (c *source) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped, c.replayAt = false, time.Time{}
}

// Fetching is how a source stands whose documents Rowdock fetches or publishes.
type Fetching struct {
	Kind    string `json:"kind,omitempty"`
	Lag     *int64 `json:"lag,omitempty"`     // messages, files or changes that wait; nil if not known
	Standby bool   `json:"standby,omitempty"` // another instance does the work
}

func (c *source) show(change func(*Fetching)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.fetching)
}

func (c *source) showLag(n int64) { c.show(func(f *Fetching) { f.Lag = &n }) }

func (c *source) standBy(on bool) {
	if c.show(func(f *Fetching) { f.Standby = on }); on {
		c.mended()
	}
}

// mended notes that the source's last failure is over.
func (c *source) mended() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trouble.Ongoing = c.stopped
}

func (c *source) halted() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stopped
}
