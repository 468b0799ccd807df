package nats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rowdock/rowdock/internal/source/broker"
)

// queue reads through a durable consumer that all instances share, and acknowledges each message by itself.
type queue struct {
	reader
	extended time.Time
}

// queued is the Identity in the bookmark of a limits stream that is read as a
// queue. Its Position is where that began, and its Detail the stream's identity then.
const queued = "read as a queue"

func openQueue(ctx context.Context, r reader) (_ broker.Session, err error) {
	name := "rowdock-" + strings.ReplaceAll(url.QueryEscape(r.books.Source), ".", "%2E")
	start := int64(0)
	if r.limits() {
		if start, err = r.leaveOrder(ctx, name); err != nil {
			return nil, err
		}
	}
	if r.Consumer != "" {
		r.consumer, err = r.named(ctx)
	} else {
		r.consumer, err = r.own(ctx, name, start)
	}
	return &queue{reader: r}, err
}

// leaveOrder notes that a stream is read as a queue, so that neither way of
// reading repeats what the other has written. It returns where the queue starts.
func (r *reader) leaveOrder(ctx context.Context, consumer string) (start int64, err error) {
	identity := spanOf(r.stream.CachedInfo()).Identity
	if at, err := r.books.Peek(ctx, r.Stream); err != nil || at.Identity == queued {
		if at.Detail != identity {
			at.Position = 0
		}
		return at.Position, err
	}
	p, err := r.books.Claim(ctx, r.Stream)
	if err != nil || p.Identity == queued {
		return 0, cmp.Or(err, broker.ErrReopen)
	}
	if p.Identity != "" {
		err = r.fit(ctx, p)
		if p.Revoke(); err != nil {
			return 0, err
		}
		if err := r.stream.DeleteConsumer(ctx, consumer); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return 0, r.broken(err)
		}
	}
	at := p.Bookmark
	at.Identity, at.Detail = queued, identity
	return at.Position, r.books.Move(ctx, p, at)
}

// own makes the source's consumer, or brings it up to date. Neither its
// attempts nor its unacknowledged messages are limited, so none is dropped and none stalls the others.
func (r *reader) own(ctx context.Context, name string, start int64) (jetstream.Consumer, error) {
	c := jetstream.ConsumerConfig{
		Durable: name, Description: "Rowdock's source " + r.books.Source, AckPolicy: jetstream.AckExplicitPolicy,
		MaxDeliver: -1, MaxAckPending: cmp.Or(r.stream.CachedInfo().Config.ConsumerLimits.MaxAckPending, -1),
	}
	if found, err := r.stream.Consumer(ctx, name); err == nil {
		c = found.CachedInfo().Config
	} else if !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return nil, r.broken(err)
	} else if start > 0 {
		c.DeliverPolicy, c.OptStartSeq = jetstream.DeliverByStartSequencePolicy, uint64(start)
	}
	c.AckWait = r.books.Takeover
	consumer, err := r.stream.CreateOrUpdateConsumer(ctx, withFilter(r.Subjects, c))
	if err != nil {
		return nil, fmt.Errorf("the consumer %s cannot be made on %s: %w; mend that, or name an existing one with consumer", name, r.Stream, err)
	}
	return consumer, nil
}

func (l *link) named(ctx context.Context) (jetstream.Consumer, error) {
	consumer, err := l.stream.Consumer(ctx, l.Consumer)
	if err != nil {
		return nil, fmt.Errorf("the consumer %s of %s cannot be read: %w; create it as a pull consumer, or check its name", l.Consumer, l.Stream, err)
	} else if c := consumer.CachedInfo().Config; c.AckPolicy != jetstream.AckExplicitPolicy || c.HeadersOnly {
		return nil, fmt.Errorf("the consumer %s of %s could lose messages; make it anew, with explicit acknowledgements and with bodies", l.Consumer, l.Stream)
	}
	return consumer, nil
}

func (q *queue) Receive(ctx context.Context, in *broker.Inbox) (err error) {
	for err == nil {
		_, err = q.pull(ctx, in, queuePull, func(all []received) error {
			taken := make([]*broker.Delivery, len(all))
			for i, m := range all {
				// The time tells it from a message that has its sequence in a later stream of that name.
				m.ID, m.Receipt = m.Position+" "+strconv.FormatInt(m.Time.UnixNano(), 10), m.ackSubject
				taken[i] = m.Delivery
			}
			in.Add(taken...)
			return nil
		})
	}
	return err
}

// answer sends one word of the acknowledgement protocol for each message that has one.
func (q *queue) answer(all []*broker.Delivery, word func(*broker.Delivery) string) error {
	for _, d := range all {
		if text := word(d); text != "" {
			if err := q.conn.Publish(d.Receipt.(string), []byte(text)); err != nil {
				return q.broken(err)
			}
		}
	}
	return nil
}

func (q *queue) Confirm(done []*broker.Delivery) error {
	q.reply(done)
	later := fmt.Sprintf(`-NAK {"delay":%d}`, q.RedeliverAfter)
	return q.answer(done, func(d *broker.Delivery) string {
		if d.Left() {
			return later
		}
		return "+ACK"
	})
}

func (q *queue) Tend(ctx context.Context, held []*broker.Delivery) (int64, error) {
	if due := time.Now().Add(-q.consumer.CachedInfo().Config.AckWait / 5); q.extended.Before(due) {
		q.extended = time.Now()
		err := q.answer(held, func(d *broker.Delivery) string {
			if d.ReceivedAt.Before(due) {
				return "+WPI"
			}
			return ""
		})
		if err != nil {
			return 0, err
		}
	}
	info, err := q.info(ctx)
	if err != nil {
		return 0, err
	}
	return int64(info.NumPending), nil
}

func (q *queue) Close(held []*broker.Delivery) {
	// After a moment, or our own last pull would get them. If this fails, their time runs out.
	_ = q.answer(held, func(*broker.Delivery) string { return fmt.Sprintf(`-NAK {"delay":%d}`, 100*time.Millisecond) })
	q.close()
}
