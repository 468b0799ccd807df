package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rowdock/rowdock/internal/testdb"
)

// jetStream is a limits stream in files, on a server in this process.
func jetStream(ctx context.Context, scratch string) (b backlog, err error) {
	dir, err := os.MkdirTemp(scratch, "nats")
	if err != nil {
		return b, err
	}
	server, err := natsd.NewServer(&natsd.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: dir, NoSigs: true, NoLog: true})
	if err != nil {
		return b, err
	}
	server.Start()
	server.ReadyForConnections(10 * time.Second)
	conn, err := nats.Connect(server.ClientURL(), nats.NoReconnect())
	if err != nil {
		return b, err
	}
	js, _ := jetstream.New(conn) // only an option can be wrong
	stream, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: "ORDERS", Subjects: []string{"orders"}})

	b.source = fmt.Sprintf("nats: {url: %q, stream: ORDERS}", server.ClientURL())
	b.close = func() { server.Shutdown(); _ = os.RemoveAll(dir) }
	b.send = func(bodies [][]byte) (err error) {
		last := len(bodies) - 1
		for _, body := range bodies[:last] {
			err = errors.Join(err, conn.Publish("orders", body))
		}
		_, stored := js.Publish(ctx, "orders", bodies[last])
		return errors.Join(err, stored)
	}
	b.drain = func(n int) error {
		consumer, err := stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{})
		if err != nil {
			return err
		}
		done := make(chan struct{})
		reading, err := consumer.Consume(func(jetstream.Msg) {
			if n--; n == 0 {
				close(done)
			}
		}, jetstream.PullMaxMessages(8192))
		if err == nil {
			<-done
			reading.Stop()
		}
		return err
	}
	return b, err
}

// kafka is a topic of one partition on kfake, in this process.
func kafka(ctx context.Context, _ string) (b backlog, err error) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "orders"))
	if err != nil {
		return b, err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic("orders"), kgo.ProducerLinger(0))
	b.source = fmt.Sprintf("kafka: {brokers: %q, topic: orders}", cluster.ListenAddrs()[0])
	b.close = func() { client.Close(); cluster.Close() }
	b.send = func(bodies [][]byte) error {
		records := make([]*kgo.Record, len(bodies))
		for i, body := range bodies {
			records[i] = &kgo.Record{Value: body}
		}
		return client.ProduceSync(ctx, records...).FirstErr()
	}
	return b, err
}

// rabbitMQ is a durable classic queue of persistent messages.
func rabbitMQ(context.Context, string) (b backlog, err error) {
	url, queue, sent := os.Getenv("ROWDOCK_TEST_RABBITMQ"), "bench-"+rand.Text(), 0
	if url == "" {
		return b, testdb.ErrNoServer
	}
	conn, err := amqp.Dial(url)
	for start := time.Now(); err != nil && time.Since(start) < time.Minute; time.Sleep(time.Second) { // it may still be starting
		conn, err = amqp.Dial(url)
	}
	if err != nil {
		return b, err
	}
	channel, err := conn.Channel()
	if err != nil {
		return b, err
	}
	const prefetch = 8000 // as Rowdock's
	_, err = channel.QueueDeclare(queue, true, false, false, false, nil)

	b.source = fmt.Sprintf("rabbitmq: {url: %q, queue: %s}", url, queue)
	b.close = func() {
		_, _ = channel.QueueDelete(queue, false, false, false)
		conn.Close()
	}
	b.send = func(bodies [][]byte) (err error) {
		var last *amqp.DeferredConfirmation
		for _, body := range bodies {
			sent++
			if last, err = channel.PublishWithDeferredConfirm("", queue, false, false, amqp.Publishing{Body: body, MessageId: strconv.Itoa(sent), DeliveryMode: amqp.Persistent}); err != nil {
				return err
			}
		}
		last.Wait()
		return nil
	}
	b.drain = func(n int) error {
		deliveries, err := channel.Consume(queue, "", false, false, false, false, nil)
		for i := 1; i <= n && err == nil; i++ {
			if m := <-deliveries; i%500 == 0 || i == n {
				err = m.Ack(true)
			}
		}
		return err
	}
	return b, errors.Join(err, channel.Confirm(false), channel.Qos(prefetch, 0, false))
}
