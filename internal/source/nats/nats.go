// Package nats reads JetStream streams, and publishes feeds to them.
//
// A limits stream is read in order, from a position in the ledger. Other
// streams delete what is acknowledged, and a source that leaves bad messages
// has no one position; those are read as a queue, and the ledger keeps ids.
package nats

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/source/broker"
)

// Stream is a source's stream.
type Stream struct{ *config.Source }

// link is a connection that never reconnects, since the server that answers then may have another stream.
type link struct {
	*config.NATS
	conn   *nats.Conn
	js     jetstream.JetStream
	stream jetstream.Stream
}

func connect(c *config.NATS) (l *link, err error) {
	options := []nats.Option{nats.Name("rowdock"), nats.NoReconnect(), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})}
	if c.User != "" {
		options = append(options, nats.UserInfo(c.User, c.Password))
	}
	if c.Token != "" {
		options = append(options, nats.Token(c.Token))
	}
	if c.Credentials != "" {
		options = append(options, nats.UserCredentials(c.Credentials))
	}
	if c.NKey != "" {
		key, err := nats.NkeyOptionFromSeed(c.NKey)
		if err != nil {
			return nil, fmt.Errorf("nkey: %w", err)
		}
		options = append(options, key)
	}
	if secure, err := c.TLSConfig(); err != nil {
		return nil, err
	} else if secure != nil {
		options = append(options, nats.Secure(secure))
	}

	var urls, hosts []string
	for _, u := range c.URLs {
		urls, hosts = append(urls, u.String()), append(hosts, u.Host)
	}
	l = &link{NATS: c}
	if l.conn, err = nats.Connect(strings.Join(urls, ","), options...); err != nil {
		return nil, fmt.Errorf("NATS at %s cannot be reached: %w; check its url and credentials", strings.Join(hosts, ", "), err)
	}
	if c.Domain != "" {
		l.js, err = jetstream.NewWithDomain(l.conn, c.Domain)
	} else {
		l.js, err = jetstream.New(l.conn)
	}
	if err != nil {
		l.conn.Close()
	}
	return l, err
}

// explain adds what the server said on the side, such as that a right is missing.
func (l *link) explain(err error) error {
	if last := l.conn.LastError(); err != nil && last != nil && !errors.Is(err, last) {
		return fmt.Errorf("%w (%w)", err, last)
	}
	return err
}

func (s Stream) connect(ctx context.Context) (*link, error) {
	l, err := connect(s.NATS)
	if err != nil {
		return nil, err
	}
	if l.stream, err = l.js.Stream(ctx, l.Stream); err == nil {
		return l, nil
	}
	defer l.conn.Close()
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, fmt.Errorf("there is no stream %s; create it, or check its name", l.Stream)
	}
	return nil, fmt.Errorf("the stream %s cannot be read: %w", l.Stream, l.explain(err))
}

func (l *link) limits() bool { return l.stream.CachedInfo().Config.Retention == jetstream.LimitsPolicy }

func (s Stream) ordered(l *link) bool { return l.limits() && !s.Leaves() && l.Consumer == "" }

func spanOf(info *jetstream.StreamInfo) broker.Span {
	return broker.Span{
		Part: info.Config.Name, Identity: info.Created.UTC().Format(time.RFC3339Nano),
		First: int64(max(1, info.State.FirstSeq)), End: int64(info.State.LastSeq) + 1,
	}
}

// Check looks at the stream, and at a consumer that is named.
func (s Stream) Check(ctx context.Context) (string, error) {
	l, err := s.connect(ctx)
	if err != nil {
		return "", err
	}
	defer l.conn.Close()
	way := "as a queue"
	if s.ordered(l) {
		way = "in order"
	} else if l.Consumer != "" {
		_, err = l.named(ctx)
	}
	return fmt.Sprintf("reads the stream %s %s; messages in it: %d", l.Stream, way, l.stream.CachedInfo().State.Msgs), err
}

// Spans returns the stream's sequence numbers.
func (s Stream) Spans(ctx context.Context) ([]broker.Span, error) {
	l, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer l.conn.Close()
	if !s.ordered(l) {
		return nil, broker.ErrNoPositions
	}
	return []broker.Span{spanOf(l.stream.CachedInfo())}, nil
}

// Open starts reading. For a stream that is read in order, it waits while another instance does.
func (s Stream) Open(ctx context.Context, books *broker.Books) (session broker.Session, err error) {
	l, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	r := reader{link: l, replies: s.Reply, books: books}
	if s.ordered(l) {
		session, err = openOrdered(ctx, r)
	} else {
		session, err = openQueue(ctx, r)
	}
	if err != nil {
		defer l.conn.Close()
	}
	return session, l.explain(err)
}
