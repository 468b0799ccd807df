package e2e

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A bus is one stream, topic or queue on a real broker, known to one test.
type bus interface {
	// source is what a source's configuration says of it.
	source() string
	send(letters ...letter)
	// holds reports whether exactly n messages are still to be confirmed.
	holds(n int) bool
	restart()
}

// A letter is a message. Each gets an id of its own, unless it names one; "-" is none.
type letter struct {
	body, id, key, contentType, replyTo string
	headers                             map[string]string
	partition                           int32
	tombstone                           bool
}

func letters(lines string) (all []letter) {
	for line := range strings.Lines(lines) {
		all = append(all, letter{body: strings.TrimSuffix(line, "\n")})
	}
	return all
}

func (l letter) eachHeader(do func(name, value string)) {
	for name, value := range l.headers {
		do(name, value)
	}
	if l.contentType != "" {
		do("content-type", l.contentType)
	}
}

var background = context.Background()

func the[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		must(t, err)
		return value
	}
}

type natsBus struct {
	t       *testing.T
	options natsd.Options
	server  *natsd.Server
	conn    *nats.Conn
	js      jetstream.JetStream
	config  jetstream.StreamConfig
	subject string
	more    string // for source
}

func startNATS(t *testing.T, options natsd.Options) *natsd.Server {
	options.Host, options.JetStream, options.NoSigs, options.NoLog = "127.0.0.1", true, true, true
	s := the(natsd.NewServer(&options))(t)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	await(t, "NATS", func() bool { return s.ReadyForConnections(time.Second) })
	return s
}

func newNATS(t *testing.T, retention jetstream.RetentionPolicy) *natsBus {
	b := &natsBus{
		t: t, options: natsd.Options{Port: -1, StoreDir: t.TempDir()}, subject: "orders.new",
		config: jetstream.StreamConfig{Name: "ORDERS", Subjects: []string{"orders.>"}, Retention: retention},
	}
	b.start()
	the(b.js.CreateStream(background, b.config))(t)
	if retention == jetstream.InterestPolicy { // which keeps nothing that no consumer wants
		the(b.js.CreateConsumer(background, "ORDERS", jetstream.ConsumerConfig{Durable: "given", AckWait: time.Second}))(t)
		b.more = ", consumer: given"
	}
	return b
}

func (b *natsBus) start() {
	b.server = startNATS(b.t, b.options)
	b.options.Port = b.server.Addr().(*net.TCPAddr).Port
	b.conn = the(nats.Connect(b.server.ClientURL(), nats.NoReconnect()))(b.t)
	b.js = the(jetstream.New(b.conn))(b.t)
	b.t.Cleanup(b.conn.Close)
}

func (b *natsBus) stream() jetstream.Stream { return the(b.js.Stream(background, "ORDERS"))(b.t) }

func (b *natsBus) source() string {
	return fmt.Sprintf("nats: {url: %q, stream: ORDERS%s}", b.server.ClientURL(), b.more)
}

func (b *natsBus) send(letters ...letter) {
	var sent []jetstream.PubAckFuture
	for _, l := range letters {
		m := &nats.Msg{Subject: b.subject, Data: []byte(l.body), Header: nats.Header{}}
		if l.eachHeader(m.Header.Set); l.replyTo != "" {
			m.Header.Set("Reply-To", l.replyTo)
		}
		sent = append(sent, the(b.js.PublishMsgAsync(m, jetstream.WithStallWait(patience)))(b.t))
	}
	for _, one := range sent {
		select {
		case <-one.Ok():
		case err := <-one.Err():
			must(b.t, err)
		}
	}
}

func (b *natsBus) holds(n int) bool {
	if b.config.Retention != jetstream.LimitsPolicy {
		return b.stream().CachedInfo().State.Msgs == uint64(n)
	}
	consumer, err := b.js.Consumer(background, "ORDERS", "rowdock-s")
	return err != nil || consumer.CachedInfo().NumAckPending+int(consumer.CachedInfo().NumPending) == n // read in order, it is told nothing
}

func (b *natsBus) restart() {
	b.server.Shutdown()
	b.server.WaitForShutdown()
	b.start()
}

// A kafkaBus is a topic on the brokers in $ROWDOCK_TEST_KAFKA, or else on kfake.
type kafkaBus struct {
	t              *testing.T
	options        []kfake.Opt
	fake           *kfake.Cluster
	brokers, topic string
	client         *kgo.Client
	admin          *kadm.Client
	partitions     int32
}

var realKafka = os.Getenv("ROWDOCK_TEST_KAFKA")

func newKafka(t *testing.T, partitions int32) *kafkaBus {
	b := &kafkaBus{t: t, brokers: realKafka, topic: "orders-" + rand.Text()[:8], partitions: partitions}
	if b.brokers == "" {
		b.options = []kfake.Opt{kfake.NumBrokers(1), kfake.DataDir(t.TempDir()), kfake.GroupMinSessionTimeout(100 * time.Millisecond)}
		b.fake = the(kfake.NewCluster(b.options...))(t)
		t.Cleanup(func() { b.fake.Close() })
		b.brokers = b.fake.ListenAddrs()[0]
	}
	b.connect()
	b.create()
	return b
}

func (b *kafkaBus) dial(options ...kgo.Opt) *kgo.Client {
	client := the(kgo.NewClient(append(options, kgo.SeedBrokers(strings.Split(b.brokers, ",")...), kgo.DefaultProduceTopic(b.topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))...))(b.t)
	b.t.Cleanup(client.Close)
	return client
}

func (b *kafkaBus) connect() {
	b.client = b.dial()
	b.admin = kadm.NewClient(b.client)
}

func (b *kafkaBus) create() {
	the(b.admin.CreateTopic(background, b.partitions, -1, nil, b.topic))(b.t)
}

func (b *kafkaBus) source() string {
	return fmt.Sprintf("kafka: {brokers: %q, topic: %s, group: %[2]s}", b.brokers, b.topic)
}

func (b *kafkaBus) send(letters ...letter) {
	var records []*kgo.Record
	for _, l := range letters {
		r := &kgo.Record{Value: []byte(l.body), Partition: l.partition % b.partitions}
		if l.key != "" {
			r.Key = []byte(l.key)
		}
		if l.tombstone {
			r.Value = nil
		}
		l.eachHeader(func(name, value string) {
			r.Headers = append(r.Headers, kgo.RecordHeader{Key: name, Value: []byte(value)})
		})
		records = append(records, r)
	}
	must(b.t, b.client.ProduceSync(background, records...).FirstErr())
}

func (b *kafkaBus) holds(n int) bool { return n == 0 } // a topic waits for no confirmation

func (b *kafkaBus) restart() {
	if b.fake != nil {
		address := the(net.ResolveTCPAddr("tcp", b.brokers))(b.t)
		b.fake.Close()
		b.fake = the(kfake.NewCluster(append(b.options, kfake.Ports(address.Port))...))(b.t)
		b.connect()
	}
}

// haunted reports whether the group has settled with more members than are alive. Unlike
// Kafka, kfake starts no session timer for a member that died while it waited to join.
func (b *kafkaBus) haunted(alive int) bool {
	group := the(b.admin.DescribeGroups(background, b.topic))(b.t)[b.topic]
	return group.State == "Stable" && len(group.Members) > alive
}

var restartRabbitMQ = flag.String("broker.restart-rabbitmq", "", "a `command` that restarts RabbitMQ in the fault test (default: only cut its connections); give -parallel 1")

type rabbitBus struct {
	t          *testing.T
	url, queue string
	channel    *amqp.Channel
	cable      *cable
	plugged    string // the URL through the cable
	more       string
}

func newRabbit(t *testing.T, kind string) *rabbitBus {
	b := &rabbitBus{t: t, url: os.Getenv("ROWDOCK_TEST_RABBITMQ"), queue: "orders-" + rand.Text()[:8], cable: &cable{open: map[net.Conn]bool{}}}
	if b.url == "" && os.Getenv("ROWDOCK_TEST_REQUIRE") == "1" {
		t.Fatal("set ROWDOCK_TEST_RABBITMQ, or use scripts/with-servers")
	} else if b.url == "" {
		t.Skip("set ROWDOCK_TEST_RABBITMQ, or use scripts/with-servers")
	}
	u := the(url.Parse(b.url))(t)
	target := u.Host
	u.Host = listen(t, func(client net.Conn) { b.cable.carry(client, target) })
	b.plugged = u.String()
	b.connect()
	the(b.channel.QueueDeclare(b.queue, true, false, false, false, amqp.Table{"x-queue-type": kind}))(t)
	t.Cleanup(func() {
		b.connect()
		the(b.channel.QueueDelete(b.queue, false, false, false))(t)
	})
	return b
}

func (b *rabbitBus) connect() {
	await(b.t, "RabbitMQ", func() bool {
		conn, err := amqp.Dial(b.url)
		if err == nil {
			b.t.Cleanup(func() { conn.Close() })
			b.channel = the(conn.Channel())(b.t)
		}
		return err == nil
	})
	must(b.t, b.channel.Confirm(false))
}

func (b *rabbitBus) source() string {
	return fmt.Sprintf("rabbitmq: {url: %q, queue: %s%s}", b.plugged, b.queue, b.more)
}

func (b *rabbitBus) send(letters ...letter) {
	var sent []*amqp.DeferredConfirmation
	for _, l := range letters {
		m := amqp.Publishing{Body: []byte(l.body), MessageId: l.id, ContentType: l.contentType, ReplyTo: l.replyTo, DeliveryMode: amqp.Persistent, Headers: amqp.Table{}}
		switch l.id {
		case "":
			m.MessageId = rand.Text()
		case "-":
			m.MessageId = ""
		}
		l.contentType = ""
		l.eachHeader(func(name, value string) { m.Headers[name] = value })
		sent = append(sent, the(b.channel.PublishWithDeferredConfirm("", b.queue, false, false, m))(b.t))
	}
	for _, one := range sent {
		if !one.Wait() {
			b.t.Fatal("RabbitMQ refused a message")
		}
	}
}

// holds cannot see what a consumer has, so rowdock must have stopped.
func (b *rabbitBus) holds(n int) bool {
	state := the(b.channel.QueueDeclarePassive(b.queue, true, false, false, false, nil))(b.t)
	return state.Consumers == 0 && state.Messages == n
}

func (b *rabbitBus) restart() {
	b.cable.pull(true)
	defer b.cable.pull(false)
	shell(b.t, *restartRabbitMQ)
	b.connect()
}

func shell(t *testing.T, command string) {
	if out, err := exec.Command("sh", "-c", command).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
}

var buses = map[string]func(*testing.T) bus{
	"nats-limits":      func(t *testing.T) bus { return newNATS(t, jetstream.LimitsPolicy) },
	"nats-workqueue":   func(t *testing.T) bus { return newNATS(t, jetstream.WorkQueuePolicy) },
	"nats-interest":    func(t *testing.T) bus { return newNATS(t, jetstream.InterestPolicy) },
	"kafka":            func(t *testing.T) bus { return newKafka(t, 3) },
	"rabbitmq-classic": func(t *testing.T) bus { return newRabbit(t, "classic") },
	"rabbitmq-quorum":  func(t *testing.T) bus { return newRabbit(t, "quorum") },
}

// The buses on which a test runs: one for each way of reading, or all.
var (
	usualBuses = []string{"nats-limits", "nats-workqueue", "kafka", "rabbitmq-quorum"}
	allBuses   = append([]string{"nats-interest", "rabbitmq-classic"}, usualBuses...)
)

// brokerRig has PostgreSQL if there is one, and a table t without a key.
func brokerRig(t *testing.T) *rig {
	kind := "sqlite"
	if os.Getenv("ROWDOCK_TEST_POSTGRES") != "" {
		kind = "postgres"
	}
	r := newRig(t, kind)
	r.exec("CREATE TABLE t (n integer CHECK (n >= 0), note varchar(100))")
	return r
}

func eachBus(t *testing.T, kinds []string, f func(t *testing.T, r *rig, b bus)) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			b := buses[kind](t)
			f(t, brokerRig(t), b)
		})
	}
}

// subscription is a configuration whose source s writes a bus's messages to the table t.
func subscription(b bus, settings ...string) string {
	takeover := "1s"
	if realKafka != "" {
		takeover = "6s" // the least that its brokers allow
	}
	return fmt.Sprintf("sources:\n  s: {%s}\n", strings.Join(append(settings, b.source(), "document: t", "takeover_after: "+takeover), ", "))
}

// awaitResult waits until a query gives some rows, and shows the log if it never does.
func (s *server) awaitResult(query string, want ...string) {
	s.rig.t.Helper()
	var err error
	for deadline := time.Now().Add(patience * 3 / 4); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if err = differ(query, s.rows(query), want); err == nil {
			return
		}
	}
	s.rig.t.Fatalf("%v\n%s", err, s.stderr.String())
}

func (s *server) awaitCounts(rows, rejects int) {
	s.rig.t.Helper()
	s.awaitResult("SELECT count(*), (SELECT count(*) FROM rowdock_rejects) FROM t", fmt.Sprint(rows, "|", rejects))
}

// awaitTrouble waits until the source s shows an error with a phrase.
func (s *server) awaitTrouble(phrase string) {
	s.rig.t.Helper()
	await(s.rig.t, "an error with "+phrase, func() bool { return strings.Contains(s.stat("sources.s.last_error.error"), phrase) })
}

// settles stops the server, and checks what the broker is left with.
func (s *server) settles(b bus, left int) {
	s.rig.t.Helper()
	s.stop()
	await(s.rig.t, fmt.Sprint("the broker to hold ", left), func() bool { return b.holds(left) })
}
