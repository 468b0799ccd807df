package nats

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rowdock/rowdock/internal/source/broker"
)

// replyHeader names where a sender waits for the outcome. JetStream keeps no reply subject.
const replyHeader = "Reply-To"

// reader is what both ways of reading share.
type reader struct {
	*link
	books    *broker.Books
	consumer jetstream.Consumer
	replies  bool
}

// received is a message, and what the server says of it.
type received struct {
	*broker.Delivery
	ackSubject        string
	sequence, ordinal uint64 // in the stream, and among those that the consumer has sent
}

// The most messages in one request. A queue leaves more for other instances.
const orderedPull, queuePull = 16384, 4096

// pull makes one request for messages, and passes them on as they come. It reports whether it got all that it asked for.
func (r *reader) pull(ctx context.Context, in *broker.Inbox, count int, take func([]received) error) (full bool, err error) {
	if err := in.Room(ctx); err != nil {
		return false, err
	}
	limits := r.consumer.CachedInfo().Config
	size, wait := max(8<<20, 2*int(r.conn.MaxPayload())), time.Second
	count, size, wait = min(count, cmp.Or(limits.MaxRequestBatch, count)), min(size, cmp.Or(limits.MaxRequestMaxBytes, size)), min(wait, cmp.Or(limits.MaxRequestExpires, wait))
	batch, err := r.consumer.Fetch(count, jetstream.FetchMaxBytes(size), jetstream.FetchMaxWait(wait))
	for err == nil {
		messages := broker.Drain(ctx, batch.Messages())
		if messages == nil {
			err = cmp.Or(ctx.Err(), batch.Error())
			break
		}
		var all []received
		if all, err = r.read(messages); err == nil {
			if err := take(all); err != nil {
				return false, err
			}
		}
		count -= len(messages)
	}
	return count == 0, r.broken(err)
}

func (r *reader) broken(err error) error {
	if err != nil {
		err = fmt.Errorf("reading the stream %s: %w", r.Stream, r.explain(err))
	}
	return err
}

func (r *reader) read(messages []jetstream.Msg) ([]received, error) {
	deliveries, all := make([]broker.Delivery, len(messages)), make([]received, len(messages))
	position := make([]byte, 0, 64)
	for i, m := range messages {
		about, err := m.Metadata()
		if err != nil {
			return nil, err
		}
		d := &deliveries[i]
		d.Body, d.Subject, d.Time = m.Data(), m.Subject(), about.Timestamp
		position = strconv.AppendUint(append(append(position[:0], r.Stream...), ' '), about.Sequence.Stream, 10)
		d.Position = string(position)
		for name, values := range m.Headers() {
			for _, value := range values {
				d.AddHeader(name, value)
			}
		}
		d.Void = len(d.Body) == 0 && d.Header.Get(jetstream.MarkerReasonHeader) != "" // the server's note of a removal
		all[i] = received{d, m.Reply(), about.Sequence.Stream, about.Sequence.Consumer}
	}
	return all, nil
}

// info asks about the consumer. The handle's own Info may not be called beside a pull.
func (r *reader) info(ctx context.Context) (*jetstream.ConsumerInfo, error) {
	now, err := r.js.Consumer(ctx, r.Stream, r.consumer.CachedInfo().Name)
	if err != nil {
		return nil, r.broken(err)
	}
	return now.CachedInfo(), nil
}

func (r *reader) reply(done []*broker.Delivery) {
	if !r.replies {
		return
	}
	for _, d := range done {
		// A subject that starts with $ is the server's, on which a sender must not borrow our rights.
		if to := d.Header.Get(replyHeader); to != "" && to[0] != '$' {
			_ = r.conn.Publish(to, d.Answer()) // a sender without an answer must ask again anyway
		}
	}
}

func (r *reader) close() {
	_ = r.conn.FlushTimeout(time.Second) // what is lost is delivered again
	r.conn.Close()
}
