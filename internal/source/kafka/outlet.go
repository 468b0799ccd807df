package kafka

import (
	"context"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/source/broker"
)

type outlet struct {
	*cluster
	closing sync.Once
}

// OpenOutlet connects to one partition of a topic.
func OpenOutlet(ctx context.Context, settings *config.Kafka) (broker.Outlet, error) {
	spans, err := spansOf(ctx, settings)
	if err == nil {
		_, err = spanNamed(spans, partName(settings.Topics[0], settings.Partition))
	}
	if err != nil {
		return nil, err
	}
	c, err := connect(settings, kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0), kgo.RecordDeliveryTimeout(patience))
	return &outlet{cluster: c}, err
}

// Publish relies on the client's idempotent writes, which keep a partition's order through retries.
func (o *outlet) Publish(ctx context.Context, changes []broker.Change) error {
	const most = 990_000                    // beside a record's frame, in the client's largest batch
	defer context.AfterFunc(ctx, o.Close)() // nothing else ends a write that is in doubt
	var records []*kgo.Record
	var tooLarge error
	for _, change := range changes {
		if len(change.Body) > most { // the client would refuse it, and send those behind it
			tooLarge = fmt.Errorf("the change %s is larger than a Kafka message may be; move past it with rowdock position set", change.ID)
			break
		}
		records = append(records, &kgo.Record{
			Topic: o.Topics[0], Partition: o.Partition, Key: []byte(change.ID), Value: change.Body,
			Headers: []kgo.RecordHeader{{Key: "Content-Type", Value: []byte("application/json")}},
		})
	}
	if err := o.client.ProduceSync(ctx, records...).FirstErr(); err != nil {
		return fmt.Errorf("publishing to %s: %w", o.Topics[0], err)
	}
	return tooLarge
}

func (o *outlet) Close() { o.closing.Do(o.client.Close) }
