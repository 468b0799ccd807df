package message

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/engine"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// commit is one call of Write.
type commit struct {
	*Writer
	ctx      context.Context
	messages []*Message
	mark     Mark
	surveyed map[*kind]int
	guessing bool // it is gathered beside another commit, and may change nothing of the writer
	progress
}

// progress is what one attempt has done.
type progress struct {
	n     int // messages gathered
	units []unit
	learn func() error // before the next attempt

	firsts            map[string]*Message // by ID
	identified, twins []*Message
	ids               []ledger.ID // of identified
	trusts            bool        // that they are new, without having looked

	routes        []*route // used
	counts        map[*config.Document]Counts
	last, longest ledger.Streak
}

func (c *commit) attempt() error {
	defer c.free()
	if err := c.begin(); err != nil {
		return err
	}
	c.last = c.streak
	finish := c.readAhead()
	err := c.transact()
	if finish(err == nil && c.learn == nil); c.learn != nil {
		return c.learn()
	} else if err != nil {
		return err
	}

	if bad := slices.IndexFunc(c.messages[:c.n], func(m *Message) bool { return c.stops(m) && m.Rejects != nil }); bad >= 0 {
		m := c.messages[bad]
		c.n = 0
		return Stop{fmt.Errorf("%s: %s; it stopped there, as on_error: stop asks", m.Position, m.Rejects[0].Message)}
	}
	for d, counts := range c.counts {
		if c.rejects += counts.Rejected; c.Committed != nil {
			c.Committed(d, counts)
		}
	}
	c.streak = c.last
	return c.judge(c.kinds[c.messages[0].Types[0]].settings.MaxRejects, c.longest)
}

func (c *commit) transact() error {
	tx, err := c.DB.Begin(c.ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := c.findSeen(tx); err != nil {
		return err
	}
	for i := range c.units {
		if err := c.applyUnit(tx, &c.units[i]); err != nil {
			return err
		}
	}
	// The id of a message that is left is not stored, so nothing would show that it is a repeat.
	if c.trusts && slices.ContainsFunc(c.identified, func(m *Message) bool { return m.Fate == Left }) {
		return c.doubt()
	}
	for _, twin := range c.twins {
		first := c.firsts[twin.ID]
		if twin.Result = first.Result; twin.Fate == Taken {
			twin.Fate = Repeated
		}
	}

	// Alone, the message that stops the source writes nothing. Its commit still shows that its plan was current.
	stop := slices.IndexFunc(c.messages[:c.n], c.stops)
	if end := max(stop, unitAt(c.messages, 0)); stop >= 0 && end < c.n {
		c.messages = c.messages[:end]
		return errAgain
	} else if stop < 0 {
		if err := c.finish(tx); err != nil {
			return err
		}
	}
	// Only these two errors prove that nothing was committed. After another, a second try could write a message twice.
	err = tx.Commit(c.ctx)
	if _, refused := errors.AsType[*store.Refusal](err); err == nil || refused || errors.Is(err, store.ErrSchemaChanged) {
		return err
	}
	return store.Transient{Err: fmt.Errorf("%w: %w", ErrUnsure, err)}
}

// finish adds the ledger's part. The feeds' counters are locked last, and in one order.
func (c *commit) finish(tx store.Tx) error {
	if err := c.addSeen(tx); err != nil {
		return err
	}
	if c.mark != nil {
		if err := c.mark(c.ctx, tx, c.n); err != nil {
			return err
		}
	}
	var ran []string
	for _, r := range c.routes {
		if sql := r.settings.PreCommit; !slices.Contains(ran, sql) {
			if err := engine.RunPreCommit(c.ctx, tx, sql); err != nil {
				return err
			}
			ran = append(ran, sql)
		}
	}
	slices.SortFunc(c.routes, func(a, b *route) int { return strings.Compare(a.load.Target, b.load.Target) })
	for _, r := range c.routes {
		if err := r.publisher.Seal(c.ctx, tx); err != nil {
			return err
		}
	}
	return nil
}

func (c *commit) applyUnit(tx store.Tx, u *unit) (err error) {
	counts, within := map[*config.Document]Counts{}, tx
	if u.whole {
		if within, err = tx.Begin(c.ctx); err != nil {
			return err
		}
		defer within.Rollback()
	}
	for _, p := range u.pieces {
		if err := c.applyAll(p, func(s *step) error { return c.apply(within, s, u.strict, counts) }); err != nil {
			return err
		}
	}

	bad := func(m *Message) bool { return m.Fate == Taken && m.Rejected > 0 }
	undone := u.whole && slices.ContainsFunc(u.messages, bad)
	for _, m := range u.messages {
		if u.strict && (bad(m) || undone && m.Fate == Taken) {
			m.Fate = Left
			m.undo()
		}
	}
	for d, more := range counts {
		if undone {
			more.undo()
		}
		more.Add(c.counts[d])
		c.counts[d] = more
	}
	if u.whole && !undone {
		return within.Commit(c.ctx)
	}
	return nil
}

// applyAll applies a piece and the rest of its message, of which the next batch is converted meanwhile.
func (c *commit) applyAll(first *piece, apply func(*step) error) error {
	applyPiece := func(p *piece) error {
		for _, s := range p.steps {
			if err := apply(s); err != nil {
				return err
			}
		}
		return nil
	}
	m := first.owners[0]
	if first.rest == nil || m.Fate != Taken {
		return applyPiece(first)
	}

	p, next := first, newPiece(first.reading)
	next.Batch, first.second = first.second, next.Batch
	for read := false; ; read = true {
		ready := make(chan error)
		go func() {
			var err error
			if read {
				err = first.rest.Read(&next.Batch, first.routes[0].limit)
			}
			if next.routes = first.routes; err == nil {
				next.own(m)
				next.convert(c.Source)
			}
			ready <- err
		}()
		err, readErr := applyPiece(p), <-ready
		if p != first {
			p.free()
		}
		switch {
		case err != nil || errors.Is(readErr, io.EOF):
			next.free()
			return err
		case readErr != nil:
			m.unreadable = unreadable(readErr)
			return errAgain
		}
		if c.learn = c.lesson(next); c.learn != nil {
			return errAgain
		}
		p, next = next, newPiece(first.reading)
	}
}

// apply gives a step's records their effect, and counts it for their messages.
func (c *commit) apply(tx store.Tx, s *step, strict bool, counts map[*config.Document]Counts) error {
	b := s.Batch()
	for i, m := range s.owners {
		if m.Fate != Taken {
			b.Outcomes[i] = document.Outcome{Status: document.Skipped, Reason: skipSeen}
		}
	}
	ids, err := c.screenIDs(tx, s)
	if err != nil {
		return err
	}
	if err := s.engine.Apply(c.ctx, tx, &s.Step); err != nil {
		return err
	}
	if err := ids.finish(c, tx, s, strict); err != nil {
		return err
	}
	if !slices.Contains(c.routes, s.route) {
		c.routes = append(c.routes, s.route)
	}

	var rejects []ledger.Reject
	sum, now := counts[s.Document], time.Now()
	for i, outcome := range b.Outcomes {
		m := s.owners[i]
		if m.Fate != Taken {
			continue
		}
		m.count(outcome)
		sum.count(outcome)
		if c.last = c.last.After(outcome); outcome.Status != document.Rejected {
			continue
		}
		fault, line := outcome.Reason, b.In.Records[i].Line
		if len(m.Rejects) < MaxRejects {
			m.Rejects = append(m.Rejects, Reject{line, fault.Column, fault.Code, config.InKeys(ledger.Storable(fault.Message))})
		}
		if strict {
			continue
		} else if c.last.Count > c.longest.Count {
			c.longest = c.last
		}
		rejects = append(rejects, ledger.Reject{
			Load: s.load.ID, Target: s.load.Target, Source: c.Source, Line: line, Number: m.Read, Position: m.Position,
			Envelope: s.engine.Plan.Keep(&m.Envelope).Encode(), Fault: *fault, Raw: b.In.Raw(i), RejectedAt: now,
		})
	}
	counts[s.Document] = sum
	if len(rejects) > 0 && s.load.ID == 0 && !c.Trial {
		c.learn = c.registerAll
		return errAgain
	} else if len(rejects) > 0 {
		if err := c.ledger.AddRejects(c.ctx, tx, rejects); err != nil {
			return err
		}
		if err := s.exceptions.Add(c.ctx, tx, b, 0, len(b.Outcomes)); err != nil {
			return err
		}
	}
	return s.publisher.Add(c.ctx, tx, b, 0, len(b.Outcomes))
}
