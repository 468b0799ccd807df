package e2e

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rowdock/rowdock/internal/testbed"
	"github.com/rowdock/rowdock/internal/testbus"
	"github.com/rowdock/rowdock/internal/testdb"
)

type (
	bus    = testbus.Bus
	letter = testbus.Letter
)

func letters(lines string) (all []letter) {
	for line := range strings.Lines(lines) {
		all = append(all, letter{Body: strings.TrimSuffix(line, "\n")})
	}
	return all
}

var background = context.Background()

func the[T any](value T, err error) func(testdb.T) T { return testbed.The(value, err) }

func newNATS(t *testing.T, retention jetstream.RetentionPolicy) *testbus.NATS {
	return testbus.NewNATS(t, t.TempDir(), retention)
}

var realKafka = os.Getenv("ROWDOCK_TEST_KAFKA")

func newKafka(t *testing.T, partitions int32) *testbus.Kafka {
	return testbus.NewKafka(t, realKafka, t.TempDir(), partitions)
}

func newRabbit(t *testing.T, kind string) *testbus.RabbitMQ {
	return testbus.NewRabbitMQ(t, testdb.Named(t, "ROWDOCK_TEST_RABBITMQ"), kind)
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
	return fmt.Sprintf("sources:\n  s: {%s}\n", strings.Join(append(settings, b.Source(), "document: t", "takeover_after: "+takeover), ", "))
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
	await(s.rig.t, fmt.Sprint("the broker to hold ", left), func() bool { return b.Holds(left) })
}
