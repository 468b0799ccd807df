package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A subscriber reads server-sent events as a browser would.
type subscriber struct {
	server *server
	body   *http.Response
	lines  *bufio.Scanner
	lastID string
}

type change struct {
	Op, Source string
	Document   json.RawMessage
}

func (s *server) subscribe(lastID string) *subscriber {
	s.rig.t.Helper()
	request, err := http.NewRequest("GET", s.base+"/v1/subscriptions/t", nil)
	must(s.rig.t, err)
	request.Header.Set("Authorization", "Bearer "+adminToken)
	request.Header.Set("Last-Event-ID", lastID)
	response, err := s.client.Do(request)
	must(s.rig.t, err)
	s.rig.t.Cleanup(func() { response.Body.Close() })
	if response.StatusCode != 200 || response.Header.Get("Content-Type") != "text/event-stream" {
		s.rig.t.Fatalf("subscribing after %q: %s", lastID, response.Status)
	}
	return &subscriber{s, response, bufio.NewScanner(response.Body), lastID}
}

func (s *subscriber) next() (c change) {
	t := s.server.rig.t
	t.Helper()
	for s.lines.Scan() {
		if id, ok := strings.CutPrefix(s.lines.Text(), "id: "); ok {
			s.lastID = id
		} else if data, ok := strings.CutPrefix(s.lines.Text(), "data: "); ok {
			must(t, json.Unmarshal([]byte(data), &c))
			return c
		}
	}
	t.Fatalf("the stream ended after %s: %v", s.lastID, s.lines.Err())
	return c
}

func (s *subscriber) want(changes ...string) {
	s.server.rig.t.Helper()
	for _, want := range changes {
		if c := s.next(); strings.TrimSpace(c.Op+" "+c.Source+" "+string(c.Document)) != want {
			s.server.rig.t.Fatalf("event %s: got %s %s %s, want %s", s.lastID, c.Op, c.Source, c.Document, want)
		}
	}
}

func TestFeedHasEveryWritersChanges(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(shopTables)
		s := r.serve(shopConfig)
		s.post(`{"op":1,"id":9}`).wrote(1)
		live := s.subscribe("")
		s.post(lines(`{"op":1,"id":1,"total":1.25,"lines":[{"sku":"a\nb"}]}`, `{"op":1,"id":1}`, `{"op":2,"id":1,"customer":{"name":"x"}}`, `{"op":3,"id":1}`), as("shop-token")...).is(207)
		r.loadFile("a.csv", "id\n2\n2\n").exits(withRejects)
		r.loadFile("undone.csv", "id\n3\n2\n", "--atomic").exits(unfinished)
		r.loadFile("dry.csv", "id\n4\n", "--dry-run").exits(clean)
		r.loadFile("b.csv", "id\n5\n", "--refresh-where", "id = 2").exits(clean)
		r.rejectsCommand("retry", "--load", r.rows("SELECT load_id FROM rowdock_rejects WHERE source = 'a.csv'")[0]).exits(clean)
		changes := []string{
			`insert shop {"id":1,"customer":null,"total":1.25,"lines":[{"order_id":1,"sku":"a\nb","qty":null}]}`,
			`update shop {"id":1,"customer":"x","total":1.25}`, `delete shop {"id":1}`,
			`insert a.csv {"id":2,"customer":null,"total":null}`, "refresh", `insert b.csv {"id":5,"customer":null,"total":null}`,
			`insert a.csv {"id":2,"customer":null,"total":null}`,
		}
		live.want(changes...)
		s.subscribe("3").want(changes[2:]...)
		s.subscribe("oldest").want(`insert admin {"id":9,"customer":null,"total":null}`)
		s.get("/v1/subscriptions/t?after=99").is(410)
		s.get("/v1/subscriptions/secrets").is(404, "publish")
		s.call("DELETE", "/v1/subscriptions/t", "").is(422)
		s.stop() // which subscribers must not hold up
	})
}

func TestFeedHasGeneratedValuesAndExpires(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec("CREATE TABLE t (id {serial}, tier varchar(9) DEFAULT 'basic', n integer); CREATE TABLE log (n integer)")
		s := r.serve("documents: {t: {publish: true, keep_feed: 1s}, log: {publish: true}}")
		live := s.subscribe("0")
		s.post(`[{"n":5},{"n":6}]`).wrote(2)
		s.call("POST", "/v1/documents/log", `[{"n":5},{"n":5}]`).wrote(2)
		live.want(`insert admin {"id":1,"tier":"basic","n":5}`, `insert admin {"id":2,"tier":"basic","n":6}`)
		await(t, "the changes to expire", func() bool { return r.rows("SELECT count(*) FROM rowdock_changes")[0] == "1" })
		s.get("/v1/subscriptions/t?after=1").is(410, "keep_feed")
		late := s.subscribe("2")
		s.post(`{"n":7}`).wrote(1)
		late.want(`insert admin {"id":3,"tier":"basic","n":7}`)
	})
}

// Transactions of several sources and instances commit in any order, while a subscriber keeps reconnecting.
func TestFeedMissesAndRepeatsNothing(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(items)
		const config, senders, each = "documents: {t: {publish: true}}", 8, 25
		instances := []*server{r.serve(config), r.serve(config, "--state", "other")}
		stalled := instances[0].subscribe("")
		sent := make(chan error, 1)
		go func() {
			_, err := together(senders, func(i int) (got reply, err error) {
				for n := 0; n < each && err == nil; n++ {
					got, err = instances[i%2].try("POST", "/v1/documents/t", fmt.Sprintf(`{"id":%d,"qty":1}`, 1000*(i+1)+n), from(fmt.Sprint("s", i), "Idempotency-Key", fmt.Sprint(n))...)
					if got.status == 503 { // two processes take turns at one SQLite file
						n--
					}
				}
				return got, err
			})
			sent <- err
		}()

		var ids []string
		last := map[string]int{}
		for sub := instances[1].subscribe("0"); len(ids) < senders*each; {
			c := sub.next()
			var row struct{ ID int }
			must(t, json.Unmarshal(c.Document, &row))
			if ids = append(ids, strconv.Itoa(row.ID)); row.ID <= last[c.Source] || sub.lastID != strconv.Itoa(len(ids)) {
				t.Fatalf("event %s is number %d, and has %d after %d", sub.lastID, len(ids), row.ID, last[c.Source])
			}
			if last[c.Source] = row.ID; len(ids)%17 == 0 {
				sub.body.Body.Close()
				sub = instances[len(ids)%2].subscribe(sub.lastID)
			}
		}
		must(t, <-sent)
		slices.Sort(ids)
		must(t, differ("changes", ids, r.rows("SELECT id FROM t ORDER BY id")))
		instances[0].awaitStat("handlers.in_use", "0")
		stalled.next()
	})
}
