package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/mode"
	"github.com/rowdock/rowdock/internal/mode/deferred"
)

// Disposition is what was done with a request.
type Disposition uint8

// The dispositions.
const (
	Committed Disposition = iota // each message has its result
	Deferred
	Discarded
)

// The refusals of a request, other than the database's.
var (
	ErrClosed   = errors.New("processing is closed for this source")
	ErrNotSaved = errors.New("the document could not be deferred")
	ErrFleeting = errors.New("deferral is refused, since the state folder would go with this container; mount a volume, or name a durable folder with --state")
)

// Post takes the messages of one request, all of one type, as the source's mode says.
func (s *Service) Post(ctx context.Context, from *config.Source, typeName string, messages []*message.Message) (Disposition, error) {
	u := s.setup.Load()
	c, err := s.sourceWithin(from.Name, maxSources)
	if err != nil {
		return 0, err
	}
	d, err := s.typeNamed(ctx, u, typeName, slices.Contains(from.Write, typeName))
	if err != nil {
		return 0, err
	}
	disposition, err := s.dispose(u, c, from, d, messages)
	c.count(typeName, func(counts *Counts) {
		switch counts.Messages++; {
		case errors.Is(err, ErrClosed):
			counts.Refused++
		case err != nil:
			counts.Failed++
		case disposition == Deferred:
			counts.Deferred++
		case disposition == Discarded:
			counts.Discarded++
		}
	})
	return disposition, err
}

func (s *Service) dispose(u *setup, c *source, from *config.Source, d *config.Document, messages []*message.Message) (Disposition, error) {
	behind := s.queue.Totals()[c.name].Documents > 0 && !s.awaitReplay(c)
	switch s.board.Enter(c.name).Mode {
	case mode.Refuse:
		return 0, ErrClosed
	case mode.Discard:
		return Discarded, nil
	case mode.Open:
		var err error
		if !behind {
			err = s.lane(u, c, d).submit(messages)
		}
		s.board.Leave(c.name)
		if !behind && (!unwritten(err) || !from.DefersWhenDown) {
			return Committed, err
		}
	}
	if s.fleeting {
		return 0, ErrFleeting
	}
	for _, m := range messages {
		// Other headers are kept, since a mended mapping may want them.
		m.Envelope = m.Storable()
		maps.DeleteFunc(m.Header, func(name string, _ []string) bool { return secretive.MatchString(name) && !d.Type.Mentions(name) })
	}
	err := s.queue.Add(c.name, d.Name, messages, int64(u.MaxDeferred))
	if err != nil && !errors.Is(err, deferred.ErrConflict) {
		err = fmt.Errorf("%w: %w", ErrNotSaved, err)
		c.fail(err)
	}
	return Deferred, err
}

var secretive = regexp.MustCompile(`Api-?[Kk]ey|Token|Secret|Password|Auth`)

// replayPatience is how long a new document waits for the deferred ones ahead
// of it before it joins them. The wait lets the replay catch up with busy senders.
const replayPatience = time.Second

// awaitReplay reports whether nothing of the source is deferred any more.
func (s *Service) awaitReplay(c *source) bool {
	if ended := s.startReplay(c); ended != nil {
		select {
		case <-ended:
		case <-time.After(replayPatience):
		}
	}
	return s.queue.Totals()[c.name].Documents == 0
}
