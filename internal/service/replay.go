package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/mode"
	"github.com/rowdock/rowdock/internal/mode/deferred"
	"github.com/rowdock/rowdock/internal/store"
)

// startReplay has a source's deferred documents written, unless it is closed,
// stopped or has just failed. It returns nil, or a channel that is closed when the replay ends.
func (s *Service) startReplay(c *source) <-chan struct{} {
	ruling, _ := s.board.Of(c.name)
	c.mu.Lock()
	defer c.mu.Unlock()
	if ruling.Mode != mode.Open || s.outage.Load() != nil || s.stopping.Err() != nil {
		return nil
	} else if c.replaying != nil || c.stopped || time.Now().Before(c.replayAt) {
		return c.replaying
	}
	c.replaying = make(chan struct{})
	s.running.Go(func() {
		var rest time.Duration
		err := s.replay(c)
		if _, stop := errors.AsType[message.Stop](err); stop {
			c.halt(fmt.Errorf("deferred documents: %w", err))
		} else if err != nil {
			if rest = 5 * time.Second; store.IsTransient(err) {
				rest = lookEvery
			}
			c.fail(fmt.Errorf("deferred documents: %w", err))
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		close(c.replaying)
		c.replaying, c.replayAt = nil, time.Now().Add(rest)
	})
	return c.replaying
}

// replay writes deferred documents until none is left, or the source is closed
// or reloaded. Each start asks the ledger how far the last has come.
func (s *Service) replay(c *source) error {
	var at ledger.Bookmark
	var books *ledger.Ledger
	err := s.Amend(context.Background(), func(ctx context.Context, l *ledger.Ledger, tx store.Tx) (err error) {
		books = l
		at, err = l.Claim(ctx, tx, c.name, "deferred "+s.queue.Identity)
		return err
	})
	if err != nil {
		return err
	}
	u := s.setup.Load()
	writer := s.writer(u, c, asDeferred)
	writer.Unattended = true
	for {
		if err := s.queue.Written(c.name, at.Position); err != nil {
			return err
		}
		entries, err := s.queue.After(c.name, at.Position)
		if err != nil || len(entries) == 0 {
			return err
		}
		messages, err := messagesOf(entries, func(name string) (*config.Document, error) { return s.typeNamed(s.stopping, u, name, true) })
		if err != nil {
			return err
		}
		for len(messages) > 0 {
			if s.stopping.Err() != nil || s.setup.Load() != u || s.board.Enter(c.name).Mode != mode.Open {
				return s.queue.Written(c.name, at.Position)
			}
			var moved ledger.Bookmark
			n, err := write(writer, u, messages, func(ctx context.Context, tx store.Tx, n int) (err error) {
				moved = at
				moved.Position = entries[n-1].Number
				moved, err = books.Move(ctx, tx, moved)
				return err
			})
			s.board.Leave(c.name)
			if _, stop := errors.AsType[message.Stop](err); stop {
				return errors.Join(err, s.queue.Written(c.name, moved.Position))
			} else if err != nil {
				return fmt.Errorf("at %d: %w", entries[0].Number, err)
			}
			at, messages, entries = moved, messages[n:], entries[n:]
		}
	}
}

// asDeferred makes bad records rejects, since their senders have been told that they are saved.
func asDeferred(settings *config.Load) {
	settings.OnError, settings.Atomic = config.OnErrorReject, false
}

// messagesOf makes messages of the entries, up to the first whose type is gone.
func messagesOf(entries []deferred.Entry, typeNamed func(string) (*config.Document, error)) (messages []*message.Message, err error) {
	for _, e := range entries {
		d, err := typeNamed(e.Type)
		if err != nil && messages == nil {
			return nil, fmt.Errorf("at %d: %w; restore it, or see rowdock deferred export and drop", e.Number, err)
		} else if err != nil {
			break
		}
		messages = append(messages, &message.Message{Content: e.Content, Types: []*config.Document{d}})
	}
	return messages, nil
}
