// Package kafka reads topics as a consumer group, and publishes feeds to them.
// The group only deals out the partitions: their offsets are the ledger's.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/source/broker"
)

// Topics are a source's topics.
type Topics struct{ *config.Source }

// patience ends the client's own retries, which would hide an outage.
const patience = 10 * time.Second

type cluster struct {
	*config.Kafka
	client *kgo.Client
}

func connect(c *config.Kafka, more ...kgo.Opt) (*cluster, error) {
	options := append(more, kgo.SeedBrokers(c.Brokers...), kgo.ClientID("rowdock"), kgo.RetryTimeout(patience/2),
		kgo.MetadataMinAge(250*time.Millisecond), kgo.MetadataMaxAge(30*time.Second))
	if secure, err := c.TLSConfig(); err != nil {
		return nil, err
	} else if secure != nil {
		options = append(options, kgo.DialTLSConfig(secure))
	}
	switch salted := (scram.Auth{User: c.User, Pass: c.Password}); {
	case c.User == "":
	case c.SASL == config.SASLScram256:
		options = append(options, kgo.SASL(salted.AsSha256Mechanism()))
	case c.SASL == config.SASLScram512:
		options = append(options, kgo.SASL(salted.AsSha512Mechanism()))
	default:
		options = append(options, kgo.SASL(plain.Auth{User: c.User, Pass: c.Password}.AsMechanism()))
	}
	client, err := kgo.NewClient(options...)
	return &cluster{c, client}, err
}

func partName(topic string, partition int32) string {
	return topic + "/" + strconv.Itoa(int(partition))
}

// spans returns each partition's topic id and offsets.
func (c *cluster) spans(ctx context.Context) (spans []broker.Span, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	admin := kadm.NewClient(c.client)
	about, err := admin.Metadata(ctx, c.Topics...)
	if err != nil {
		return nil, fmt.Errorf("the Kafka brokers at %s cannot be reached: %w; check brokers, tls and the credentials", strings.Join(c.Brokers, ", "), err)
	}
	for _, topic := range about.Topics.Sorted() {
		if errors.Is(topic.Err, kerr.UnknownTopicOrPartition) {
			return nil, fmt.Errorf("there is no topic %s; create it, or check its name", topic.Topic)
		}
	}
	firsts, firstErr := admin.ListStartOffsets(ctx, c.Topics...)
	ends, endErr := admin.ListEndOffsets(ctx, c.Topics...)
	if err := cmp.Or(about.Topics.Error(), firstErr, endErr, firsts.Error(), ends.Error()); err != nil {
		return nil, c.broken(err)
	}
	for _, topic := range about.Topics.Sorted() {
		for _, p := range topic.Partitions.Sorted() {
			first, hasFirst := firsts.Lookup(topic.Topic, p.Partition)
			if end, hasEnd := ends.Lookup(topic.Topic, p.Partition); hasFirst && hasEnd {
				spans = append(spans, broker.Span{Part: partName(topic.Topic, p.Partition), Identity: topic.ID.String(), First: first.Offset, End: end.Offset})
			}
		}
	}
	return spans, nil
}

func spanNamed(spans []broker.Span, name string) (broker.Span, error) {
	if i := slices.IndexFunc(spans, func(s broker.Span) bool { return s.Part == name }); i >= 0 {
		return spans[i], nil
	}
	return broker.Span{}, fmt.Errorf("there is no partition %s", name)
}

func (c *cluster) broken(err error) error {
	return fmt.Errorf("reading the topic %s: %w", strings.Join(c.Topics, ", "), err)
}

func spansOf(ctx context.Context, settings *config.Kafka) ([]broker.Span, error) {
	c, err := connect(settings)
	if err != nil {
		return nil, err
	}
	defer c.client.Close()
	return c.spans(ctx)
}

// Spans returns the partitions' offsets.
func (t Topics) Spans(ctx context.Context) ([]broker.Span, error) { return spansOf(ctx, t.Kafka) }

// Check looks at the topics, without joining the group.
func (t Topics) Check(ctx context.Context) (string, error) {
	spans, err := t.Spans(ctx)
	return fmt.Sprintf("reads the topic %s in the group %s; partitions: %d", strings.Join(t.Kafka.Topics, ", "), t.group(), len(spans)), err
}

func (t Topics) group() string { return cmp.Or(t.Kafka.Group, "rowdock-"+t.Name) }
