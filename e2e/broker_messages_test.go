package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rowdock/rowdock/internal/testbus"
)

func TestRabbitMQNeedsIDs(t *testing.T) {
	t.Parallel()
	one, two := `{"n":1}`, `{"n":2}`
	for name, c := range map[string]struct {
		setting     string
		sent        []letter
		rows, codes []string
	}{
		"by id":         {"reply: false", []letter{{Body: one, ID: "a"}, {Body: one, ID: "a"}, {Body: one, ID: "b"}, {Body: two, ID: "a"}, {Body: two, ID: "a"}, {Body: two, ID: "-"}}, []string{"1", "1"}, []string{"key_reused", "no_id"}},
		"by field":      {"id_field: n", []letter{{Body: one, ID: "-"}, {Body: one, ID: "-"}, {Body: two, ID: "-"}, {Body: `{"note":"x"}`, ID: "-"}}, []string{"1", "2"}, []string{"no_id"}},
		"at least once": {"delivery: at-least-once", []letter{{Body: one, ID: "-"}, {Body: one, ID: "-"}}, []string{"1", "1"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, r := newRabbit(t, "classic"), brokerRig(t)
			b.Send(c.sent...)
			s := r.serve(subscription(b, c.setting))
			s.awaitStat("sources.s.messages", fmt.Sprint(len(c.sent)))
			s.settles(b, 0)
			r.wantRows("SELECT n FROM t ORDER BY n", c.rows...)
			r.wantRows("SELECT code FROM rowdock_rejects ORDER BY code", c.codes...)
		})
	}
}

func TestBrokerReplies(t *testing.T) {
	eachBus(t, []string{"nats-limits", "rabbitmq-classic"}, func(t *testing.T, r *rig, b bus) {
		var to string
		var next func() []byte
		switch b := b.(type) {
		case *testbus.NATS:
			answers := the(b.Conn.SubscribeSync("answers"))(t)
			to, next = "answers", func() []byte { return the(answers.NextMsg(patience))(t).Data }
		case *testbus.RabbitMQ:
			to = the(b.Channel.QueueDeclare("", false, true, true, false, nil))(t).Name
			answers := the(b.Channel.Consume(to, "", true, false, false, false, nil))(t)
			next = func() []byte { return (<-answers).Body }
		}
		b.Send(letter{Body: `{"n":1}`, ReplyTo: to}, letter{Body: `{"n":"x"}`, ReplyTo: to})
		s := r.serve(subscription(b, "reply: true"))
		reply{server: s, body: string(next())}.is(0, `"written":1`, `"outcome":"committed"`)
		r.wantRows("SELECT n FROM t", "1")
		reply{server: s, body: string(next())}.is(0, `"rejected":1`, "not a whole number")
	})
}

func TestKafkaTombstones(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		b := newKafka(t, 1)
		r.exec("CREATE TABLE t (id integer PRIMARY KEY, v varchar(10) NOT NULL)")
		put := func(id int, v string) letter {
			return letter{Key: fmt.Sprint(id), Body: fmt.Sprintf(`{"id":%d,"v":%q}`, id, v)}
		}
		gone := func(key string) letter { return letter{Key: key, Tombstone: true} }
		forged := put(3, "d")
		forged.Headers = map[string]string{"Rowdock-Op": "delete"}
		b.Send(put(1, "a"), gone(`{"id":1}`), put(1, "b"), put(2, "c"), gone("2"), gone("9"), forged, letter{Key: "3"})
		s := r.serve("documents:\n  t: {op: upsert}\n" + subscription(b, "tombstones: delete"))
		s.awaitStat("sources.s.messages", "8")
		s.awaitStat("sources.s.skipped", "1")
		r.wantRows("SELECT id, v FROM t ORDER BY id", "1|b", "3|d")
		s.awaitCounts(2, 1) // an empty value is no tombstone
	})
}

func TestKafkaFromKcat(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("kcat"); err != nil {
		t.Skip(err)
	}
	r, b := brokerRig(t), newKafka(t, 1)
	kcat := exec.CommandContext(t.Context(), "kcat", "-P", "-b", b.Brokers, "-t", b.Topic, "-K", "|", "-Z", "-z", "gzip", "-X", "message.timeout.ms=20000")
	kcat.Stdin = strings.NewReader("a|{\"n\":1}\nb|\nc|{\"n\":3}\n")
	if out, err := kcat.CombinedOutput(); err != nil {
		t.Fatalf("kcat: %v\n%s", err, out)
	}
	r.serve("documents:\n  t: {fields: {note: $key}}\n"+subscription(b)).awaitCounts(2, 1)
	r.wantRows("SELECT n, note FROM t ORDER BY n", "1|a", "3|c")
	r.wantRows("SELECT count(*) FROM rowdock_rejects WHERE message LIKE '%tombstone%'", "1")
}

func TestDebezium(t *testing.T) {
	t.Parallel()
	r, b := brokerRig(t), newNATS(t, jetstream.LimitsPolicy)
	r.exec("DROP TABLE t; CREATE TABLE t (id integer PRIMARY KEY, body text, day date CHECK (day > '2000-01-01'))")
	const unchanged = `{"op":"u","before":null,"after":{"id":1,"body":"__debezium_unavailable_value"}}`
	typed := func(name, after string) string {
		return `{"schema":{"type":"struct","fields":[{"field":"after","type":"struct","fields":[{"field":"day","type":"int32","name":"` + name + `"}]}]},` +
			`"payload":{"op":"c","after":` + after + "}}\n"
	}
	b.Send(letters(`{"op":"r","after":{"id":1,"body":"long"}}
` + unchanged + `
{"op":"c","after":{"id":2,"body":"short"}}
{"op":"d","before":{"id":2,"body":null},"after":null}
{"op":"d","before":{"id":9}}
{"op":"x"}
` + typed("io.debezium.time.Date", `{"id":3,"day":20000}`) + typed("io.debezium.time.Date", `{"id":6,"day":1}`) + `{"op":"t"}
` + unchanged + "\n" + typed("io.debezium.data.geometry.Point", `{"id":4,"day":{}}`))...)
	s := r.serve(subscription(b, "envelope: debezium"))
	s.awaitTrouble("ORDERS 9: the table that Debezium follows was truncated")
	s.run("position", "set", "s", "10").exits(clean)
	s.awaitTrouble("ORDERS 11: day has the type io.debezium.data.geometry.Point")
	r.wantRows("SELECT id, body, day FROM t ORDER BY id", "1|long|NULL", "3|NULL|2024-10-04")
	s.awaitCounts(2, 2)

	r.exec("DROP TABLE t; CREATE TABLE t (id integer PRIMARY KEY, body text, day date)")
	r.run("rejects", "retry", "--table", "t", "--overwrite").exits(withRejects)
	r.wantRows("SELECT id, day FROM t WHERE day IS NOT NULL", "6|1970-01-02")
	r.wantRows("SELECT count(*) FROM t", "1")
}

// The first type that fits takes a record, and records that depend on each other keep their order across types.
func TestSeveralTypesOnOneSource(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec("CREATE TABLE p (id integer PRIMARY KEY); CREATE TABLE t (id integer, p integer, FOREIGN KEY (p) REFERENCES p (id)); CREATE TABLE log (id integer)")
		const types = `documents: {t: {where: "p != null"}, p: {where: "id < 10"}, log: {where: "id < 100", extra: ignore}}` + "\n"
		b := newNATS(t, jetstream.LimitsPolicy)
		b.Send(letters(lines(`{"id":1}`, `{"id":1,"p":1}`, `[{"id":2,"p":2},{"id":2},{"id":3,"p":2}]`, `{"id":50}`, `{"id":500}`))...)
		s := r.serve(types + strings.Replace(subscription(b), "document: t", "document: [t, p, log]", 1))
		s.awaitStat("sources.s.written", "5")
		s.awaitStat("sources.s.skipped", "1")
		r.wantRows("SELECT id FROM p ORDER BY id", "1", "2")
		r.wantRows("SELECT id FROM t ORDER BY id", "1", "3")
		r.wantRows("SELECT id FROM log", "50")
		r.wantRows("SELECT target_table, code FROM rowdock_rejects", "t|foreign_key")
	})
}
