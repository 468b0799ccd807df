package nats

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rowdock/rowdock/internal/source/broker"
)

// ordered reads through a consumer of its own that takes no acknowledgements.
// The library's ordered consumer would mend itself across a gap or a new stream without a word.
type ordered struct {
	reader
	part     *broker.Part
	next     int64         // the sequence after the last that was received
	received atomic.Uint64 // how many
}

func openOrdered(ctx context.Context, r reader) (broker.Session, error) {
	o := &ordered{reader: r}
	err := r.books.Lead(ctx)
	if err == nil {
		o.part, err = r.books.Claim(ctx, r.Stream)
	}
	if err == nil {
		err = r.fit(ctx, o.part)
	}
	if err != nil {
		return nil, err
	}
	o.next = o.part.Position
	o.consumer, err = r.stream.CreateConsumer(ctx, withFilter(r.Subjects, jetstream.ConsumerConfig{
		Description: "Rowdock's source " + r.books.Source, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: uint64(o.next),
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: o.idleLimit(),
	}))
	return o, r.broken(err)
}

func (o *ordered) idleLimit() time.Duration {
	const usual = 5 * time.Minute
	return min(usual, cmp.Or(o.stream.CachedInfo().Config.ConsumerLimits.InactiveThreshold, usual))
}

// withFilter gives a single subject in the way that servers before 2.10 know too.
func withFilter(subjects []string, c jetstream.ConsumerConfig) jetstream.ConsumerConfig {
	if c.FilterSubject, c.FilterSubjects = "", subjects; len(subjects) == 1 {
		c.FilterSubject, c.FilterSubjects = subjects[0], nil
	}
	return c
}

// fit checks a position. A stream's creation time is its only identity, but some servers
// change that by mistake, and a crash can reuse sequences under it. So the
// time of the last message that was read decides, while the stream has that.
func (r *reader) fit(ctx context.Context, p *broker.Part) error {
	if p.Identity == queued {
		return broker.Stopf("%s has been read as a queue so far, so its position is not known; "+
			"name the next sequence with: rowdock position set %s SEQUENCE", r.Stream, r.books.Source)
	}
	info, err := r.stream.Info(ctx)
	if err != nil {
		return r.broken(err)
	}
	span := spanOf(info)
	if p.Proof() > 0 {
		switch last, err := r.stream.GetMsg(ctx, uint64(p.Position-1)); {
		case errors.Is(err, jetstream.ErrMsgNotFound):
		case err != nil:
			return r.broken(err)
		case last.Time.UnixNano() == p.Proof():
			p.Identity = span.Identity
		case p.Identity == span.Identity:
			return r.books.Misfit(r.Stream, "has been rewound: its message %d is not the one that was read", p.Position-1)
		}
	}
	return r.books.Fit(ctx, p, span)
}

func (o *ordered) Receive(ctx context.Context, in *broker.Inbox) error {
	for {
		before := o.stream.CachedInfo().State
		full, err := o.pull(ctx, in, orderedPull, func(all []received) error { return o.take(ctx, in, all) })
		if err == nil && !full {
			err = o.passOver(ctx, in, before)
		}
		if err != nil {
			return err
		}
	}
}

func (o *ordered) take(ctx context.Context, in *broker.Inbox, all []received) error {
	taken := make([]*broker.Delivery, 0, len(all))
	defer func() { in.Add(taken...) }()
	checked := false
	for _, m := range all {
		sequence := int64(m.sequence)
		if m.ordinal != o.received.Add(1) || sequence < o.next {
			return broker.ErrReopen
		}
		// Filters and single deletions leave gaps too. If the first is one of those, so are the later ones.
		if sequence > o.next && !checked {
			if err := o.stillThere(ctx); err != nil {
				return err
			}
			checked = true
		}
		o.next = sequence + 1
		m.Part, m.Next, m.Proof = o.part, o.next, m.Time.UnixNano()
		taken = append(taken, m.Delivery)
	}
	return nil
}

// stillThere checks that the stream's start has not passed the next sequence.
func (o *ordered) stillThere(ctx context.Context) error {
	info, err := o.stream.Info(ctx)
	if err == nil && spanOf(info).First > o.next {
		return broker.ErrReopen
	}
	return o.broken(err)
}

// passOver moves the position past the messages that the stream had before the last
// pull and that the filter left out. Otherwise their expiry would look like a loss.
func (o *ordered) passOver(ctx context.Context, in *broker.Inbox, before jetstream.StreamState) error {
	if err := o.stillThere(ctx); err != nil || int64(before.LastSeq) < o.next {
		return err
	}
	info, err := o.info(ctx)
	if err != nil {
		return err
	} else if info.Delivered.Consumer != o.received.Load() {
		return broker.ErrReopen
	} else if info.NumPending == 0 {
		o.next = int64(before.LastSeq) + 1
		in.Add(&broker.Delivery{Void: true, Part: o.part, Next: o.next, Proof: before.LastTime.UnixNano()})
	}
	return nil
}

func (o *ordered) Confirm(done []*broker.Delivery) error {
	o.reply(done)
	return nil
}

func (o *ordered) Tend(ctx context.Context, _ []*broker.Delivery) (int64, error) {
	info, err := o.info(ctx)
	if errors.Is(err, jetstream.ErrConsumerNotFound) { // as after a long pause
		return 0, broker.ErrReopen
	} else if err != nil {
		return 0, err
	}
	return int64(info.NumPending) + max(0, int64(info.Delivered.Consumer-o.received.Load())), nil
}

func (o *ordered) Close([]*broker.Delivery) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = o.stream.DeleteConsumer(ctx, o.consumer.CachedInfo().Name) // or else the server does, once it is idle
	o.close()
}
