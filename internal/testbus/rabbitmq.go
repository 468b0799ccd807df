package testbus

import (
	"crypto/rand"
	"fmt"
	"net/url"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/rowdock/rowdock/internal/testbed"
	"github.com/rowdock/rowdock/internal/testdb"
	"github.com/rowdock/rowdock/internal/testproxy"
)

// RabbitMQ is a durable queue.
type RabbitMQ struct {
	URL, Queue string
	Channel    *amqp.Channel
	More       string // for Source

	t       testdb.T
	conn    *amqp.Connection
	cable   *testproxy.Proxy
	plugged string // the URL through the cable
}

// NewRabbitMQ declares a "classic" or "quorum" queue on a server, which may still be starting.
func NewRabbitMQ(t testdb.T, server, kind string) *RabbitMQ {
	u := testbed.The(url.Parse(server))(t)
	b := &RabbitMQ{t: t, URL: server, Queue: "orders-" + rand.Text()[:8], cable: testproxy.Cable(t, u.Host)}
	u.Host = b.cable.Address
	b.plugged = u.String()
	b.Connect()
	testbed.The(b.Channel.QueueDeclare(b.Queue, true, false, false, false, amqp.Table{"x-queue-type": kind}))(t)
	t.Cleanup(func() {
		b.Connect()
		defer b.conn.Close()
		testbed.The(b.Channel.QueueDelete(b.Queue, false, false, false))(t)
	})
	return b
}

// Connect opens a new Channel, as soon as the server answers.
func (b *RabbitMQ) Connect() {
	if b.conn != nil {
		b.conn.Close()
	}
	testbed.AwaitFor(b.t, 4*testbed.Patience, "RabbitMQ", func() bool { // its start takes many seconds of processor time
		conn, err := amqp.Dial(b.URL)
		if err == nil {
			b.conn = conn
		}
		return err == nil
	})
	b.Channel = testbed.The(b.conn.Channel())(b.t)
	testbed.Must(b.t, b.Channel.Confirm(false))
}

func (b *RabbitMQ) Cable() *testproxy.Proxy { return b.cable }

func (b *RabbitMQ) Source() string {
	return fmt.Sprintf("rabbitmq: {url: %q, queue: %s%s}", b.plugged, b.Queue, b.More)
}

func (b *RabbitMQ) Send(letters ...Letter) {
	var sent []*amqp.DeferredConfirmation
	for _, l := range letters {
		m := amqp.Publishing{Body: []byte(l.Body), MessageId: l.ID, ContentType: l.ContentType, ReplyTo: l.ReplyTo, DeliveryMode: amqp.Persistent, Headers: amqp.Table{}}
		switch l.ID {
		case "":
			m.MessageId = rand.Text()
		case "-":
			m.MessageId = ""
		}
		l.ContentType = ""
		l.eachHeader(func(name, value string) { m.Headers[name] = value })
		sent = append(sent, testbed.The(b.Channel.PublishWithDeferredConfirm("", b.Queue, false, false, m))(b.t))
	}
	for _, one := range sent {
		if !one.Wait() {
			b.t.Fatalf("RabbitMQ refused a message")
		}
	}
}

// Holds cannot see what a consumer has, so it is false while there is one.
func (b *RabbitMQ) Holds(n int) bool {
	state := testbed.The(b.Channel.QueueDeclarePassive(b.Queue, true, false, false, false, nil))(b.t)
	return state.Consumers == 0 && state.Messages == n
}
