package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/source/broker"
)

// subscription is a source with a broker.
type subscription struct {
	*config.Source
	broker broker.Broker
}

// pump writes and confirms the messages of one session.
type pump struct {
	*Service
	setup    *setup
	source   *source
	types    []*config.Document
	settings config.Load
	books    *broker.Books
	session  broker.Session
	inbox    *broker.Inbox
	writer   *message.Writer

	messages []*message.Message
	last     int // how many the last commit took
	warned   time.Time
}

// firstCommit is the most messages in it. Later ones may have several times those of the one before.
const firstCommit, growth = 2000, 10

func (sub subscription) session(ctx context.Context, s *Service, u *setup, c *source) error {
	ctx, books := s.books(ctx, c, sub.TakeoverAfter)
	defer books.Close()
	books.AllowGaps = sub.AllowGaps
	session, err := sub.broker.Open(ctx, books)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	p := &pump{
		Service: s, setup: u, source: c, types: sub.Types, settings: sub.Settings(sub.Types[0]),
		books: books, session: session, inbox: broker.NewInbox(broker.Preparer(sub.Source)),
		// With atomic, a message with a bad record would be neither stored nor left.
		writer: s.writer(u, c, func(settings *config.Load) { settings.Atomic = false }),
	}
	p.writer.Unattended = true
	c.mended()

	link, broken := context.WithCancelCause(ctx)
	var helpers sync.WaitGroup
	helpers.Go(func() { broken(session.Receive(link, p.inbox)) })
	helpers.Go(func() { broken(p.tend(link)) })
	err = p.run(ctx, link)
	broken(nil)
	helpers.Wait()
	session.Close(p.inbox.Held())
	return err
}

func (p *pump) tend(ctx context.Context) error {
	for {
		waiting, err := p.session.Tend(ctx, p.inbox.Held())
		if err != nil {
			return err
		}
		if p.source.showLag(waiting + int64(len(p.inbox.Held()))); !broker.Sleep(ctx, min(time.Second, p.books.Takeover/5), nil) {
			return nil
		}
	}
}

// run commits whatever has arrived while the last commit was under way. link ends when the broker fails.
func (p *pump) run(ctx, link context.Context) error {
	verify := time.NewTicker(time.Second)
	defer verify.Stop()
	for ctx.Err() == nil {
		ruling, changed := p.board.Of(p.source.name)
		failure, held := context.Cause(link), p.inbox.Held()
		// A queue takes its messages back. Those of an ordered source are written first, since the failure may be a gap behind them.
		if failure != nil && (len(held) == 0 || held[0].Part == nil || paused(ruling)) {
			return failure
		}
		var due <-chan time.Time
		if len(held) > 0 && !paused(ruling) {
			if wait := p.linger(held); wait > 0 && failure == nil {
				due = time.After(wait)
			} else if err := p.persist(ctx); err != nil {
				return err
			} else {
				continue
			}
		}
		select {
		case <-p.inbox.Arrived():
		case <-due:
		case <-changed:
		case <-link.Done():
		case <-verify.C:
			if err := p.books.Verify(ctx); errors.Is(err, ledger.ErrOvertaken) {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

// linger returns how much longer to wait for a batch to fill. Only a batch_timeout that was given is waited for.
func (p *pump) linger(held []*broker.Delivery) time.Duration {
	if most := p.settings.BatchSize; !p.settings.Lingers || most > 0 && len(held) >= most || p.inbox.Full() {
		return 0
	}
	return time.Until(held[0].ReceivedAt.Add(p.settings.BatchTimeout))
}

// persist commits and confirms the first messages, trying again for as long as it takes.
// They stay in hand meanwhile, so an outage uses up none of their delivery attempts.
func (p *pump) persist(ctx context.Context) error {
	const quietTries = 2 // a deadlock or a lost race is no news
	pauses := newPauses()
	for began, tries := time.Now(), 1; ctx.Err() == nil; tries++ {
		held := p.inbox.Held()
		// Enough for this commit and for the one that is read ahead; a look at all would hold up each.
		n, err := p.commit(held[:min(len(held), max(growth*p.last+firstCommit, p.settings.BatchSize))])
		if n > 0 {
			p.last = n
			failure := p.session.Confirm(held[:n])
			p.inbox.Remove(n)
			return cmp.Or(err, failure)
		}
		switch overtaken := errors.Is(err, ledger.ErrOvertaken); {
		case err == nil || halts(err):
			return err
		case overtaken && !slices.ContainsFunc(held, func(d *broker.Delivery) bool { return d.Part.Revoked() }):
			return err
		case held[0].Part != nil && time.Since(began) > 3*p.books.Takeover: // another instance may do better, and order costs no attempts
			return err
		case !overtaken && tries > quietTries:
			p.source.fail(err)
		}
		broker.Sleep(ctx, pauses.NextBackOff(), nil)
	}
	return nil
}
