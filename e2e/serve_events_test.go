package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

func TestCloudEvents(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec("CREATE TABLE t (n integer, kind text, subject text, at {instant})")
		s := r.serve("documents: {t: {fields: {kind: $header.ce-type, subject: $subject, at: $time}}}\nsources: {strict: {on_error: leave}}")
		event := func(source, id, data string) string {
			return fmt.Sprintf(`{"specversion":"1.0","type":"a+b é","source":%q,"id":%q,"subject":"s","time":"2025-01-02T04:00:00+01:00",%s}`, source, id, data)
		}
		s.post(`{"n":1}`, "Ce-Specversion", "1.0", "Ce-Type", "a+b%20%C3%A9", "Ce-Source", "/x", "Ce-Id", "1", "Ce-Subject", `"s"`, "Ce-Time", "2025-01-02T03:00:00Z").wrote(1)
		s.post(event("/x", "1", `"data":{"n":1}`), ofType("application/cloudevents+json")...).wrote(1)
		batch := ofType("Application/CloudEvents-Batch+json; charset=utf-8")
		s.post("["+event("/x", "1", `"data":{"n":1}`)+","+event("/y", "1", `"data":{"n":2}`)+","+event("/y", "1", `"data":{"n":2}`)+","+
			event("/y", "2", `"datacontenttype":"text/csv","data":"n\n3\n"`)+","+event("/y", "3", `"data_base64":"eyJuIjo0fQ=="`)+"]", batch...).is(200)
		s.post("["+event("/z", "1", `"data":{"n":5}`)+","+event("/z", "", `"data":{"n":6}`)+"]", batch...).is(400, "event 2")
		s.post("["+event("/z", "1", `"data":{"n":5}`)+","+event("/z", "2", `"data":{"n":"x"}`)+"]", from("strict", batch...)...).counted(422, counts{Rejected: 1, Skipped: 1})
		const rest = "|a+b é|s|2025-01-02 03:00:00"
		r.wantRows("SELECT n, kind, subject, "+fmt.Sprintf(r.dialect.utc, "at")+" FROM t ORDER BY n", "1"+rest, "2"+rest, "3"+rest, "4"+rest)
	})
}

// An event that is undone with its batch has not been seen, even for a request in the same commit.
func TestRepeatsOfARefusedRequest(t *testing.T) {
	r := postgresRig(t)
	r.exec("CREATE TABLE t (id integer, n integer)")
	s := r.serve("sources: {events: {on_error: leave}, records: {on_error: leave, id_field: id}}")
	s.post(`{"id":0}`).wrote(1)
	event := func(id, n string) string {
		return `{"source":"s","id":"` + id + `","data":{"id":` + id + `,"n":` + n + `}}`
	}
	for source, bodies := range map[string][]string{
		"events":  {"[" + event("1", "0") + "]", "[" + event("2", "0") + "," + event("3", `"x"`) + "]", "[" + event("2", "0") + "]", "[" + event("3", "0") + "," + event("4", "0") + "]"},
		"records": {`{"id":5}`, `{"id":6,"n":"x"}`, `{"id":6}`, `{"id":7}`},
	} {
		lock, err := r.db.SQL.Begin()
		must(t, err)
		_, err = lock.Exec("LOCK t")
		must(t, err)
		var replies []chan reply
		for _, body := range bodies {
			before, got := s.stat("queued_bytes"), make(chan reply)
			replies = append(replies, got)
			go func() {
				reply, _ := s.try("POST", "/v1/documents/t", body, from(source, "Content-Type", map[string]string{"events": "application/cloudevents-batch+json"}[source])...)
				got <- reply
			}()
			await(t, "the request", func() bool { return s.stat("queued_bytes") != before })
		}
		must(t, lock.Rollback())
		for i, got := range replies {
			(<-got).is(map[bool]int{true: 422, false: 200}[i == 1])
		}
		s.awaitStat("queued_bytes", "0")
	}
	r.wantRows("SELECT id FROM t ORDER BY id", strings.Fields("0 1 2 3 4 5 6 7")...)
}

// After many new keys in a row the server writes without looking for them first.
func TestARepeatAfterManyNewKeys(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(items)
		s := r.serve("sources: {strict: {on_error: leave}}")
		sent := 0
		post := func(source string, id, qty int) reply {
			return s.post(fmt.Sprintf(`{"id":%d,"qty":%d}`, id, qty), from(source, "Idempotency-Key", fmt.Sprint(id))...)
		}
		afterMany := func(source string, qty int) reply {
			for range 25 {
				sent++
				post(source, sent, 1).wrote(1)
			}
			return post(source, sent, qty)
		}
		for _, source := range []string{"usual", "strict"} {
			afterMany(source, 1).wrote(1)
			afterMany(source, 2).is(422, "IdempotencyKeyReused")
		}
		r.wantRows("SELECT count(*), sum(qty) FROM t", "100|100")
		r.wantRejects()
	})
}

func hexMAC(secret, text string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(text))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

func TestWebhooks(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec("CREATE TABLE t (id text, n integer); CREATE TABLE other (n integer)")
	const secret = "whsec_c2VjcmV0IG9mIHRoZSB0ZXN0"
	s := r.serve(`sources:
  plain:  {webhook: {scheme: standard, secret: ` + secret + `}, write: [t]}
  github: {webhook: {scheme: github, secret: [old, "It's a Secret to Everybody"]}, write: [t]}
  stripe: {webhook: {scheme: stripe, secret: whsec_stripe}, write: [t], records: data.object}`)
	signer, err := standard.NewWebhook(secret)
	must(t, err)
	plain := func(id, body string, at time.Time) []string {
		signature, err := signer.Sign(id, at, []byte(body))
		must(t, err)
		return append(as(""), "Webhook-Id", id, "Webhook-Timestamp", fmt.Sprint(at.Unix()), "Webhook-Signature", "v1,b3RoZXI= "+signature)
	}
	github := func(id, signature string) []string {
		return append(as(""), "X-GitHub-Delivery", id, "X-Hub-Signature-256", "sha256="+signature)
	}
	stripe := func(body string, at time.Time) []string {
		return append(as(""), "Stripe-Signature", fmt.Sprintf("t=%d,v0=00,v1=%s", at.Unix(), hexMAC("whsec_stripe", fmt.Sprint(at.Unix(), ".", body))))
	}

	now, form := time.Now(), "payload="+url.QueryEscape(`{"n": 3}`)
	for _, at := range []time.Time{now, now.Add(time.Minute)} { // a retry has a new time and the same id
		s.post(`{"n":1}`, plain("a", `{"n":1}`, at)...).wrote(1)
		s.post(`{"n":2}`, github("a", hexMAC("old", `{"n":2}`))...).wrote(1)
		s.post(form, github("b", hexMAC("old", form))...).wrote(1)
		for _, n := range []string{"4", "5"} { // two events about one object
			event := `{"id":"evt_` + n + `","data":{"object":{"id":"in_1","n":` + n + `}}}`
			s.post(event, stripe(event, at)...).wrote(1)
		}
		// GitHub's published example. Its body is no record, and a webhook must still get 2xx.
		s.post("Hello, World!", append(github("c", "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"), ofType("application/json")...)...).counted(207, counts{Rejected: 1})
	}
	s.post("["+strings.Repeat(`{"source":"s","id":"1"},`, 10_000)+"{}]", ofType("application/cloudevents-batch+json")...).is(413)
	s.post(`{"n":9}`, plain("b", `{"n":1}`, now)...).is(401, "signature")
	s.post(`{"n":9}`, plain("b", `{"n":9}`, now.Add(-time.Hour))...).is(401, "clocks")
	s.post(`{"n":9}`, github("d", hexMAC("other", `{"n":9}`))...).is(401)
	s.post(`{"id":"evt_2"}`, stripe(`{"id":"evt_2"}`, now.Add(-time.Hour))...).is(401)
	s.call("POST", "/v1/documents/other", `{"n":9}`, plain("b", `{"n":9}`, now)...).is(401)
	s.get("/v1/documents/t", plain("b", "", now)...).is(401)
	r.wantRows("SELECT n FROM t ORDER BY n", "1", "2", "3", "4", "5")
	r.wantRows("SELECT source, position FROM rowdock_rejects", "github|delivery c")
}
