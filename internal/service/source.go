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

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/handler"
	"github.com/rowdock/rowdock/internal/message"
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

// writer makes a writer for a source. adjust has the last word on its settings.
func (s *Service) writer(u *setup, c *source, adjust func(*config.Load)) *message.Writer {
	configured := u.Source(c.name)
	return &message.Writer{
		DB: c, Dialect: s.Pool.Dialect(), Ledger: s.Ledger, Source: c.name, IDField: configured.IDField, KeepIDs: u.KeepKeys,
		Settings: func(d *config.Document) config.Load {
			settings := configured.Settings(d)
			adjust(&settings)
			return settings
		},
		Committed: func(d *config.Document, counts message.Counts) {
			c.count(d.Name, func(total *Counts) {
				total.Add(counts)
				c.trouble.Ongoing = c.stopped
			})
			if d.Publish {
				s.poke()
			}
		},
	}
}

// write is one Write that a shutdown does not interrupt. It has more time for more bytes.
func write(w *message.Writer, u *setup, messages []*message.Message, mark message.Mark) (n int, err error) {
	const bytesPerSecond = 100 << 10
	size := 0
	for _, m := range messages {
		size += len(m.Body)
	}
	err = within(context.Background(), u.QueryTimeout+time.Duration(size/bytesPerSecond)*time.Second, func(ctx context.Context) error {
		n, err = w.Write(ctx, messages, mark)
		return err
	})
	return n, err
}
