package kafka

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rowdock/rowdock/internal/source/broker"
)

// member is one instance in the group.
type member struct {
	*cluster
	books  *broker.Books
	made   chan struct{} // closed once cluster is set, which the group's callbacks do not wait for
	cancel context.CancelFunc

	mu    sync.Mutex
	owned map[string]*partition // by the part's name
}

// partition is one assignment. A later one of the same partition is another, with another claim.
type partition struct {
	*broker.Part
	topic   string
	number  int32
	topicID string
	next    int64 // the offset after the last that was received
}

// Open joins the group.
func (t Topics) Open(ctx context.Context, books *broker.Books) (_ broker.Session, err error) {
	if _, err := t.Spans(ctx); err != nil { // the client would wait for brokers and topics in silence
		return nil, err
	}
	m := &member{books: books, made: make(chan struct{}), owned: map[string]*partition{}}
	defer close(m.made)
	life, cancel := context.WithCancel(context.Background())
	m.cancel = cancel
	m.cluster, err = connect(t.Kafka, kgo.WithContext(life),
		kgo.ConsumerGroup(t.group()), kgo.ConsumeTopics(t.Kafka.Topics...),
		kgo.SessionTimeout(books.Takeover), kgo.RebalanceTimeout(3*books.Takeover), kgo.HeartbeatInterval(min(books.Takeover/4, time.Second)),
		kgo.AdjustFetchOffsetsFn(m.assigned), kgo.OnPartitionsRevoked(m.revoked), kgo.BlockRebalanceOnPoll(),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), // the position must pass them, or their expiry would look like a loss
		kgo.AutoCommitMarks(),    // only for the tools that show a group's lag
		kgo.FetchMaxBytes(8<<20), kgo.FetchMaxWait(500*time.Millisecond))
	if err != nil {
		cancel()
	}
	return m, err
}

// assigned replaces the group's offsets by the ledger's.
func (m *member) assigned(ctx context.Context, offsets map[string]map[int32]kgo.Offset) (_ map[string]map[int32]kgo.Offset, err error) {
	<-m.made
	defer func() {
		if err != nil && ctx.Err() == nil {
			m.books.End(err)
		}
	}()
	var claimed []*partition
	for topic, partitions := range offsets {
		for number := range partitions {
			m.revoked(ctx, nil, map[string][]int32{topic: {number}})
			part, err := m.books.Claim(ctx, partName(topic, number))
			if err != nil {
				return nil, err
			}
			claimed = append(claimed, &partition{Part: part, topic: topic, number: number})
		}
	}
	spans, err := m.spans(ctx)
	if err != nil {
		return nil, err
	}
	for _, p := range claimed {
		span, err := spanNamed(spans, p.Bookmark.Part)
		if err == nil {
			err = m.books.Fit(ctx, p.Part, span)
		}
		if err != nil {
			return nil, err
		}
		p.topicID, p.next = span.Identity, p.Position
		// With the leader's epoch, the client learns whether the log was cut and written anew.
		offsets[p.topic][p.number] = kgo.NewOffset().At(p.Position).WithEpoch(int32(p.Proof()))
		m.mu.Lock()
		m.owned[span.Part] = p
		m.mu.Unlock()
	}
	return offsets, nil
}

// revoked is called for lost partitions too.
func (m *member) revoked(_ context.Context, _ *kgo.Client, gone map[string][]int32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for topic, numbers := range gone {
		for _, number := range numbers {
			name := partName(topic, number)
			if p := m.owned[name]; p != nil {
				p.Revoke()
				delete(m.owned, name)
			}
		}
	}
}

func (m *member) Receive(ctx context.Context, in *broker.Inbox) (err error) {
	for err == nil {
		if err = in.Room(ctx); err == nil {
			err = m.take(m.client.PollFetches(ctx), in)
			m.client.AllowRebalance() // only now, so that each record has the claim under which it was fetched
		}
	}
	return err
}

func (m *member) take(fetches kgo.Fetches, in *broker.Inbox) error {
	for _, fetch := range fetches {
		for _, topic := range fetch.Topics {
			for i := range topic.Partitions {
				taken, err := m.read(&topic, &topic.Partitions[i])
				if in.Add(taken...); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (m *member) read(topic *kgo.FetchTopic, fetched *kgo.FetchPartition) ([]*broker.Delivery, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	name := partName(topic.Topic, fetched.Partition)
	p := m.owned[name]
	switch loss, lost := errors.AsType[*kgo.ErrDataLoss](fetched.Err); {
	case lost:
		return nil, broker.Stopf("%s has been rewound to %d after it was read up to %d, so those offsets may now hold other messages. "+
			"To read them, run: rowdock position set %s %[2]d --part %[1]s", name, loss.ResetTo, loss.ConsumedTo, m.books.Source)
	case errors.Is(fetched.Err, kerr.OffsetOutOfRange), errors.Is(fetched.Err, kerr.UnknownTopicID):
		return nil, broker.ErrReopen
	case fetched.Err != nil:
		return nil, m.broken(fetched.Err)
	case len(fetched.Records) == 0:
		return nil, nil
	case p == nil, topic.TopicID != [16]byte{} && kadm.TopicID(topic.TopicID).String() != p.topicID:
		return nil, broker.ErrReopen
	case fetched.Records[0].Offset < p.next, fetched.Records[0].Offset > p.next && fetched.LogStartOffset > p.next: // the client has moved by itself
		return nil, broker.ErrReopen
	}

	deliveries, taken := make([]broker.Delivery, len(fetched.Records)), make([]*broker.Delivery, len(fetched.Records))
	for i, r := range fetched.Records {
		d := &deliveries[i]
		d.Body, d.Key, d.Subject, d.Time = r.Value, r.Key, r.Topic, r.Timestamp
		d.Position, d.Void, d.Tombstone = name+" "+strconv.FormatInt(r.Offset, 10), r.Attrs.IsControl(), r.Value == nil
		if d.Void {
			d.Body, d.Tombstone = nil, false
		}
		d.Part, d.Next, d.Proof, d.Receipt = p.Part, r.Offset+1, int64(r.LeaderEpoch), p
		for _, header := range r.Headers {
			d.AddHeader(header.Key, string(header.Value))
		}
		taken[i], p.next = d, d.Next
	}
	return taken, nil
}

func (m *member) Confirm(done []*broker.Delivery) error {
	for i, d := range done {
		if p := d.Receipt.(*partition); !p.Revoked() && (i+1 == len(done) || done[i+1].Part != d.Part) {
			m.client.MarkCommitRecords(&kgo.Record{Topic: p.topic, Partition: p.number, Offset: d.Next - 1, LeaderEpoch: int32(d.Proof)})
		}
	}
	return nil
}

func (m *member) Tend(ctx context.Context, _ []*broker.Delivery) (waiting int64, err error) {
	spans, err := m.spans(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, span := range spans {
		if p := m.owned[span.Part]; p != nil && p.topicID != span.Identity {
			return 0, broker.ErrReopen
		} else if p != nil {
			waiting += max(0, span.End-p.next)
		}
	}
	return waiting, err
}

func (m *member) Close([]*broker.Delivery) {
	defer m.cancel()
	defer time.AfterFunc(2*time.Second, m.cancel).Stop() // the brokers may be gone
	_ = m.client.CommitMarkedOffsets(m.client.Context()) // they are only for show
	m.client.CloseAllowingRebalance()
}
