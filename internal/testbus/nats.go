package testbus

import (
	"fmt"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rowdock/rowdock/internal/testbed"
	"github.com/rowdock/rowdock/internal/testdb"
	"github.com/rowdock/rowdock/internal/testproxy"
)

// NATS is the stream ORDERS, on a server in this process.
type NATS struct {
	Folder    string // where the server keeps its streams
	Server    *natsd.Server
	Conn      *nats.Conn
	JetStream jetstream.JetStream
	Config    jetstream.StreamConfig
	Subject   string // for Send
	More      string // for Source

	t     testdb.T
	cable *testproxy.Proxy
}

// StartNATS runs a server with JetStream on a free port, until the test ends.
func StartNATS(t testdb.T, options natsd.Options) *natsd.Server {
	options.Host, options.Port, options.JetStream, options.NoSigs, options.NoLog = "127.0.0.1", -1, true, true, true
	s := testbed.The(natsd.NewServer(&options))(t)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	testbed.Await(t, "NATS", func() bool { return s.ReadyForConnections(time.Second) })
	return s
}

// NewNATS starts a server, and makes the stream.
func NewNATS(t testdb.T, folder string, retention jetstream.RetentionPolicy) *NATS {
	b := &NATS{
		t: t, cable: testproxy.Cable(t, ""), Folder: folder, Subject: "orders.new",
		Config: jetstream.StreamConfig{Name: "ORDERS", Subjects: []string{"orders.>"}, Retention: retention},
	}
	b.Launch()
	testbed.The(b.JetStream.CreateStream(background, b.Config))(t)
	if retention == jetstream.InterestPolicy { // which keeps nothing that no consumer wants
		testbed.The(b.JetStream.CreateConsumer(background, "ORDERS", jetstream.ConsumerConfig{Durable: "given", AckWait: time.Second}))(t)
		b.More = ", consumer: given"
	}
	return b
}

// Stop shuts the server down.
func (b *NATS) Stop() {
	b.cable.Pull(true)
	b.Server.Shutdown()
	b.Server.WaitForShutdown()
}

// Launch starts a server on what the Folder holds.
func (b *NATS) Launch() {
	b.Server = StartNATS(b.t, natsd.Options{StoreDir: b.Folder})
	b.Conn = testbed.The(nats.Connect(b.Server.ClientURL(), nats.NoReconnect(), nats.Timeout(testbed.Patience)))(b.t)
	b.t.Cleanup(b.Conn.Close)
	b.JetStream = testbed.The(jetstream.New(b.Conn, jetstream.WithDefaultTimeout(testbed.Patience)))(b.t)
	b.cable.LeadTo(b.Server.Addr().String())
	b.cable.Pull(false)
}

// Stream returns the stream as it is now.
func (b *NATS) Stream() jetstream.Stream {
	return testbed.The(b.JetStream.Stream(background, "ORDERS"))(b.t)
}

// Recreate puts a new stream in the place of the old.
func (b *NATS) Recreate() {
	testbed.Must(b.t, b.JetStream.DeleteStream(background, "ORDERS"))
	testbed.The(b.JetStream.CreateStream(background, b.Config))(b.t)
}

// Purge removes all messages.
func (b *NATS) Purge() { testbed.Must(b.t, b.Stream().Purge(background)) }

func (b *NATS) Cable() *testproxy.Proxy { return b.cable }

func (b *NATS) Source() string {
	return fmt.Sprintf("nats: {url: 'nats://%s', stream: ORDERS%s}", b.cable.Address, b.More)
}

func (b *NATS) Send(letters ...Letter) {
	var sent []jetstream.PubAckFuture
	for _, l := range letters {
		m := &nats.Msg{Subject: b.Subject, Data: []byte(l.Body), Header: nats.Header{}}
		if l.eachHeader(m.Header.Set); l.ReplyTo != "" {
			m.Header.Set("Reply-To", l.ReplyTo)
		}
		sent = append(sent, testbed.The(b.JetStream.PublishMsgAsync(m, jetstream.WithStallWait(testbed.Patience)))(b.t))
	}
	for _, one := range sent {
		select {
		case <-one.Ok():
		case err := <-one.Err():
			testbed.Must(b.t, err)
		}
	}
}

// Holds knows the consumer of a source named s.
func (b *NATS) Holds(n int) bool {
	if b.Config.Retention != jetstream.LimitsPolicy {
		return b.Stream().CachedInfo().State.Msgs == uint64(n)
	}
	consumer, err := b.JetStream.Consumer(background, "ORDERS", "rowdock-s")
	return err != nil || consumer.CachedInfo().NumAckPending+int(consumer.CachedInfo().NumPending) == n // read in order, it is told nothing
}
