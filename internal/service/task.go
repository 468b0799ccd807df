package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/mode"
	"github.com/rowdock/rowdock/internal/source/broker"
	"github.com/rowdock/rowdock/internal/source/folder"
	"github.com/rowdock/rowdock/internal/source/kafka"
	"github.com/rowdock/rowdock/internal/source/nats"
	"github.com/rowdock/rowdock/internal/source/rabbitmq"
)

// brokerOf returns nil for a source without one.
func brokerOf(s *config.Source) broker.Broker {
	switch {
	case s.NATS != nil:
		return nats.Stream{Source: s}
	case s.Kafka != nil:
		return kafka.Topics{Source: s}
	case s.RabbitMQ != nil:
		return rabbitmq.Queue{Source: s}
	}
	return nil
}

// task is background work that shows as a source: a subscription, a watched folder or a published feed.
type task struct {
	name, kind string
	check      func(context.Context) (string, error)
	// session works until it fails or ctx ends.
	session func(ctx context.Context, s *Service, u *setup, c *source) error
}

func tasksOf(f *config.File) (tasks []task) {
	for _, name := range slices.Sorted(maps.Keys(f.Sources)) {
		source := f.Sources[name]
		if b := brokerOf(source); b != nil {
			tasks = append(tasks, task{name, source.Kind(), b.Check, subscription{source, b}.session})
		} else if source.Folder != nil {
			tasks = append(tasks, task{name, source.Kind(), func(context.Context) (string, error) { return folder.Check(source.Folder) }, watchFolder})
		}
	}
	for _, o := range outletsOf(f) {
		tasks = append(tasks, task{o.name, feedKind, o.check, o.session})
	}
	return tasks
}

// subscribe starts the configuration's tasks.
func (s *Service) subscribe() {
	u := s.setup.Load()
	ctx, cancel := context.WithCancel(s.stopping)
	var tasks sync.WaitGroup
	for _, t := range tasksOf(u.File) {
		c := s.source(t.name)
		c.show(func(f *Fetching) { f.Kind = t.kind })
		tasks.Go(func() { s.attend(ctx, u, c, t) })
	}
	s.running.Go(tasks.Wait)
	s.unsubscribe = func() { cancel(); tasks.Wait() }
}

// attend runs one session after another. None starts while it could not write, since messages would only use up their attempts.
func (s *Service) attend(ctx context.Context, u *setup, c *source, t task) {
	defer c.show(func(f *Fetching) { *f = Fetching{} })
	pauses := newPauses()
	for ctx.Err() == nil {
		ruling, changed := s.board.Of(c.name)
		if c.halted() || s.outage.Load() != nil || t.kind != feedKind && paused(ruling) {
			broker.Sleep(ctx, shortPause, changed)
			continue
		}
		began := time.Now()
		err := t.session(ctx, s, u, c)
		c.show(func(f *Fetching) { *f = Fetching{Kind: f.Kind} })
		switch {
		case ctx.Err() != nil:
		case halts(err):
			c.halt(err)
		case errors.Is(err, ledger.ErrOvertaken):
			c.log.Info("a source's position has been taken over or set; it starts again from the ledger")
		case err != nil && !errors.Is(err, broker.ErrReopen):
			c.fail(err)
		}
		if time.Since(began) > longPause {
			pauses.Reset()
		}
		broker.Sleep(ctx, pauses.NextBackOff(), nil)
	}
}

// discards reports whether a subscription's messages are to be confirmed unwritten. That is never so for all sources at once.
func discards(r mode.Ruling) bool { return r.Mode == mode.Discard && r.From == mode.FromSource }

func paused(r mode.Ruling) bool { return r.Mode != mode.Open && !discards(r) }

const shortPause, longPause = 50 * time.Millisecond, 3 * time.Second

func newPauses() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: shortPause, MaxInterval: longPause, Multiplier: 2}
}

// halts reports whether an error calls for an operator, rather than for another try.
func halts(err error) bool {
	_, misfit := errors.AsType[broker.Stop](err)
	_, stop := errors.AsType[message.Stop](err)
	return misfit || stop
}

// books starts a session, which ends when they are closed.
func (s *Service) books(ctx context.Context, c *source, takeover time.Duration) (context.Context, *broker.Books) {
	ctx, end := context.WithCancelCause(ctx)
	return ctx, &broker.Books{
		Source: c.name, Instance: s.queue.Identity, Takeover: takeover, Log: c.log,
		Read: s.Books, Amend: s.Amend, Standby: c.standBy, End: end,
	}
}
