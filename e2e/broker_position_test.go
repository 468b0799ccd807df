package e2e

import (
	"os"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A logBus is a bus that is read by position.
type logBus interface {
	bus
	Recreate()
	Purge()
}

// eachLog runs f once five messages are written.
func eachLog(t *testing.T, f func(t *testing.T, s *server, b logBus)) {
	eachBus(t, []string{"nats-limits", "kafka"}, func(t *testing.T, r *rig, b bus) {
		s := r.serve(subscription(b))
		b.Send(letters(numbered(1, 5, `{"n":#}`))...)
		s.awaitCounts(5, 0)
		f(t, s, b.(logBus))
	})
}

func TestBrokerStopsAtARecreatedStream(t *testing.T) {
	eachLog(t, func(_ *testing.T, s *server, b logBus) {
		b.Recreate()
		b.Send(letters(numbered(11, 18, `{"n":#}`))...)
		s.awaitTrouble("made again")
		s.awaitStat("sources.s.stopped", "true")
		s.awaitCounts(5, 0)
		s.run("position", "list", "s").exits(clean).prints("of an earlier one")
		s.run("position", "set", "s", "99", "--all").exits(misuse).says("no position")
		s.run("position", "set", "s", "first", "--all").exits(clean)
		s.awaitCounts(13, 0)
	})
}

func TestBrokerStopsAtAGap(t *testing.T) {
	eachLog(t, func(_ *testing.T, s *server, b logBus) {
		s.stop()
		b.Send(letters(numbered(6, 8, `{"n":#}`))...)
		b.Purge()
		b.Send(letter{Body: `{"n":9}`})
		s = s.serve("")
		s.awaitTrouble("removed before they were read")
		s.awaitCounts(5, 0)
		s.stop()
		s.serve(subscription(b, "allow_gaps: true")).awaitResult("SELECT n FROM t WHERE n > 4 ORDER BY n", "5", "9")
	})
}

func TestBrokerFollowsAPositionThatIsSet(t *testing.T) {
	eachLog(t, func(_ *testing.T, s *server, _ logBus) {
		s.run("position", "set", "s", "first", "--all").exits(clean)
		s.awaitCounts(10, 0)
	})
}

// A server that loses its last writes keeps its stream's identity, and gives their sequences out again.
func TestNATSStopsAtARewoundStream(t *testing.T) {
	t.Parallel()
	r, b := brokerRig(t), newNATS(t, jetstream.LimitsPolicy)
	b.Send(letter{Body: `{"n":1}`})
	b.Stop()
	backup := t.TempDir()
	must(t, os.CopyFS(backup, os.DirFS(b.Folder)))
	b.Launch()
	b.Send(letters(numbered(2, 3, `{"n":#}`))...)
	s := r.serve(subscription(b))
	s.awaitCounts(3, 0)
	s.stop()

	b.Stop()
	b.Folder = backup
	b.Launch()
	s = r.serve("")
	s.awaitTrouble("rewound: it ends before 2")
	b.Send(letters(numbered(4, 7, `{"n":#}`))...)
	s.setMode("s", "OPEN")
	s.awaitTrouble("rewound: its message 3")
	s.awaitCounts(3, 0)
}

func TestNATSFilterIsNoGap(t *testing.T) {
	t.Parallel()
	r, b := brokerRig(t), newNATS(t, jetstream.LimitsPolicy)
	b.More = ", subjects: [orders.new, orders.late.*]"
	sendTo := func(subject, body string) { b.Subject = subject; b.Send(letter{Body: body}) }
	sendTo("orders.new", `{"n":1}`)
	sendTo("orders.other", `{"n":2}`)
	sendTo("orders.late.x", `{"n":3}`)
	sendTo("orders.other", `{"n":4}`)
	for _, then := range []func(){func() {}, b.Purge} {
		s := r.serve(subscription(b))
		s.awaitResult("SELECT position FROM rowdock_positions WHERE part = 'ORDERS'", "5")
		s.awaitStat("sources.s.lag", "0")
		s.stop()
		then()
	}
	sendTo("orders.new", `{"n":5}`)
	r.serve("").awaitResult("SELECT n FROM t ORDER BY n", "1", "3", "5")
}

func TestNATSChangesItsWayOfReading(t *testing.T) {
	t.Parallel()
	r, b := brokerRig(t), newNATS(t, jetstream.LimitsPolicy)
	for n, onError := range []string{"reject", "leave"} {
		b.Send(letter{Body: `{"n":1}`})
		s := r.serve(subscription(b, "on_error: "+onError))
		s.awaitStat("sources.s.messages", "1")
		s.settles(b, 0)
		s.awaitCounts(n+1, 0)
	}
	r.run("position", "list", "s").exits(misuse).says("as a queue")
	r.serve(subscription(b)).awaitTrouble("position set")
}

func TestKafkaReadsOnlyWhatIsCommitted(t *testing.T) {
	t.Parallel()
	r, b := brokerRig(t), newKafka(t, 1)
	producer := b.Dial(kgo.TransactionalID(b.Topic))
	transact := func(body string, end kgo.TransactionEndTry) {
		must(t, producer.BeginTransaction())
		must(t, producer.ProduceSync(background, kgo.StringRecord(body)).FirstErr())
		must(t, producer.EndTransaction(background, end))
	}
	transact(`{"n":1}`, kgo.TryAbort)
	transact(`{"n":2}`, kgo.TryCommit)
	transact(`{"n":3}`, kgo.TryAbort)
	s := r.serve(subscription(b))
	s.awaitResult("SELECT position FROM rowdock_positions", "6") // beyond the last marker, so that its expiry is no gap
	r.wantRows("SELECT n FROM t", "2")
	s.stop()
	shown, _ := the(kadm.NewClient(b.Client).FetchOffsets(background, b.Topic))(t).Lookup(b.Topic, 0)
	if shown.At != 6 {
		t.Errorf("the group's offset is %d", shown.At)
	}
}
