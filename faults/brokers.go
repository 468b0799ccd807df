package main

import (
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rowdock/rowdock/internal/testbus"
	"github.com/rowdock/rowdock/internal/testdb"
)

const takeoverAfter = time.Second

func (l lot) letters() (letters []testbus.Letter) {
	for _, r := range l {
		letters = append(letters, testbus.Letter{Body: r.json(), Partition: int32(r.n / requestSize)})
	}
	return letters
}

func (t *trial) brokerSource(bus testbus.Bus, restart func(down func())) source {
	return source{
		served: true, spell: record.json, bus: bus, restart: restart,
		// Waiting for a batch to fill gives every lot the same steps.
		settings: fmt.Sprintf("%s, document: %s, format: json, batch_timeout: 50ms, takeover_after: %s", bus.Source(), t.table, takeoverAfter),
		deliver:  func(l lot) { bus.Send(l.letters()...) },
	}
}

// jetStreamSource reads a stream in order, or as a queue.
func jetStreamSource(t *trial) source {
	retention := either(t, jetstream.LimitsPolicy, jetstream.WorkQueuePolicy)
	bus := testbus.NewNATS(t, t.path("nats"), retention)
	s := t.brokerSource(bus, func(down func()) { bus.Stop(); down(); bus.Launch() })
	s.drained = func() bool { return bus.Holds(0) }
	return s
}

func kafkaSource(t *trial) source {
	bus := testbus.NewKafka(t, "", t.path("kafka"), 2)
	s := t.brokerSource(bus, func(down func()) { bus.Stop(); down(); bus.Launch() })
	s.nudge = func() {
		if bus.Exorcise(t.awake()) {
			t.log.Print("the group had a dead member, and is emptied")
		}
	}
	return s
}

// rabbitSource needs no drained: what a queue takes back comes again ahead of the last lot.
func rabbitSource(t *trial) source {
	url := testdb.Named(t, "ROWDOCK_TEST_RABBITMQ")
	if t.crashes == "rabbitmq" {
		url = t.server.URL
	}
	bus := testbus.NewRabbitMQ(t, url, either(t, "classic", "quorum"))
	if t.crashes == "rabbitmq" { // which loses a quorum queue, confirmed messages and all, if it is killed just after declaring it
		t.sleep(3 * time.Second)
	}
	return t.brokerSource(bus, func(down func()) { t.crashServer(down); bus.Connect() })
}
