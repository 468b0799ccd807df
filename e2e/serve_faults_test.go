package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rowdock/rowdock/internal/testdb"
)

// 64 senders retry by key while the server is killed, the database crashes and modes flip.
func TestSendersUnderFaults(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		var r *rig
		var outage func()
		switch kind {
		case "postgres":
			db, crash := testdb.Crashable(t)
			r, outage = rigOn(t, db), crash
		case "sqlite":
			r, outage = newRig(t, kind), func() {}
		default:
			r = newRig(t, kind)
			cable := r.plug()
			outage = func() { cable.Pull(true); time.Sleep(100 * time.Millisecond); cable.Pull(false) }
		}
		sendUnderFaults(t, r, outage)
	})
}

func sendUnderFaults(t *testing.T, r *rig, outage func()) {
	const senders, rounds = 64, 12
	r.exec(arrivals)
	var current atomic.Pointer[server]
	current.Store(r.serve("documents: {t: {}}\nsources: {s0: {when_down: defer}, s1: {when_down: defer, separate_connection: true}}"))

	var enough atomic.Bool
	var answered atomic.Int64
	sent, done := make([]int, senders), make(chan error, 1)
	go func() {
		_, err := together(senders, func(i int) (got reply, err error) {
			for unsure := false; unsure || !enough.Load(); {
				// Every tenth document is bad.
				body := fmt.Sprintf(`{"sender":"%02d","n":%d}`, i, sent[i]*map[bool]int{true: -1, false: 1}[sent[i]%10 == 9])
				got, err = current.Load().try("POST", "/v1/documents/t", body, from(fmt.Sprint("s", i%4), "Idempotency-Key", fmt.Sprint(i, "-", sent[i]))...)
				if unsure = err != nil || got.status == 503 || got.at("title") == "ProcessingClosed"; unsure {
					time.Sleep(30 * time.Millisecond)
				} else if got.status == 200 || got.at("title") == "Rejected" {
					sent[i]++
					answered.Add(1)
				} else {
					return got, fmt.Errorf("%s: %s", got.what, got.body)
				}
			}
			return got, nil
		})
		done <- err
	}()

	random := rand.New(rand.NewPCG(1, 2))
	sources := []string{"SYSTEM", "s0", "s1", "s2"}
	for round := range rounds {
		source := sources[random.IntN(len(sources))]
		current.Load().setMode(source, "CLOSED_DEFER")
		goal := answered.Load() + 150
		await(t, "answers", func() bool { return answered.Load() > goal || len(done) > 0 })
		if round%3 == 0 {
			current.Load().setMode(source, "CLOSED_ERROR")
		}
		current.Load().setMode(source, "OPEN")
		if time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond); round%4 == 3 {
			outage()
		} else {
			if got := current.Load().signal(os.Kill); strings.Contains(got.stderr, "DATA RACE") {
				got.fail("it has a race")
			}
			current.Store(r.serve(""))
		}
	}
	enough.Store(true)
	must(t, <-done)
	for i := range 4 {
		await(t, "the replay", func() bool {
			return strings.Trim(current.Load().stat(fmt.Sprint("sources.s", i, ".queued")), "0") == ""
		})
	}
	current.Load().stop()

	var want []string
	bad := 0
	for i, count := range sent {
		for n := range count {
			if n%10 == 9 {
				bad++
			} else {
				want = append(want, fmt.Sprintf("%02d|%d", i, n))
			}
		}
	}
	r.wantRows("SELECT sender, n FROM t ORDER BY sender, id", want...)
	r.wantRows("SELECT count(*), count(DISTINCT position) FROM rowdock_rejects", fmt.Sprint(bad, "|", bad))
}

// The role's own limit makes PostgreSQL refuse any connection beyond the quota.
func TestQuotaWithAHundredTypes(t *testing.T) {
	r := postgresRig(t)
	role := r.dropPrivileges()
	r.exec(numbered(1, 100, "CREATE TABLE t# (n integer); GRANT ALL ON t# TO PUBLIC;") + "ALTER ROLE " + role + " CONNECTION LIMIT 4")
	cable := r.plug()
	s := r.serve("max_handlers: 4\nsources: {own: {separate_connection: true}}\ndocuments:\n" + numbered(1, 100, "  t#: {}"))
	connections := "SELECT count(*) FROM pg_stat_activity WHERE usename = '" + role + "'"
	traffic := func() {
		t.Helper()
		replies, err := together(300, func(i int) (reply, error) {
			path := fmt.Sprint("/v1/documents/t", i%100+1)
			if i >= 200 {
				return s.try("GET", path, "")
			}
			return s.try("POST", path, `{"n":1}`, from([]string{"shared", "own"}[i/100*(i%5/4)])...)
		})
		must(t, err)
		for _, reply := range replies {
			reply.is(200)
		}
	}
	s.call("PUT", "/v1/handlers", `{"quota":2}`).is(200)
	// With the shared connection stuck, the separate one works, also for its first write.
	lock, err := r.db.SQL.Begin()
	must(t, err)
	_, err = lock.Exec("LOCK t1, t2")
	must(t, err)
	stuck := make(chan reply)
	for _, table := range []string{"t1", "t2"} {
		go func() { got, _ := s.try("POST", "/v1/documents/"+table, `{"n":1}`, from("shared")...); stuck <- got }()
	}
	await(t, "the writes", func() bool {
		return len(r.rows("SELECT 1 FROM pg_locks WHERE relation IN ('t1'::regclass, 't2'::regclass) AND NOT granted")) > 0 && s.stat("handlers.waiting") != "0"
	})
	s.call("POST", "/v1/documents/t5", `{"n":1}`, from("own")...).wrote(1)
	must(t, lock.Rollback())
	(<-stuck).wrote(1)
	(<-stuck).wrote(1)
	s.call("PUT", "/v1/handlers", `{"quota":4}`).is(200)
	traffic()
	if _, opened := cable.Connections(); opened != 4 || s.stat("handlers.quota") != "4" {
		t.Errorf("%d connections were opened", opened)
	}

	s.call("PUT", "/v1/handlers", `{"quota":1}`).is(422, "separate_connection")
	s.call("PUT", "/v1/handlers", `{"quota":2}`).is(200)
	await(t, "two connections", func() bool { return r.rows(connections)[0] == "2" })
	traffic()
	r.wantRows(connections, "2")
	r.wantRows("SELECT count(*) FROM t100", "4")
	s.stop()
}
