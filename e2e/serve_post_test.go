package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rowdock/rowdock/internal/testdb"
)

const items = "CREATE TABLE t (id integer PRIMARY KEY, qty integer NOT NULL CHECK (qty >= 0), note varchar(20));"

func ofType(contentType string) []string { return []string{"Content-Type", contentType} }

// together makes n calls at once.
func together(n int, call func(i int) (reply, error)) (replies []reply, err error) {
	replies, errs := make([]reply, n), make([]error, n)
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { replies[i], errs[i] = call(i) })
	}
	all.Wait()
	return replies, errors.Join(errs...)
}

func TestPostInEveryFormat(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(items)
		s := r.serve("")
		for n, c := range []struct{ contentType, body string }{
			{"application/json", `[{"id":#1,"qty":5,"note":"é"},{"id":#2,"qty":6}]`},
			{"application/json; charset=utf-8", "{\"id\":#1,\"qty\":5,\"note\":\"é\"}\n{\"id\":#2,\"qty\":6}\n"},
			{"application/x-ndjson", "\ufeff{\"id\":#1,\"qty\":5,\"note\":\"é\"}\r\n\r\n{\"id\":#2,\"qty\":6}"},
			{"application/vnd.shop+json", `[{"ID":#1,"Qty":5,"note":"\u00e9"},{"qty":6,"id":#2}]`},
			{"text/csv", "Report\n\nID;Qty;Note\n#1;5;é\n#2;6;\n"},
			{"TEXT/CSV; charset=windows-1252", "id,qty,note\r\n#1,5,\xe9\r\n#2,6,\r\n"},
			{"text/tab-separated-values", "id\tqty\tnote\n#1\t5\té\n#2\t6\t\n"},
			{"application/xml", `<all><t id="#1"><qty>5</qty><note>é</note></t><t id="#2"><qty>6</qty></t></all>`},
			{"application/x-www-form-urlencoded", `[{"id":#1,"qty":5,"note":"é"},{"id":#2,"qty":6}]`},
			{"", "id,qty,note\n#1,5,é\n#2,6,\n"},
		} {
			s.post(strings.ReplaceAll(c.body, "#", fmt.Sprint(n+1)), ofType(c.contentType)...).wrote(2)
			s.post(gzipped(t, strings.ReplaceAll(c.body, "#", fmt.Sprint(n+101))), "Content-Type", c.contentType, "Content-Encoding", "gzip").wrote(2)
		}
		r.wantRows("SELECT qty, note, count(*) FROM t GROUP BY qty, note ORDER BY 1", "5|é|20", "6|NULL|20")
		s.post("[]").wrote(0)
		s.post("").is(400, "empty")
		s.post("x", ofType("image/png")...).is(415)
		s.post("x", "Content-Encoding", "br").is(415)
		s.post(gzipped(t, `{"id":9,"qty":1}`)[:20], "Content-Encoding", "gzip").is(400, "nothing was written")
		r.wantRejects()
		s.stop()
	})
}

func TestPostBadRecords(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(items)
		s := r.serve("sources: {kept: {exception_table: bad}, stop: {on_error: stop}, leave: {on_error: leave}}")
		body := lines(`{"id":1,"qty":1}`, `{"id":`, `{"id":1,"qty":2}`, `{"id":3,"qty":-1}`, `{"id":4,"qty":4}`)
		for _, source := range []string{"stop", "leave"} {
			s.post(body, from(source, "Idempotency-Key", "k")...).counted(422, counts{Rejected: 3, Skipped: 2})
			s.post(`{"id":3,"qty":-1}`, from(source)...).counted(422, counts{Rejected: 1})
		}
		r.wantRows("SELECT count(*) FROM t", "0")
		r.wantRejects()

		first := s.post(body, from("kept", "Idempotency-Key", "k")...).counted(207, counts{Written: 2, Rejected: 3})
		if again := s.post(body, from("kept", "Idempotency-Key", `"k"`)...).is(207); again.body != first.body || again.header.Get("Idempotent-Replayed") != "true" {
			again.fail("want the first answer")
		}
		s.post(body+"\n", from("kept", "Idempotency-Key", "k")...).is(422, "IdempotencyKeyReused")
		r.wantRows("SELECT id, qty FROM t ORDER BY 1", "1|1", "4|4")
		r.wantRejects(2, 3, 4)
		r.wantRows("SELECT id, reject_source FROM bad ORDER BY 1", "1|kept", "3|kept")

		// Keys are each source's own, and a refused request keeps none.
		s.post(`{"id":5,"qty":5}`, from("stop", "Idempotency-Key", "k")...).wrote(1)
		s.post("{\"id\":6,\"qty\":1,\"note\":\"a\x00\xff\"}").counted(422, counts{Rejected: 1})
		s.post(`[{"id":7,"qty":1},{"id":`).counted(422, counts{Rejected: 1})
		s.post(`{"id":8,"qty":1,"note":`+strings.Repeat("[", 100_000)).counted(422, counts{Rejected: 1})
		r.wantRows("SELECT id FROM t ORDER BY 1", "1", "4", "5")
	})
}

// Requests that share a commit get the answers that they would get alone.
func TestRequestsThatShareACommit(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(items + r.dialect.refusePoison("BEFORE"))
		s := r.serve("sources: {strict: {on_error: leave}}")
		kinds := []struct {
			source, body, key string
			status            int
			counts
		}{
			{"a", `{"id":#0,"qty":1}`, "", 200, counts{Written: 1}},
			{"a", `{"id":#0,"qty":1,"note":"poison"}`, "#", 422, counts{Rejected: 1}},
			{"a", "id,qty\n#0,1\n#1,-1\n", "#", 207, counts{Written: 1, Rejected: 1}},
			{"a", `{"id":0,"qty":1}`, "same", 200, counts{Written: 1}},
			{"strict", `{"id":#0,"qty":1}`, "#", 200, counts{Written: 1}},
			{"strict", `{"id":#0,"qty":-1}`, "#", 422, counts{Rejected: 1}},
			{"strict", `[{"id":#0,"qty":100},{"id":#0,"qty":1}]`, "", 422, counts{Rejected: 1, Skipped: 1}},
			{"strict", `[{"id":#0,"qty":1},{"id":#1,"qty":1}]`, "", 200, counts{Written: 2}},
		}
		const each = 12
		replies, err := together(each*len(kinds), func(i int) (reply, error) {
			kind, number := kinds[i%len(kinds)], strings.NewReplacer("#", fmt.Sprint(i+1))
			headers := from(kind.source)
			if kind.key != "" {
				headers = append(headers, "Idempotency-Key", number.Replace(kind.key))
			}
			return s.try("POST", "/v1/documents/t", number.Replace(kind.body), headers...)
		})
		must(t, err)
		for i, reply := range replies {
			reply.counted(kinds[i%len(kinds)].status, kinds[i%len(kinds)].counts)
		}
		r.wantRows("SELECT count(*), sum(qty) FROM t", fmt.Sprintf("%d|%[1]d", 5*each+1))
		r.wantRows("SELECT source, count(*) FROM rowdock_rejects GROUP BY source", fmt.Sprint("a|", 2*each))
	})
}

// A body of many batches is still one transaction, and is read as a file would be.
func TestPostLargeBody(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec("CREATE TABLE t (id integer PRIMARY KEY, day date, pad text)")
		s := r.serve("sources: {strict: {on_error: stop}}")
		pad := strings.Repeat("x", 1000)
		body := "id,day,pad\n" + numbered(1, 12_000, "#,02/03/2025,"+pad) + "12001,23/03/2025,\n"
		s.post(body+"1,,\n", from("strict")...).counted(422, counts{Rejected: 1, Skipped: 12_001})
		s.post("["+numbered(1, 12_000, `{"id":#,"pad":"`+pad+`"},`)+"{").counted(422, counts{Rejected: 1})
		r.wantRows("SELECT count(*) FROM t", "0")
		for range 2 {
			s.post(body+"1,,\n", "Idempotency-Key", "k").counted(207, counts{Written: 12_001, Rejected: 1})
		}
		r.wantRows("SELECT day, count(*) FROM t GROUP BY day ORDER BY 1", "2025-03-02|12000", "2025-03-23|1")
		s.post(`{"id":0,"day":"02/03/2025"}`).is(422, "date_format")
	})
}

// A large, changing payload goes into a small table.
func TestPickedColumnsAndTheWholeRecord(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec("CREATE TABLE t (who text, event text, sender text, secret text, payload {json})")
		s := r.serve(`documents: {t: {fields: {who: user.login, event: $header.X-Event, sender: $source, secret: $header.Authorization, payload: $record}}}`)
		s.post(`{"user":{"login":"ann"},"n":12345678901234567890,"more":[1,{"a":null}]}`, from("hub", "X-Event", "push")...).wrote(1)
		r.wantRows("SELECT who, event, sender, secret FROM t", "ann|push|hub|NULL")
		if got := r.rows("SELECT payload FROM t")[0]; !strings.Contains(got, "12345678901234567890") || !strings.Contains(got, `"more"`) {
			t.Errorf("the payload is %s", got)
		}
	})
}

func TestPostCreatesAndExtendsOnlyIfAsked(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		s := r.serve("documents: {t: {create: missing, extra: add, key: id, op: upsert}, absent: {}}")
		s.call("POST", "/v1/documents/absent", `{"id":1}`).is(500, "mapping_author", "no table absent")
		s.post(`{"id":1,"a":"x"}`).wrote(1)
		s.post(`{"id":1,"b":2}`).wrote(1)
		r.wantRows("SELECT id, a, b FROM t", "1|x|2")
		s.call("POST", "/v1/documents/tt", `{"id":1}`).is(404, "did you mean t")
	})
}

func TestPreCommitGuardsEachCommit(t *testing.T) {
	r := postgresRig(t)
	r.exec(items)
	s := r.serve(`documents: {t: {pre_commit: "SELECT 1 / (1 - count(*)) FROM t WHERE note = 'veto'"}}`)
	replies, err := together(40, func(i int) (reply, error) {
		return s.try("POST", "/v1/documents/t", fmt.Sprintf(`{"id":%d,"qty":1,"note":%q}`, i, map[bool]string{true: "veto"}[i == 20]))
	})
	must(t, err)
	for i, reply := range replies {
		reply.is(map[bool]int{true: 500, false: 200}[i == 20])
	}
	r.wantRows("SELECT count(*) FROM t", "39")
}

func TestIDFieldAndExpiry(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec("CREATE TABLE t (n integer, note text)")
		s := r.serve("keep_keys: 1h\nsources: {a: {id_field: n}, b: {id_field: n}}")
		s.post(`[{"n":1},{"n":2},{"n":1},{"note":"no id"}]`, from("a")...).counted(207, counts{Written: 2, Rejected: 1, Skipped: 1}).is(207, "id_field")
		s.post(`{"n":2}`, from("a")...).counted(200, counts{Skipped: 1})
		s.post(`{"n":2}`, from("b")...).wrote(1)
		s.stop()

		s = r.serve("keep_keys: 1ms\nsources: {a: {id_field: n}}")
		s.post(`{"n":3}`, from("a")...).wrote(1)
		await(t, "the id to expire", func() bool { return r.rows("SELECT count(*) FROM rowdock_seen")[0] == "3" })
		s.post(`[{"n":1},{"n":3}]`, from("a")...).counted(200, counts{Written: 1, Skipped: 1})
	})
}

// After each change of the table, the very next request is right.
func TestServeFollowsAlterTable(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec("CREATE TABLE t (id integer PRIMARY KEY, n bigint)")
		s := r.serve("")
		s.post(`{"id":1,"n":1}`).wrote(1)
		s.get("/v1/documents/t/1").is(200, `{"id":1,"n":1}`)
		r.exec("ALTER TABLE t ADD note text")
		s.get("/v1/documents/t/1").is(200, `{"id":1,"n":1,"note":null}`)
		s.post(`{"id":2,"note":"new"}`).wrote(1)

		r.exec(map[string]string{
			"postgres": "ALTER TABLE t ALTER n TYPE double precision", "mysql": "ALTER TABLE t MODIFY n double",
			"sqlite": "ALTER TABLE t DROP n; ALTER TABLE t ADD n REAL; UPDATE t SET n = 1 WHERE id = 1",
		}[r.db.Kind])
		s.post(`{"id":3,"n":3}`).wrote(1)
		r.exec("ALTER TABLE t DROP note")
		s.post(`{"id":4,"n":4.5}`).wrote(1)
		s.post(`{"id":5,"note":"gone"}`).is(422, "extra_field")
		s.get("/v1/documents/t?n.gt=0").is(200, `[{"id":1,"n":1},{"id":3,"n":3},{"id":4,"n":4.5}]`)
	})
}

func TestServeFollowsNewEnumLabels(t *testing.T) {
	r := postgresRig(t)
	r.exec("CREATE TYPE size AS ENUM ('s'); CREATE TABLE t (sizes size[])")
	s := r.serve("")
	s.post(`{"sizes":["m"]}`).is(422)
	r.exec("ALTER TYPE size ADD VALUE 'm'")
	s.post(`{"sizes":["m"]}`).wrote(1)
	s.get("/v1/documents/t").is(200, `[{"sizes":["m"]}]`)
}

func TestServeFollowsADomainsDefault(t *testing.T) {
	r := postgresRig(t)
	r.exec("CREATE DOMAIN size AS text DEFAULT 's'; CREATE TABLE t (id integer, size size)")
	s := r.serve("")
	s.post(`[{"id":1,"size":"l"},{"id":2}]`).wrote(2)
	r.exec("ALTER DOMAIN size SET DEFAULT 'm'")
	s.post(`[{"id":3,"size":"l"},{"id":4}]`).wrote(2)
	r.wantRows("SELECT size FROM t ORDER BY id", "l", "s", "l", "m")
}

// The check of a table is prepared on a connection that is used often, which a pooler would not carry over.
func TestServeThroughAPooler(t *testing.T) {
	r := postgresRig(t)
	r.exec(items)
	_, u := r.db.Role()
	r.run("init").exits(clean)
	u.Host = testdb.Pooler(t)
	r.url = u.String()
	s := r.serve("")
	replies, err := together(8, func(i int) (got reply, err error) {
		for n := range 15 {
			if got, err = s.try("POST", "/v1/documents/t", fmt.Sprintf(`{"id":%d,"qty":1}`, 100*i+n), from(fmt.Sprint("s", i), "Idempotency-Key", fmt.Sprint(n))...); err != nil || got.status != 200 {
				break
			}
		}
		return got, err
	})
	must(t, err)
	for _, reply := range replies {
		reply.wrote(1)
	}
	s.get("/v1/documents/t/714").is(200)
}

func TestNoRequestFailsWhileTheTableIsRewritten(t *testing.T) {
	r := postgresRig(t)
	r.exec("CREATE TABLE t (id integer PRIMARY KEY, n bigint); INSERT INTO t VALUES (0, 7)")
	s := r.serve("")
	var altered atomic.Bool
	go func() {
		defer altered.Store(true)
		for i := range 8 {
			_, _ = r.db.SQL.Exec("ALTER TABLE t ALTER n TYPE " + []string{"double precision", "bigint"}[i%2]) // its effect is checked below
			time.Sleep(20 * time.Millisecond)
		}
	}()
	var sent atomic.Int64
	_, err := together(6, func(i int) (got reply, err error) {
		for err == nil && !altered.Load() {
			if i%2 == 0 {
				got, err = s.try("POST", "/v1/documents/t", fmt.Sprintf(`{"id":%d,"n":7}`, sent.Add(1)))
			} else {
				got, err = s.try("GET", "/v1/documents/t/0", "")
			}
			if err == nil && got.status != 200 {
				err = fmt.Errorf("%s: %s", got.what, got.body)
			}
		}
		return got, err
	})
	must(t, err)
	r.wantRows("SELECT count(*), min(n), max(n), (SELECT relfilenode <> oid FROM pg_class WHERE oid = 't'::regclass) FROM t", fmt.Sprint(sent.Load()+1, "|7|7|t"))
}

func TestOnlyAHeaderWithARejectIsKeptInTheLedger(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec("CREATE TABLE t (id integer PRIMARY KEY, note text)")
		s := r.serve("documents: {t: {extra: ignore}}")
		for n := range 5 {
			s.post(fmt.Sprintf("id,x%d\n%[1]d,a\n", n), "Content-Type", "text/csv").wrote(1)
		}
		r.wantRows("SELECT count(*) FROM rowdock_loads", "0")
		s.post("x9,id\na,1\nb,7\n", "Content-Type", "text/csv").counted(http.StatusMultiStatus, counts{Written: 1, Rejected: 1})
		r.exec("DELETE FROM t WHERE id = 1")
		r.start("rejects", "retry").wait().exits(clean)
		r.wantRows("SELECT (SELECT count(*) FROM rowdock_loads), count(*) FROM t", "1|6")
	})
}

func TestAnUnloggedPartitionIsNoticedWhileServing(t *testing.T) {
	r := newRig(t, "postgres")
	r.exec("CREATE TABLE t (id integer) PARTITION BY LIST (id); CREATE TABLE one PARTITION OF t FOR VALUES IN (1)")
	s := r.serve("")
	s.post(`{"id":1}`).wrote(1)
	r.exec("CREATE UNLOGGED TABLE two PARTITION OF t FOR VALUES IN (2)")
	s.post(`{"id":2}`).is(http.StatusInternalServerError, "unlogged")
	r.wantRows("SELECT id FROM t", "1")
}
