// Package rabbitmq reads classic and quorum queues. A delivery has no position,
// so only the id that its publisher gave it can tell a repeat.
package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/source/broker"
)

// Queue is a source's queue.
type Queue struct{ *config.Source }

// link is a connection. It never recovers, since an old delivery's tag would then confirm another.
type link struct {
	*config.RabbitMQ
	conn    *amqp.Connection
	channel *amqp.Channel
	aside   *amqp.Channel // for counting, since a channel takes one request at a time
}

func connect(c *config.RabbitMQ) (l *link, err error) {
	address, settings := *c.URL, amqp.Config{Properties: amqp.NewConnectionProperties(), Dial: amqp.DefaultDial(10 * time.Second)}
	settings.Properties.SetClientConnectionName("rowdock")
	if c.User != "" {
		address.User = url.UserPassword(c.User, c.Password)
	}
	if settings.TLSClientConfig, err = c.TLSConfig(); err != nil {
		return nil, err
	} else if settings.TLSClientConfig != nil {
		address.Scheme = "amqps"
	}
	if c.Cert != "" && address.User == nil {
		settings.SASL = []amqp.Authentication{&amqp.ExternalAuth{}}
	}
	l = &link{RabbitMQ: c}
	if l.conn, err = amqp.DialConfig(address.String(), settings); err != nil {
		return nil, fmt.Errorf("RabbitMQ at %s cannot be reached: %w; check its url and credentials", address.Host, err)
	}
	if l.channel, err = l.conn.Channel(); err == nil {
		l.aside, err = l.conn.Channel()
	}
	if err != nil {
		l.close()
	}
	return l, l.broken(err)
}

func (l *link) close() { _ = l.conn.CloseDeadline(time.Now().Add(2 * time.Second)) } // the server requeues either way

func (l *link) broken(err error) error {
	if refusal, ok := errors.AsType[*amqp.Error](err); ok && refusal.Code == amqp.NotFound {
		return fmt.Errorf("the queue %s is not there (%s); declare it, or check its name and the virtual host", l.Queue, refusal.Reason)
	} else if err != nil {
		return fmt.Errorf("reading the queue %s: %w", l.Queue, err)
	}
	return nil
}

// ready counts the messages that no consumer has.
func (l *link) ready() (int64, error) {
	state, err := l.aside.QueueDeclarePassive(l.Queue, false, false, false, false, nil)
	return int64(state.Messages), l.broken(err)
}

// Check looks at the queue.
func (q Queue) Check(context.Context) (string, error) {
	l, err := connect(q.RabbitMQ)
	if err != nil {
		return "", err
	}
	defer l.close()
	n, err := l.ready()
	return fmt.Sprintf("reads the queue %s; messages in it: %d", l.Queue, n), err
}

// Spans gives broker.ErrNoPositions.
func (Queue) Spans(context.Context) ([]broker.Span, error) { return nil, broker.ErrNoPositions }
