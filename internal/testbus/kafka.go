package testbus

import (
	"crypto/rand"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rowdock/rowdock/internal/testbed"
	"github.com/rowdock/rowdock/internal/testdb"
	"github.com/rowdock/rowdock/internal/testproxy"
)

// Kafka is a topic, and a group of the same name.
type Kafka struct {
	Brokers, Topic string
	Client         *kgo.Client
	Admin          *kadm.Client

	t          testdb.T
	partitions int32
	folder     string
	fake       *kfake.Cluster
	cable      *testproxy.Proxy
}

// NewKafka makes a topic on some brokers. Without any, it starts a kfake in this process, which
// keeps its data in a folder. Only that has a Cable and can be stopped.
func NewKafka(t testdb.T, brokers, folder string, partitions int32) *Kafka {
	b := &Kafka{t: t, Brokers: brokers, Topic: "orders-" + rand.Text()[:8], partitions: partitions, folder: folder}
	if brokers == "" {
		b.cable = testproxy.Cable(t, "")
		b.Brokers = b.cable.Address
		b.Launch()
		t.Cleanup(b.Stop)
	}
	b.create()
	return b
}

// advertised is a listener that gives out another address than its own.
type advertised struct {
	net.Listener
	address net.Addr
}

func (a advertised) Addr() net.Addr { return a.address }

// Launch starts kfake on the data that it had.
func (b *Kafka) Launch() {
	listener := testbed.The(net.Listen("tcp", "127.0.0.1:0"))(b.t)
	front := advertised{listener, testbed.The(net.ResolveTCPAddr("tcp", b.cable.Address))(b.t)}
	b.fake = testbed.The(kfake.NewCluster(kfake.NumBrokers(1), kfake.DataDir(b.folder), kfake.GroupMinSessionTimeout(100*time.Millisecond),
		kfake.ListenFn(func(string, string) (net.Listener, error) { return front, nil })))(b.t)
	b.cable.LeadTo(listener.Addr().String())
	b.cable.Pull(false)
}

// Stop shuts kfake down.
func (b *Kafka) Stop() {
	b.cable.Pull(true)
	b.fake.Close()
}

// Dial returns a client that produces to the topic.
func (b *Kafka) Dial(options ...kgo.Opt) *kgo.Client {
	client := testbed.The(kgo.NewClient(append(options, kgo.SeedBrokers(strings.Split(b.Brokers, ",")...), kgo.DefaultProduceTopic(b.Topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0), kgo.MetadataMinAge(100*time.Millisecond),
		kgo.RecordDeliveryTimeout(testbed.Patience))...))(b.t)
	b.t.Cleanup(client.Close)
	return client
}

// create makes the topic, with a client that remembers no earlier one.
func (b *Kafka) create() {
	b.Client = b.Dial()
	b.Admin = kadm.NewClient(b.Client)
	testbed.The(b.Admin.CreateTopic(background, b.partitions, -1, nil, b.Topic))(b.t)
}

// Recreate puts a new topic in the place of the old.
func (b *Kafka) Recreate() {
	testbed.The(b.Admin.DeleteTopic(background, b.Topic))(b.t)
	b.create()
}

// Purge removes all messages.
func (b *Kafka) Purge() {
	ends := testbed.The(b.Admin.ListEndOffsets(background, b.Topic))(b.t)
	testbed.Must(b.t, testbed.The(b.Admin.DeleteRecords(background, ends.Offsets()))(b.t).Error())
}

func (b *Kafka) Cable() *testproxy.Proxy { return b.cable }

func (b *Kafka) Source() string {
	return fmt.Sprintf("kafka: {brokers: %q, topic: %s, group: %[2]s}", b.Brokers, b.Topic)
}

func (b *Kafka) Send(letters ...Letter) {
	var records []*kgo.Record
	for _, l := range letters {
		r := &kgo.Record{Value: []byte(l.Body), Partition: l.Partition % b.partitions}
		if l.Key != "" {
			r.Key = []byte(l.Key)
		}
		if l.Tombstone {
			r.Value = nil
		}
		l.eachHeader(func(name, value string) {
			r.Headers = append(r.Headers, kgo.RecordHeader{Key: name, Value: []byte(value)})
		})
		records = append(records, r)
	}
	testbed.Must(b.t, b.Client.ProduceSync(background, records...).FirstErr())
}

// Holds is true of 0 alone, since a topic waits for no confirmation.
func (b *Kafka) Holds(n int) bool { return n == 0 }

// Exorcise empties the group if it has more members than are alive, so that these join again, and reports
// whether it did. Unlike Kafka, kfake starts no session timer for a member that died while it waited to join.
func (b *Kafka) Exorcise(alive int) bool {
	groups, err := b.Admin.DescribeGroups(background, b.Topic)
	if err != nil || len(groups[b.Topic].Members) <= alive {
		return false
	}
	leave := kmsg.LeaveGroupRequest{Group: b.Topic}
	for _, m := range groups[b.Topic].Members {
		leave.Members = append(leave.Members, kmsg.LeaveGroupRequestMember{MemberID: m.MemberID})
	}
	_, err = leave.RequestWith(background, b.Client)
	return err == nil
}
