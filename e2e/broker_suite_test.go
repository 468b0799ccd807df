package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rowdock/rowdock/internal/testbus"
)

// The tests in this file are what every broker must pass.

func TestBrokerPoisonTakesNoNeighbour(t *testing.T) {
	poison := func(r *rig, b bus) {
		deferred := map[bool]string{true: " DEFERRABLE INITIALLY DEFERRED"}[r.db.Kind != "mysql"]
		r.exec("DROP TABLE IF EXISTS t; CREATE TABLE p (id integer PRIMARY KEY); INSERT INTO p VALUES (1);" +
			"CREATE TABLE t (id integer PRIMARY KEY, p integer, FOREIGN KEY (p) REFERENCES p (id)" + deferred + ")")
		bodies := []string{`{"id":1,"p":1}`, `{"id":`, `{"id":1,"p":1}`, `{"id":2,"p":9}`, `no record`, ``, `{"id":3,"p":1}`}
		b.Send(letters(strings.Join(bodies, "\n"))...)
		s := r.serve(subscription(b, "exception_table: bad"))
		s.awaitCounts(2, 5)
		r.wantRows("SELECT id FROM t ORDER BY id", "1", "3")
		r.wantRows("SELECT id FROM bad ORDER BY id", "1", "2")
		r.wantRows("SELECT count(DISTINCT position) FROM rowdock_rejects WHERE source = 's'", "5")
		s.awaitStat("sources.s.messages", "7")
		s.settles(b, 0)
	}
	t.Parallel()
	t.Run("brokers", func(t *testing.T) { eachBus(t, allBuses, func(_ *testing.T, r *rig, b bus) { poison(r, b) }) })
	t.Run("stores", func(t *testing.T) {
		eachStore(t, func(t *testing.T, r *rig) { poison(r, newNATS(t, jetstream.LimitsPolicy)) })
	})
}

func TestBrokerBodiesAndEnvelopes(t *testing.T) {
	eachBus(t, usualBuses, func(t *testing.T, r *rig, b bus) {
		r.exec("ALTER TABLE t ADD COLUMN subject varchar(100)")
		shop := map[string]string{"x-shop": "north"}
		b.Send(letter{Body: `[{"n":1},{"n":2}]`, Headers: shop}, letter{Body: "n\n3\n4\n", ContentType: "text/csv"}, letter{Body: "<r><o><n>5</n></o><o><n>6</n></o></r>"},
			letter{Body: "\x00\x00\x00\x00\x07\x02"}, letter{Body: "\x08\x07", ContentType: "application/x-protobuf"})
		config := "documents:\n  t: {fields: {note: $header.X-Shop, subject: $subject}}\n" + subscription(b)
		r.write("rowdock.yaml", config)
		r.run("check").exits(clean).says("s: reads the")
		s := r.serve(config)
		s.awaitCounts(6, 2)
		r.wantRows("SELECT n, note FROM t WHERE subject LIKE 'orders%' ORDER BY n", "1|north", "2|north", "3|NULL", "4|NULL", "5|NULL", "6|NULL")
		r.wantRows("SELECT count(*) FROM rowdock_rejects WHERE message LIKE '%Avro or Protobuf%'", "2")
	})
}

func TestBrokerModes(t *testing.T) {
	eachBus(t, usualBuses, func(t *testing.T, r *rig, b bus) {
		s := r.serve(subscription(b))
		b.Send(letter{Body: `{"n":1}`})
		s.awaitCounts(1, 0)

		s.setMode("SYSTEM", "CLOSED_NOERROR") // which discards only for a source that it names
		b.Send(letters(numbered(2, 4, `{"n":#}`))...)
		s.awaitStat("sources.s.lag", "3")
		s.get("/metrics").is(200, `rowdock_source_lag{source="s"} 3`)
		r.wantRows("SELECT n FROM t", "1")
		s.setMode("SYSTEM", "OPEN")
		s.awaitCounts(4, 0)

		s.setMode("s", "CLOSED_NOERROR")
		b.Send(letters(numbered(5, 6, `{"n":#}`))...)
		s.awaitStat("sources.s.discarded", "2")
		s.setMode("s", "OPEN")
		s.settles(b, 0)
		s = r.serve("")
		b.Send(letter{Body: `{"n":7}`})
		s.awaitResult("SELECT n FROM t ORDER BY n", "1", "2", "3", "4", "7")
	})
}

func TestBrokerStopsAtABadMessage(t *testing.T) {
	eachBus(t, usualBuses, func(t *testing.T, r *rig, b bus) {
		b.Send(letters("{\"n\":1}\n{\"n\":-2}\n{\"n\":3}")...)
		s := r.serve(subscription(b, "on_error: stop") + "  shop: {token: shop, write: [t]}\n")
		s.awaitStat("sources.s.stopped", "true")
		s.awaitTrouble("on_error: stop")
		s.get("/metrics").is(200, `rowdock_source_stopped{source="s"} 1`)
		s.post(`{"n":9}`, as("shop")...).wrote(1)
		r.wantRows("SELECT n FROM t ORDER BY n", "1", "9")

		r.write("rowdock.yaml", subscription(b))
		must(t, s.cmd.Process.Signal(syscall.SIGHUP))
		s.awaitCounts(3, 1)
		s.settles(b, 0)
	})
}

func TestBrokerLeavesBadMessages(t *testing.T) {
	eachBus(t, allBuses, func(t *testing.T, r *rig, b bus) {
		switch b := b.(type) {
		case *testbus.Kafka:
			r.write("rowdock.yaml", subscription(b, "on_error: leave"))
			r.run("check").exits(misuse).says("Kafka", "cannot leave")
			return
		case *testbus.RabbitMQ:
			b.More = ", prefetch: 10" // far fewer than are left
		}
		b.Send(letters(numbered(1, 50, "{\"n\":-#}\n{\"n\":#}"))...)
		s := r.serve(subscription(b, "on_error: leave"))
		s.awaitCounts(50, 0)
		b.Send(letter{Body: `{"n":51}`})
		s.awaitStat("sources.s.written", "51")
		if tried := s.stat("sources.s.rejected"); tried != "50" {
			t.Errorf("50 bad messages were tried %s times", tried)
		}
		s.settles(b, 50)
	})
}

// What is no message's fault makes no reject, and the messages wait in hand.
func TestBrokerWaitsOutTrouble(t *testing.T) {
	eachBus(t, usualBuses, func(t *testing.T, r *rig, b bus) {
		r.exec("CREATE TABLE gate (n integer)")
		s := r.serve(subscription(b, "pre_commit: 'DELETE FROM gate'"))
		b.Send(letter{Body: `{"n":0}`})
		s.awaitCounts(1, 0)
		r.exec("DROP TABLE gate")
		b.Send(letters(numbered(1, 10, `{"n":#}`))...)
		s.awaitTrouble("gate")
		if stream, ok := b.(*testbus.NATS); ok && stream.Config.Retention == jetstream.WorkQueuePolicy {
			const failuresInTwoAckWaits = 4
			seen := map[string]bool{}
			await(t, "more tries", func() bool { seen[s.stat("sources.s.last_error.at")] = true; return len(seen) > failuresInTwoAckWaits })
			if info := the(stream.Stream().Consumer(background, "rowdock-s"))(t).CachedInfo(); info.Delivered.Consumer != 11 {
				t.Errorf("11 messages were delivered %d times", info.Delivered.Consumer)
			}
		}
		s.awaitCounts(1, 0)
		r.exec("CREATE TABLE gate (n integer)")
		s.awaitCounts(11, 0)
		s.awaitStat("sources.s.last_error.ongoing", "false")
		s.settles(b, 0)
	})
}

func TestBrokerShutsOutAPausedInstance(t *testing.T) {
	eachBus(t, usualBuses, func(t *testing.T, r *rig, b bus) {
		// The first instance has its messages in hand when it is paused, since it waits for a batch to fill.
		first := r.serve(subscription(b, "batch_size: 101, batch_timeout: 1h"))
		b.Send(letters(numbered(1, 97, `{"n":#}`) + "{\"n\":-1}\n{\"n\":0}\n{\"n\":0}")...)
		first.awaitStat("sources.s.lag", "100")
		must(t, first.cmd.Process.Signal(syscall.SIGSTOP))
		if queue, ok := b.(*testbus.RabbitMQ); ok { // as the server does once its heartbeats go unanswered
			queue.Cable().Pull(true)
			queue.Cable().Pull(false)
		}
		second := r.serve(subscription(b), "--state", "second")
		second.awaitCounts(99, 1)
		must(t, first.cmd.Process.Signal(syscall.SIGCONT))
		second.stop()
		b.Send(letters(numbered(101, 201, `{"n":#}`))...)
		must(t, first.cmd.Process.Signal(syscall.SIGHUP))
		first.awaitCounts(200, 1)
		first.settles(b, 0)
		r.wantRows("SELECT count(*), count(DISTINCT n) FROM t", "200|199")
	})
}

func TestBrokerBatchSettings(t *testing.T) {
	t.Parallel()
	r, b := brokerRig(t), newNATS(t, jetstream.LimitsPolicy)
	r.exec("CREATE TABLE commits (n integer)")
	b.Send(letters(numbered(1, 25, `{"n":#}`))...)
	s := r.serve("batch_size: 10\n" + subscription(b, "batch_timeout: 1h, bulk_size: 3, separate_connection: true, pre_commit: 'INSERT INTO commits SELECT count(*) FROM t'"))
	s.awaitResult("SELECT n FROM commits ORDER BY n", "10", "20")
	b.Send(letters(numbered(26, 30, `{"n":#}`))...)
	s.awaitResult("SELECT n FROM commits ORDER BY n", "10", "20", "30")
}

func TestBrokerStopsAWrongMapping(t *testing.T) {
	t.Parallel()
	r, b := brokerRig(t), newNATS(t, jetstream.LimitsPolicy)
	b.Send(letters(numbered(1, 1500, `{"number":#}`))...)
	s := r.serve(subscription(b, "batch_size: 1000, batch_timeout: 1h"))
	s.awaitTrouble("wrong mapping")
	s.awaitCounts(0, 1000)
	s.stop()
	r.serve(subscription(b)).awaitCounts(0, 1500)
}
