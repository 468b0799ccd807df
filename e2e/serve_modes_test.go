package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rowdock/rowdock/internal/testbed"
)

const arrivals = "CREATE TABLE t (id {serial}, sender varchar(20), n integer CHECK (n >= 0));"

func (r *rig) beside(args ...string) result {
	r.t.Helper()
	return r.run(append(args, "--state", "state")...)
}

func TestWhichModeHolds(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec(arrivals)
	s := r.serve("default_mode: closed_error")
	want := func(a, b string) {
		t.Helper()
		for source, mode := range map[string]string{"a": a, "b": b} {
			status := map[bool]int{true: 500, false: 200}[mode == "ProcessingClosed"]
			s.post(`{"n":1}`, from(source)...).is(status, mode)
		}
	}
	const open, refused, discarded = `"written":1`, "ProcessingClosed", `{"discarded":true}`
	want(refused, refused)
	r.beside("mode", "set", "a", "open").exits(clean).says("a is OPEN")
	want(open, refused)
	s.setMode("SYSTEM", "CLOSED_NOERROR")
	want(discarded, discarded)
	r.beside("mode", "set", "a", "CLOSED_ERROR").exits(clean).says("CLOSED_NOERROR, as SYSTEM is")
	s.setMode("SYSTEM", "OPEN")
	want(refused, open)
	r.beside("mode", "list").exits(clean).prints("a       CLOSED_ERROR  CLOSED_ERROR", "b       OPEN")
	r.beside("mode", "clear", "a").exits(clean)
	want(open, open)
	r.beside("mode", "set", "a", "ajar").exits(misuse).says("CLOSED_DEFER")
	r.beside("mode", "set", "shpo", "open").exits(clean).says("No source of that name")

	r.wantRows("SELECT count(*) FROM t", "4")
	if got := s.stat("sources.a.refused") + s.stat("sources.b.discarded") + s.stat("types.t.written"); got != "214" {
		t.Errorf("refused, discarded and written are %s", got)
	}
	s.get("/metrics").is(200, `rowdock_messages_total{outcome="refused",source="b",type="t"} 2`, `rowdock_source_mode{mode="OPEN",source="a"} 1`)
	if log := s.stop().stderr; strings.Contains(log, `"level":"ERROR"`) {
		t.Errorf("a closed mode was logged as an error: %s", log)
	}
}

// The model case: close, mend the mapping and the table, reopen.
func TestDeferMigrateReopen(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(arrivals)
		s := r.serve("documents: {t: {}}\nsources: {shop: {on_error: leave}}")
		key := func(k string) []string { return from("shop", "Idempotency-Key", k) }
		s.post(`{"n":1}`, key("early")...).wrote(1)
		s.post(`{"n":2}`, key("taken")...).wrote(1)
		s.setMode("shop", "CLOSED_DEFER")
		for _, c := range [][2]string{{"early", `{"n":1}`}, {"taken", `{"amount":9}`}, {"a", `{"amount":3}`}, {"a", `{"amount":3}`}, {"b", "amount\n4\n-1\n5\n"}, {"c", `{"amount":66}`}} {
			s.post(c[1], key(c[0])...).is(200, `{"deferred":true}`)
		}
		s.post(`{"amount":7}`, key("a")...).is(422, "IdempotencyKeyReused")
		s.post(`{"n":10}`, from("other")...).wrote(1)
		s.signal(os.Kill)

		r.beside("deferred", "check").exits(withRejects).says("0 would be written").prints(`"amount" has no column`)
		listed := objects[struct{ ID int64 }](r.beside("deferred", "list", "--json").exits(clean).says("5 deferred"))
		r.beside("deferred", "export", "-o", "out").exits(clean)
		files, _ := filepath.Glob(filepath.Join(r.dir, "out", "shop", "*"))
		if text, err := os.ReadFile(files[3]); string(text) != "amount\n4\n-1\n5\n" {
			t.Errorf("the fourth export is %q: %v", text, err)
		}
		r.beside("deferred", "drop").exits(misuse)
		r.beside("deferred", "drop", "--id", fmt.Sprint(listed[4].ID)).exits(clean).says("Dropped 1")

		s = r.serve("documents: {t: {fields: {n: amount}}}\nsources: {shop: {on_error: leave}}")
		r.beside("deferred", "check").exits(withRejects).says("3 would be written, 2 rejected and 1 skipped")
		s.post(`{"amount":6}`, from("shop")...).is(200, "deferred")
		r.wantRows("SELECT n FROM t ORDER BY id", "1", "2", "10")
		s.setMode("shop", "OPEN")
		s.post(`{"amount":7}`, from("shop")...).is(200)
		s.awaitStat("sources.shop.queued", "0")
		r.wantRows("SELECT n FROM t ORDER BY id", "1", "2", "10", "3", "4", "5", "6", "7")
		r.wantRows("SELECT code FROM rowdock_rejects ORDER BY id", "key_reused", "check")
		s.post(`{"amount":3}`, key("a")...).wrote(1)
		r.wantRows("SELECT count(*) FROM t", "8")
	})
}

// A copy of the state folder that is put back holds documents that have been written since.
func TestARestoredQueueIsNotReplayedTwice(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec(arrivals)
	s := r.serve("default_mode: CLOSED_DEFER")
	s.post(`{"n":1}`).is(200)
	s.stop()
	state, backup := filepath.Join(r.dir, "state"), filepath.Join(r.dir, "backup")
	must(t, os.CopyFS(backup, os.DirFS(state)))
	for _, n := range []string{"2", "3"} {
		s = r.serve("")
		s.setMode("admin", "CLOSED_DEFER")
		s.post(`{"n":`+n+`}`).is(200, "deferred")
		s.setMode("admin", "OPEN")
		s.awaitStat("sources.admin.queued", "0")
		r.run("serve", "--listen", "127.0.0.1:0", "--state", "state").exits(unfinished).says("another server")
		s.stop()
		must(t, errors.Join(os.RemoveAll(state), os.CopyFS(state, os.DirFS(backup))))
	}
	r.wantRows("SELECT n FROM t ORDER BY id", "1", "2", "3")
}

func TestAWrongMappingStopsAReplay(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec(arrivals)
	s := r.serve("default_mode: CLOSED_DEFER\nbatch_size: 1000\ndocuments: {t: {}}")
	for range 3 {
		s.post(numbered(1, 1000, `{"amount":#}`)).is(200)
	}
	s.setMode("admin", "OPEN")
	s.awaitStat("sources.admin.stopped", "true")
	s.post(`{"amount":0}`).is(200, "deferred")
	r.write("rowdock.yaml", "documents: {t: {fields: {n: amount}}}")
	must(t, s.cmd.Process.Signal(syscall.SIGHUP))
	s.awaitStat("sources.admin.queued", "0")
	r.wantRows("SELECT count(*), (SELECT count(*) FROM rowdock_rejects) FROM t", "2001|1000")
}

func TestOneDeferredDocumentHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	s := r.serve("default_mode: CLOSED_DEFER\ndocuments: {t: {create: missing, extra: add, fields: {who: $header.X-Who}}, u: {create: missing}}")
	s.call("POST", "/v1/documents/u", `{"id":`).is(200)
	s.post(`{"id":1}`, "X-Who", "a", "X-Api-Key", "hush").is(200)
	s.post("{" + numbered(1, 2100, `"f#":1,`) + `"id":2}`).is(200)
	s.post(`{"id":3,"note":"hi"}`).is(200)
	s.post(`{"id":4}`, "X-Who", "caf\xe9").is(200)
	if saved, err := os.ReadFile(filepath.Join(r.dir, "state", "deferred.db-wal")); !strings.Contains(string(saved), "X-Who") || strings.Contains(string(saved), "hush") {
		t.Errorf("want the used header saved, and not the secret: %v", err)
	}
	s.setMode("admin", "OPEN")
	s.awaitStat("sources.admin.queued", "0")
	r.wantRows("SELECT id, who, note FROM t ORDER BY id", "1|a|NULL", "3|NULL|hi")
	r.wantRows("SELECT target_table, count(*) FROM rowdock_rejects GROUP BY 1 ORDER BY 1", "t|2", "u|1")
}

func TestAFullQueueRefuses(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec(arrivals)
	s := r.serve("default_mode: CLOSED_DEFER\nmax_deferred: 2kB")
	body := `{"n":1}` + strings.Repeat(" ", 1000)
	s.post(body).is(200, "deferred")
	if got := s.post(body).is(503, "max_deferred"); got.header.Get("Retry-After") == "" {
		got.fail("want Retry-After")
	}
	s.setMode("admin", "OPEN")
	s.awaitStat("sources.admin.queued", "0")
	r.wantRows("SELECT count(*) FROM t", "1")
}

func TestAFullDiskUnderTheStateFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t, "postgres")
	r.exec(arrivals)
	state := filepath.Join(r.dir, "rowdock-state")
	testbed.SmallDisk(t, state, 400)
	s := r.serve("", "--state", "")
	s.call("PUT", "/v1/modes/SYSTEM", `{"mode":"CLOSED_DEFER"}`).is(409, "--state")
	s.stop()

	s = r.serve("", "--state", state)
	s.setMode("admin", "CLOSED_DEFER")
	saved := 0
	for ; s.post(`{"n":1}`+strings.Repeat(" ", 40_000)).status == 200; saved++ {
	}
	s.post(`{"n":1}`+strings.Repeat(" ", 40_000)).is(503, "NotDeferred")
	s.setMode("admin", "OPEN")
	s.awaitStat("sources.admin.queued", "0")
	s.post(`{"n":2}`).wrote(1)
	r.wantRows("SELECT n, count(*) FROM t GROUP BY n ORDER BY n", fmt.Sprint("1|", saved), "2|1")
}

func TestClosingWaitsForWritesInFlight(t *testing.T) {
	r := postgresRig(t)
	r.exec(arrivals + "CREATE TABLE free (n integer)")
	s := r.serve("")
	for _, closing := range []func() error{
		func() error { _, err := s.try("PUT", "/v1/modes/SYSTEM", `{"mode":"CLOSED_ERROR"}`); return err },
		func() error { s.signal(syscall.SIGTERM); return nil },
	} {
		s.setMode("SYSTEM", "OPEN")
		r.exec("DELETE FROM t")
		lock, err := r.db.SQL.Begin()
		must(t, err)
		_, err = lock.Exec("LOCK t IN SHARE MODE")
		must(t, err)
		posted, closed := make(chan reply), make(chan error)
		go func() { got, _ := s.try("POST", "/v1/documents/t", `{"n":1}`); posted <- got }()
		await(t, "the write", func() bool {
			return len(r.rows("SELECT 1 FROM pg_locks WHERE relation = 't'::regclass AND NOT granted")) > 0
		})
		s.call("POST", "/v1/documents/free", `{"n":1}`).wrote(1)

		go func() { closed <- closing() }()
		await(t, "the door to close", func() bool {
			got, err := s.try("POST", "/v1/documents/free", `{"n":1}`)
			return err != nil || got.status == 500
		})
		select {
		case err := <-closed:
			t.Fatalf("closing returned with a write in flight: %v", err)
		default:
		}
		must(t, lock.Rollback())
		must(t, <-closed)
		r.wantRows("SELECT count(*) FROM t", "1")
		if got := <-posted; got.status != 200 {
			t.Errorf("the write in flight got %d", got.status)
		}
	}
	s.wait().exits(clean)
}

func TestServeThroughAnOutage(t *testing.T) {
	for _, kind := range []string{"postgres", "mysql"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, kind)
			r.exec(arrivals)
			other := r.serve("documents: {t: {}}", "--state", "other")
			cable := r.plug()
			s := r.serve("documents: {t: {}}\nsources: {patient: {when_down: defer}}")
			s.post(`{"n":1}`, from("patient")...).wrote(1)
			other.setMode("a", "CLOSED_ERROR")
			await(t, "the mode to spread", func() bool { return s.get("/v1/modes").at("sources.a.mode") == "CLOSED_ERROR" })

			cable.Pull(true)
			s.post(`{"n":2}`, from("patient")...).is(200, "deferred")
			s.post(`{"n":9}`).is(503, "DatabaseUnavailable")
			s.get("/v1/documents/t/1").is(503)
			s.awaitStat("database.up", "false")
			s.get("/readyz").is(200)
			s.setMode("b", "CLOSED_ERROR")
			s.setMode("c", "CLOSED_ERROR")
			other.setMode("c", "CLOSED_NOERROR")

			// It starts without the database too, with the modes that it had.
			s.signal(os.Kill)
			s = r.serve("documents: {t: {}}")
			s.get("/readyz").is(503)
			s.get("/healthz").is(200)
			s.post(`{"n":9}`, from("a")...).is(500, "ProcessingClosed")
			s.post(`{"n":3}`, from("patient")...).is(200, "deferred")

			cable.Pull(false)
			s.awaitStat("sources.patient.queued", "0")
			r.wantRows("SELECT n FROM t ORDER BY id", "1", "2", "3")
			r.wantRejects()
			await(t, "the newest modes to win", func() bool {
				return other.get("/v1/modes").at("sources.b.mode") == "CLOSED_ERROR" && s.get("/v1/modes").at("sources.c.mode") == "CLOSED_NOERROR"
			})
		})
	}
}

func TestAnUnansweredCommitIsNeverDeferred(t *testing.T) {
	for name, f := range map[string]fault{"lost": {request: isCommit}, "unanswered": {reply: isCommit}, "late": {request: isCommit, late: true}} {
		t.Run(name, func(t *testing.T) {
			r := postgresRig(t)
			r.exec(arrivals)
			p := r.interpose(f, 1000)
			s := r.serve("sources: {a: {when_down: defer}}")
			s.post(`{"n":1}`, from("a")...).wrote(1)
			p.countdown.Store(1)
			s.post(`{"n":2}`, from("a", "Idempotency-Key", "k")...).is(503, "OutcomeUnknown")
			s.post(`{"n":2}`, from("a", "Idempotency-Key", "k")...).wrote(1)

			s.setMode("a", "CLOSED_DEFER")
			s.post(`{"n":3}`, from("a")...).is(200, "deferred")
			p.countdown.Store(3) // after those of the mode and the claim
			s.setMode("a", "OPEN")
			s.awaitStat("sources.a.queued", "0")
			if !p.struck() {
				t.Error("no commit was cut")
			}
			r.wantRows("SELECT n FROM t ORDER BY n", "1", "2", "3")
		})
	}
}
