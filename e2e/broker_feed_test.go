package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/twmb/franz-go/pkg/kgo"
)

func TestFeedIsPublished(t *testing.T) {
	t.Parallel()
	r, stream, topic := brokerRig(t), newNATS(t, jetstream.LimitsPolicy), newKafka(t, 2)
	s := r.serve(fmt.Sprintf("documents:\n  t:\n    publish_to:\n      nats: {url: %q, subject: orders.out}\n      kafka: {brokers: %q, topic: %s}\n",
		stream.Server.ClientURL(), topic.Brokers, topic.Topic))
	r.run("check").exits(clean).says("t:nats: publishes to orders.out")
	s.post(numbered(1, 20, `{"n":#}`)).wrote(20)
	s.awaitResult("SELECT position FROM rowdock_positions WHERE part = 'feed'", "21", "21")
	s.signal(os.Kill)
	r.loadFile("more.jsonl", numbered(21, 40, `{"n":#}`)).writes(20)
	for _, name := range []string{"t:nats", "t:kafka"} { // as after a crash before the position was stored
		r.run("position", "set", name, "11").exits(clean)
	}
	r.serve("").awaitResult("SELECT position FROM rowdock_positions WHERE part = 'feed'", "41", "41")

	var ids []string
	for n := 1; n <= 40; n++ {
		m := the(stream.Stream().GetMsg(background, uint64(n)))(t)
		if ids = append(ids, m.Header.Get("Nats-Msg-Id")); !strings.Contains(string(m.Data), fmt.Sprintf(`"n":%d,`, n)) {
			t.Fatalf("message %d is %s", n, m.Data)
		}
	}
	if n := stream.Stream().CachedInfo().State.Msgs; n != 40 {
		t.Errorf("the stream has %d messages", n)
	}
	var keys []string
	for reader := topic.Dial(kgo.ConsumeTopics(topic.Topic)); len(keys) < 50; {
		reader.PollFetches(t.Context()).EachRecord(func(r *kgo.Record) { keys = append(keys, string(r.Key)) })
	}
	must(t, differ("keys", keys, append(ids[:20:20], ids[10:]...)))
}
