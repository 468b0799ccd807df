package nats

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/source/broker"
)

type outlet struct{ *link }

// OpenOutlet connects to the stream that holds a subject.
func OpenOutlet(ctx context.Context, c *config.NATS) (broker.Outlet, error) {
	l, err := connect(c)
	if err != nil {
		return nil, err
	}
	if _, err := l.js.StreamNameBySubject(ctx, c.Subjects[0]); err != nil {
		defer l.conn.Close()
		return nil, fmt.Errorf("no stream is found for the subject %s: %w; create one that holds it", c.Subjects[0], l.explain(err))
	}
	return outlet{l}, nil
}

// Publish waits for each change's acknowledgement: with several in flight, one could fail and those behind it be stored.
func (o outlet) Publish(ctx context.Context, changes []broker.Change) error {
	for _, change := range changes {
		m := &nats.Msg{Subject: o.Subjects[0], Data: change.Body, Header: nats.Header{"Content-Type": {"application/json"}}}
		if _, err := o.js.PublishMsg(ctx, m, jetstream.WithMsgID(change.ID)); err != nil {
			return fmt.Errorf("publishing %s to %s: %w", change.ID, m.Subject, o.explain(err))
		}
	}
	return nil
}

func (o outlet) Close() { o.conn.Close() }
