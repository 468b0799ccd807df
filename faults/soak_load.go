package main

import (
	"bufio"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rowdock/rowdock/internal/testbed"
	"github.com/rowdock/rowdock/internal/testbus"
	"github.com/rowdock/rowdock/internal/testdb"
)

// A lane is a source and a table of one name, and the traffic for them.
type lane struct {
	target
	settings     string
	typeSettings []string
	pause        time.Duration // between lots
	send         func(lot, *rand.Rand)
	closes       bool // its mode is flipped
	cleanAfter   int  // if set, only so many of its first records can be bad
	offered      lot
}

const (
	brisk       = 50 * time.Millisecond
	meanLot     = (1 + perAccount) / 2.0
	flawedFiles = 15 // about
)

func (s *soak) makeLanes() {
	posting := func(g target, keyed, closes bool) *lane {
		return &lane{target: g, pause: brisk, closes: closes, send: func(l lot, random *rand.Rand) {
			key, times := "", 1
			if keyed {
				key, times = l.name(), 1+random.IntN(5)/4
			}
			for range times {
				testbed.The(s.post(testbed.Patience, g.table, g, l, key))(s)
			}
		}}
	}
	reading := func(g target, bus testbus.Bus) *lane {
		return &lane{
			target: g, pause: 2 * brisk, closes: true, settings: bus.Source() + ", format: json, document: " + g.table,
			send: func(l lot, _ *rand.Rand) { bus.Send(l.letters()...) },
		}
	}
	s.must(os.Mkdir(s.path("inbox"), 0o700))
	s.lanes = []*lane{
		posting(target{"published", false}, false, false),
		posting(target{"keyed", true}, true, false),
		posting(target{"deferring", false}, true, true),
		reading(target{"stream", true}, testbus.NewNATS(s, s.path("stream"), jetstream.LimitsPolicy)),
		reading(target{"workqueue", false}, testbus.NewNATS(s, s.path("workqueue"), jetstream.WorkQueuePolicy)),
		reading(target{"kafka", false}, testbus.NewKafka(s, "", s.path("kafka"), 2)),
		reading(target{"rabbitmq", true}, testbus.NewRabbitMQ(s, testdb.Named(s, "ROWDOCK_TEST_RABBITMQ"), "classic")),
		{ // a load with an open reject is never pruned
			target: target{"folder", false}, pause: 10 * brisk, closes: true, cleanAfter: int(math.Round(flawedFiles * meanLot)),
			settings: "folder: {path: inbox, settle: 100ms}, document: folder", send: func(l lot, _ *rand.Rand) { s.drop("inbox", l) },
		},
	}
	s.lanes[0].typeSettings = []string{"publish: true", fmt.Sprint("keep_feed: ", s.keep())}
}

func (l *lane) next(random *rand.Rand) lot {
	from := len(l.offered)
	for range 1 + random.IntN(perAccount) {
		r := record{n: len(l.offered)}
		if random.IntN(50) == 0 && (l.cleanAfter == 0 || r.n < l.cleanAfter) {
			r.flaw = []string{breaksCheck, wrongType, malformed}[random.IntN(3)]
		}
		l.offered = append(l.offered, r)
	}
	return l.offered[from:]
}

func (s *soak) startLoad() {
	for _, l := range s.lanes {
		s.every(l.pause, l.table, func(random *rand.Rand) { l.send(l.next(random), random) })
		if l.closes {
			s.every(time.Second, l.table+" modes", func(random *rand.Rand) {
				s.must(s.setMode(testbed.Patience, l.table, []string{"CLOSED_DEFER", "OPEN", "OPEN"}[random.IntN(3)]))
			})
		}
	}
	get := func(path string) { testbed.The(s.call(testbed.Patience, "GET", path, ""))(s) }
	s.every(brisk, "reads", func(random *rand.Rand) {
		account := strconv.Itoa(random.IntN(1000))
		paths := []string{"/v1/documents/keyed?limit=20&account.gte=" + account, "/v1/queries/some?account=" + account, "/v1/documents/keyed?account=" + account, "/v1/stats"}
		get(paths[random.IntN(len(paths))])
	})
	s.every(5*time.Second, "console", func(*rand.Rand) { get("/v1/rejects/groups"); get("/v1/loads") })
	s.every(5*brisk, "fickle subscribers", func(random *rand.Rand) {
		s.listen(time.Duration(random.IntN(500))*time.Millisecond, s.lanes[0], "", func(int64) {})
	})
	s.every(s.keep()/2, "reloads", func(*rand.Rand) { testbed.The(s.call(testbed.Patience, "POST", "/v1/reload", ""))(s) })
	s.every(s.keep()/2, "pruning", func(*rand.Rand) {
		s.runToEnd(s.program, s.db.URL, clean, "loads", "prune", "--older-than", s.keep().String())
	})
}

// subscribe follows a lane's feed from its start, on a new connection every few seconds, and returns the number of changes so far.
func (s *soak) subscribe(l *lane) *atomic.Int64 {
	var last atomic.Int64
	s.Go(func() {
		for ; !s.server.doomed.Load(); s.sleep(brisk) {
			s.listen(3*time.Second, l, fmt.Sprint("?after=", last.Load()), func(id int64) {
				if want := last.Add(1); id != want {
					s.Fatalf("the subscriber got change %d for %d", id, want)
				}
			})
		}
	})
	return &last
}

// listen subscribes for a time.
func (s *soak) listen(limit time.Duration, l *lane, query string, got func(id int64)) {
	ctx, cancel := context.WithTimeout(s.ctx, limit)
	defer cancel()
	response, err := s.open(ctx, "GET", "/v1/subscriptions/"+l.table+query, "")
	if err != nil { // if more than its time is up, the senders notice
		return
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK && !s.server.doomed.Load() {
		s.Fatalf("a subscriber was answered %s", response.Status)
	}
	for events := bufio.NewReader(response.Body); ; {
		line, err := events.ReadString('\n')
		if err != nil {
			return
		} else if id, found := strings.CutPrefix(line, "id: "); found {
			got(testbed.The(strconv.ParseInt(strings.TrimSpace(id), 10, 64))(s))
		}
	}
}
