package rabbitmq

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/zeebo/xxh3"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/source/broker"
)

type consumer struct {
	*link
	source  *config.Source
	log     *slog.Logger
	closed  chan *amqp.Error
	clogged chan struct{} // gets a value when messages that are left fill half of the prefetch

	left    int
	replier *link
}

type receipt struct {
	tag                    uint64
	replyTo, correlationID string
}

// Open connects. It takes no message yet.
func (q Queue) Open(_ context.Context, books *broker.Books) (broker.Session, error) {
	l, err := connect(q.RabbitMQ)
	if err != nil {
		return nil, err
	}
	c := &consumer{link: l, source: q.Source, log: books.Log, clogged: make(chan struct{}, 1), closed: l.channel.NotifyClose(make(chan *amqp.Error, 1))}
	if _, err = l.ready(); err == nil {
		err = l.broken(l.channel.Qos(l.Prefetch, 0, false))
	}
	if err != nil {
		l.close()
	}
	return c, err
}

// Receive replaces its consumer whenever that is clogged. A prefetch is counted
// for each consumer, and a cancelled one's messages stay with the channel, so
// those that are left neither stall the queue nor come round again.
func (c *consumer) Receive(ctx context.Context, in *broker.Inbox) error {
	for n := 0; ; n++ {
		tag := "rowdock-" + strconv.Itoa(n)
		deliveries, err := c.channel.Consume(c.Queue, tag, false, false, false, false, nil)
		if err == nil {
			err = c.consume(ctx, in, tag, deliveries)
		}
		if err != nil {
			return c.broken(err)
		}
	}
}

func (c *consumer) consume(ctx context.Context, in *broker.Inbox, tag string, deliveries <-chan amqp.Delivery) error {
	for clogged := c.clogged; in.Room(ctx) == nil; {
		select {
		case m, open := <-deliveries:
			if open && m.Headers["x-stream-offset"] != nil {
				return broker.Stopf("it is a stream, where a consumer misses what comes while it is away; read a classic or quorum queue")
			} else if open {
				in.Add(c.read(&m))
			} else if clogged == nil {
				return nil
			} else {
				return c.cause(errors.New("the server ended the subscription, as it does when a queue is deleted"))
			}
		case <-clogged:
			clogged = nil
			if err := c.channel.Cancel(tag, false); err != nil {
				return err
			}
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// cause returns why the channel was closed, if that is known, or else err.
func (c *consumer) cause(err error) error {
	select {
	case reason := <-c.closed:
		if reason != nil {
			return reason
		}
	default:
	}
	return err
}

var noID = &record.Fault{
	Code: message.NoID, Cause: "the message has no message_id",
	Message: "the message has no message_id, so a repeat could not be told from it; " +
		"have its publisher set one, name a field that identifies it with id_field, or choose delivery: at-least-once",
}

func (c *consumer) read(m *amqp.Delivery) *broker.Delivery {
	d := &broker.Delivery{Receipt: receipt{m.DeliveryTag, m.ReplyTo, m.CorrelationId}, ContentType: m.ContentType}
	d.Body, d.Subject, d.Time, d.Position = m.Body, m.RoutingKey, m.Timestamp, c.Queue
	if m.MessageId != "" {
		d.ID, d.Key, d.Position = m.MessageId, []byte(m.MessageId), c.Queue+" "+m.MessageId
		d.Fingerprint = int64(xxh3.Hash(m.Body) | 1)
	} else if c.source.IDField == "" && c.source.Delivery != config.AtLeastOnce {
		d.Fault = noID
	}
	for name, value := range m.Headers {
		d.AddHeader(name, spell(value))
	}
	for _, property := range [...][2]string{{"Type", m.Type}, {"App-Id", m.AppId}, {"User-Id", m.UserId}, {"Correlation-Id", m.CorrelationId}} {
		if name, value := property[0], property[1]; value != "" && d.Header.Get(name) == "" {
			d.AddHeader(name, value)
		}
	}
	return d
}

func spell(header any) string {
	switch v := header.(type) {
	case nil:
		return ""
	case []byte:
		return string(v)
	case time.Time:
		return v.UTC().Format(time.RFC3339)
	case amqp.Decimal:
		return fmt.Sprintf("%de-%d", v.Value, v.Scale)
	case amqp.Table, []any:
		text, _ := json.Marshal(v) // only a NaN has no spelling
		return string(text)
	}
	return fmt.Sprint(header)
}

func (c *consumer) Confirm(done []*broker.Delivery) (err error) {
	c.reply(done)
	if c.left == 0 && !slices.ContainsFunc(done, (*broker.Delivery).Left) { // one acknowledgement covers all before it
		return c.broken(c.channel.Ack(done[len(done)-1].Receipt.(receipt).tag, true))
	}
	for _, d := range done {
		if !d.Left() {
			err = cmp.Or(err, c.channel.Ack(d.Receipt.(receipt).tag, false))
		} else if c.left++; c.left%max(1, c.Prefetch/2) == 0 {
			select {
			case c.clogged <- struct{}{}:
			default:
			}
		}
	}
	return c.broken(err)
}

// reply has a connection of its own, since a server that refuses or blocks a publisher does so to its acknowledgements too.
func (c *consumer) reply(done []*broker.Delivery) {
	for _, d := range done {
		r := d.Receipt.(receipt)
		if !c.source.Reply || r.replyTo == "" {
			continue
		}
		var err error
		if c.replier == nil {
			c.replier, err = connect(c.RabbitMQ)
		}
		if err == nil {
			stuck := time.AfterFunc(5*time.Second, c.replier.close)
			err = c.replier.channel.Publish("", r.replyTo, false, false, amqp.Publishing{
				ContentType: "application/json", CorrelationId: cmp.Or(r.correlationID, string(d.Key)), Body: d.Answer(),
			})
			if stuck.Stop(); err != nil {
				c.replier.close()
			}
		}
		if err != nil {
			c.replier = nil
			c.log.Warn("replies cannot be sent", "error", err)
			return
		}
	}
}

func (c *consumer) Tend(context.Context, []*broker.Delivery) (int64, error) {
	if c.channel.IsClosed() {
		return 0, c.broken(c.cause(amqp.ErrClosed))
	}
	return c.ready()
}

func (c *consumer) Close([]*broker.Delivery) {
	if c.close(); c.replier != nil {
		c.replier.close()
	}
}
