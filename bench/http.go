package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"
)

// The traffic of these jobs is not counted out beforehand, so each is timed for
// a while, and its time is the one that the standard number of rows would take.

const (
	senders  = 256
	duration = 4 * time.Second
)

func httpTargets(n int) []target {
	in := inserts(mixed, n)
	served := func(name string, in input, measure func(context.Context, *instance) (float64, error)) *job {
		j := into(name, "postgres", in, primaryKey, qtyCheck).by(tool{name: "rowdock serve", program: binary})
		j.traffic = func(ctx context.Context, s setting) (perSecond, megabytes float64, err error) {
			return withInstance(ctx, s, measure)
		}
		return j
	}
	empty := into("one document a request", "postgres", in).by(tool{name: "an empty Go handler", program: new("wrk")})
	empty.traffic = emptyHandler
	plain := served("one document a request", in, posting(documents{}))
	keyed := served("one document a request, with keys", in, posting(documents{keys: true}))
	bad := served("one document a request, 1% bad", in, posting(documents{bad: true}))
	lone := served("a lone request", inserts(mixed, 1), loneRequests)
	file := into("the same body as a file", "postgres", in, primaryKey, qtyCheck).by(rowdock())
	flood := served("senders of 4 MB bodies, and a locked table", in, overload)
	stored := func(j *job) *job { j.work.before = in; return j }

	return []target{
		faster("HTTP: against an empty handler", 0.55, plain, empty).aiming(0.72),
		faster("HTTP with keys: against ours without", 0.75, keyed, plain),
		faster("HTTP, 1% bad: against ours clean", 0.7, bad, plain),
		quick("HTTP, a lone request", 2, lone),
		faster("HTTP, a large body: against the file", 0.7, served("a large CSV body", in, largeBody), file),
		faster("HTTP reads by key: against an empty handler", 0, stored(served("reads by key", in, reading(n, "/%d", 1))), empty),
		faster("HTTP pages of 100: against an empty handler", 0, stored(served("pages of 100 documents", in, reading(n-100, "?id.gte=%d", 100))), empty),
		faster("HTTP deferral: against writing", 0, served("deferral", in, deferring(false)), plain),
		faster("HTTP replay: against writing", 0, served("replay", in, deferring(true)), plain),
		{name: "HTTP overload: memory", jobs: []*job{flood}, figure: flood.peak, unit: " MB", must: 800},
	}
}

// documents is a kind of traffic: one document of about 200 bytes a request, each with its own id.
type documents struct{ keys, bad bool }

// script spells it for wrk. Ids have ten digits, so that all requests of a kind have one length.
func (d documents) script() string {
	const firstID = 1_000_000_000
	in := inserts(mixed, 1)
	body := func(f fault) string {
		return strings.Replace(jsonLine(in, record{id: firstID, version: stored, fault: f}), fmt.Sprint(firstID), "@", 1)
	}
	request := func(f fault) string {
		head := "POST /v1/documents/orders HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer " + token + "\r\nContent-Type: application/json\r\n"
		if d.keys {
			head += "Idempotency-Key: order-@\r\n"
		}
		text := fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", head, len(body(f))+9, body(f))
		return strings.ReplaceAll(fmt.Sprintf("%q", text), "@", `"..id.."`)
	}
	return fmt.Sprintf(`local n = 0
		function request()
			n = n + 1
			local id = string.format("%%d", %[1]d + n)
			if %[2]t and n > 1000 and math.random(100) == 1 then
				local fault = math.random(3)
				if fault == 1 then return %[3]s elseif fault == 2 then return %[4]s end
				id = "%[6]d"
			end
			return %[5]s
		end`, firstID, d.bad, request(wrongType), request(failsCheck), request(good), firstID+10)
}

func emptyHandler(ctx context.Context, s setting) (perSecond, megabytes float64, err error) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	got, err := s.wrk(ctx, server.URL, senders, documents{}.script())
	return got.perSecond(), 0, err
}

func posting(d documents) func(context.Context, *instance) (float64, error) {
	return func(ctx context.Context, i *instance) (float64, error) {
		got, err := i.wrk(ctx, i.url, senders, d.script())
		if err == nil && d.bad == (got.refused == 0) {
			err = fmt.Errorf("%d requests were refused", got.refused)
		}
		return got.perSecond(), errors.Join(err, i.has("orders", got.answered-got.refused), i.has("rowdock_rejects", got.refused))
	}
}

func loneRequests(ctx context.Context, i *instance) (float64, error) {
	got, err := i.wrk(ctx, i.url, 1, documents{}.script())
	return 1 / got.median.Seconds(), errors.Join(err, i.has("orders", got.answered))
}

func largeBody(ctx context.Context, i *instance) (float64, error) {
	body, err := os.Open(i.file)
	if err != nil {
		return 0, err
	}
	start := time.Now()
	if _, err := i.call(ctx, "POST", "/v1/documents/orders", body); err != nil {
		return 0, err
	}
	return float64(*rows) / time.Since(start).Seconds(), i.has("orders", *rows)
}

// reading asks for documents from random ids up to last, and gets so many with each request.
func reading(last int, path string, each float64) func(context.Context, *instance) (float64, error) {
	script := fmt.Sprintf(`wrk.headers.Authorization = "Bearer %s"
		function request() return wrk.format("GET", string.format("/v1/documents/orders%s", math.random(%d))) end`, token, path, last)
	return func(ctx context.Context, i *instance) (float64, error) {
		got, err := i.wrk(ctx, i.url, senders, script)
		if got.refused > 0 {
			err = fmt.Errorf("%d reads were refused", got.refused)
		}
		return each * got.perSecond(), err
	}
}

// deferring times the deferral of some traffic, or its replay.
func deferring(replay bool) func(context.Context, *instance) (float64, error) {
	return func(ctx context.Context, i *instance) (float64, error) {
		if err := i.setMode(ctx, "CLOSED_DEFER"); err != nil {
			return 0, err
		}
		got, err := i.wrk(ctx, i.url, senders, documents{}.script())
		start := time.Now()
		err = errors.Join(err, i.has("orders", 0), i.setMode(ctx, "OPEN"))
		for stats := ""; err == nil && !strings.Contains(stats, `"queued":0`); time.Sleep(10 * time.Millisecond) {
			stats, err = i.call(ctx, "GET", "/v1/stats", nil)
		}
		if replay {
			got.took = time.Since(start)
		}
		return got.perSecond(), errors.Join(err, i.has("orders", got.answered))
	}
}

func overload(ctx context.Context, i *instance) (float64, error) {
	lock, err := i.db.SQL.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	if _, err = lock.ExecContext(ctx, "LOCK orders"); err == nil {
		_, err = i.wrk(ctx, i.url+"/v1/documents/orders", senders, fmt.Sprintf(
			`wrk.method, wrk.headers.Authorization, wrk.body = "POST", "Bearer %s", string.rep(" ", 4e6) .. "[]"`, token))
	}
	return float64(*rows) / duration.Seconds(), errors.Join(err, lock.Rollback())
}
