package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/mode"
	"github.com/rowdock/rowdock/internal/source/broker"
	"github.com/rowdock/rowdock/internal/store"
)

// commit finishes with the first n of the messages in hand. With an error, n is 0 unless that is a stop after them.
func (p *pump) commit(held []*broker.Delivery) (n int, err error) {
	// A partition that has gone to another instance is read again there.
	for n < len(held) && held[n].Part.Revoked() {
		n++
	}
	if n > 0 {
		return n, nil
	}

	ruling := p.board.Enter(p.source.name)
	if discards(ruling) {
		if end := slices.IndexFunc(held, func(d *broker.Delivery) bool { return d.Part.Revoked() }); end >= 0 {
			held = held[:max(1, end)]
		}
		return p.discard(held)
	} else if ruling.Mode != mode.Open {
		return 0, nil
	}
	defer p.board.Leave(p.source.name)

	p.messages = p.messages[:0]
	defer func() { clear(p.messages) }()
	for i, d := range held {
		if d.Halt != nil && i == 0 {
			return 0, d.Halt
		} else if most := p.settings.BatchSize; d.Halt != nil || i > 0 && d.Part.Revoked() || most > 0 && len(p.messages) == most {
			held = held[:i]
			break
		} else if !d.Void {
			p.messages = append(p.messages, &d.Message)
		}
	}
	if len(p.messages) > 0 {
		n, err = p.write(held)
	} else {
		n, err = p.pass(held)
	}
	p.count(held[:n])
	return n, err
}

// through returns the deliveries up to the one that follows n messages.
func through(held []*broker.Delivery, n int) []*broker.Delivery {
	for i, d := range held {
		if !d.Void {
			if n--; n < 0 {
				return held[:i]
			}
		}
	}
	return held
}

func (p *pump) write(held []*broker.Delivery) (int, error) {
	var committed func()
	n, err := write(p.writer, p.setup, p.messages, func(ctx context.Context, tx store.Tx, n int) error {
		l, err := p.Ledger(ctx)
		if err == nil {
			committed, err = broker.Advance(ctx, l, tx, through(held, n))
		}
		return err
	})
	if _, stop := errors.AsType[message.Stop](err); err != nil && !stop || n == 0 {
		return 0, err
	}
	committed()
	return len(through(held, n)), err
}

// pass moves the positions past deliveries, and writes nothing else.
func (p *pump) pass(held []*broker.Delivery) (int, error) {
	if held[0].Part == nil {
		return len(held), nil
	}
	var committed func()
	err := p.Amend(context.Background(), func(ctx context.Context, l *ledger.Ledger, tx store.Tx) (err error) {
		committed, err = broker.Advance(ctx, l, tx, held)
		return err
	})
	if err != nil {
		return 0, err
	}
	committed()
	p.source.mended()
	return len(held), nil
}

func (p *pump) discard(held []*broker.Delivery) (int, error) {
	n, err := p.pass(held)
	p.source.count(p.types[0].Name, func(c *Counts) {
		for _, d := range held[:n] {
			if !d.Void {
				c.Messages, c.Discarded = c.Messages+1, c.Discarded+1
			}
			d.Void, d.Result = true, message.Result{}
		}
	})
	return n, err
}

// count counts messages, whose records the writer has counted. A message that is left is stored nowhere, so now and then one is logged.
func (p *pump) count(done []*broker.Delivery) {
	var more Counts
	for _, d := range done {
		if d.Void && !d.Tombstone && d.Body == nil { // no message, only a position
			continue
		}
		if more.Messages++; d.Void || d.Fate == message.Repeated {
			more.Read, more.Skipped = more.Read+1, more.Skipped+1
		} else if d.Left() {
			if more.Failed++; time.Since(p.warned) > 10*time.Second && d.Rejects != nil {
				p.source.log.Warn("a bad message is left with the broker", "position", d.Position, "cause", d.Rejects[0].Message)
				p.warned = time.Now()
			}
		}
	}
	if more.Messages > 0 {
		p.source.count(p.types[0].Name, func(c *Counts) { c.add(more) })
		p.source.mended()
	}
}
