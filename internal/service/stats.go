package service

import (
	"time"

	"github.com/rowdock/rowdock/internal/handler"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/mode"
)

// Stats is what an instance has done since it started, and how it stands.
type Stats struct {
	StartedAt time.Time              `json:"started_at"`
	Database  DatabaseStats          `json:"database"`
	Handlers  handler.Stats          `json:"handlers"`
	Sources   map[string]SourceStats `json:"sources"`
	Types     map[string]Counts      `json:"types"`
}

// DatabaseStats says how the last look at the database went.
type DatabaseStats struct {
	Name  string `json:"name"`
	Up    bool   `json:"up"`
	Error string `json:"error,omitempty"`
}

// Counts are those of records, and then of requests or messages.
type Counts struct {
	message.Counts
	Messages  int64 `json:"messages"`
	Deferred  int64 `json:"deferred"`
	Discarded int64 `json:"discarded"`
	Refused   int64 `json:"refused"` // by CLOSED_ERROR
	Failed    int64 `json:"failed"`
}

func (c *Counts) add(other Counts) {
	c.Add(other.Counts)
	c.Messages, c.Deferred, c.Discarded = c.Messages+other.Messages, c.Deferred+other.Deferred, c.Discarded+other.Discarded
	c.Refused, c.Failed = c.Refused+other.Refused, c.Failed+other.Failed
}

// SourceStats are a source's totals, and its counts by type.
type SourceStats struct {
	Mode    mode.Mode `json:"mode"`
	Stopped bool      `json:"stopped"`
	Fetching
	Counts
	Queued      int64             `json:"queued"` // documents in the deferred queue now
	QueuedBytes int64             `json:"queued_bytes"`
	LastError   Trouble           `json:"last_error,omitzero"`
	Types       map[string]Counts `json:"types"`
}

// Trouble is a source's last failure.
type Trouble struct {
	Error   string    `json:"error"`
	At      time.Time `json:"at"`
	Ongoing bool      `json:"ongoing"` // nothing has been committed since

	logged time.Time
}

// Stats returns the counts as they are now.
func (s *Service) Stats() Stats {
	stats := Stats{s.started, DatabaseStats{Name: s.Pool.String(), Up: true}, s.Pool.Stats(), map[string]SourceStats{}, map[string]Counts{}}
	if outage := s.outage.Load(); outage != nil {
		stats.Database.Up, stats.Database.Error = false, (*outage).Error()
	}
	_ = s.queue.Refresh() // if it fails, the totals are those of the last change
	queued := s.queue.Totals()
	for name := range queued {
		s.source(name)
	}
	for _, c := range s.allSources() {
		ruling, _ := s.board.Of(c.name)
		c.mu.Lock()
		one := SourceStats{
			Mode: ruling.Mode, Stopped: c.stopped, Fetching: c.fetching, LastError: c.trouble, Types: map[string]Counts{},
			Queued: queued[c.name].Documents, QueuedBytes: queued[c.name].Bytes,
		}
		for name, counts := range c.counts {
			total := stats.Types[name]
			total.add(*counts)
			one.add(*counts)
			one.Types[name], stats.Types[name] = *counts, total
		}
		c.mu.Unlock()
		stats.Sources[c.name] = one
	}
	return stats
}
