package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

const (
	shopTables = `CREATE TABLE t (id integer PRIMARY KEY, customer varchar(40), total numeric(8,2));
		CREATE TABLE t_lines (order_id integer, sku varchar(20), qty integer, PRIMARY KEY (order_id, sku), FOREIGN KEY (order_id) REFERENCES t (id));
		CREATE TABLE secrets (id integer PRIMARY KEY);`
	shopConfig = `
documents:
  t: {op_field: op, fields: {customer: customer.name}, children: {lines: {table: t_lines}}, publish: true}
  secrets: {}
queries:
  big: {sql: "SELECT id, ':min ?' AS label FROM t WHERE total > :min AND total > :min - 1 ORDER BY id -- :not"}
  named: {sql: "SELECT id FROM t WHERE customer = :name"}
sources:
  shop: {token: shop-token, write: [t], read: [t, big]}
  reader: {token: reader-token, read: [t]}
`
)

func TestReadDocuments(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(shopTables)
		s := r.serve(shopConfig)
		s.post(numbered(1, 25, `{"op":1,"id":#,"customer":{"name":"c#"},"total":#.25,"lines":[{"sku":"b","qty":#},{"sku":"a"}]}`)).wrote(25)
		const odd = `'; DROP TABLE t; --"\`
		s.post(fmt.Sprintf(`{"op":1,"id":26,"customer":{"name":%q}}`, odd)).wrote(1)

		s.get("/v1/documents/t/7").is(200, `{"id":7,"customer":"c7","total":7.25,"lines":[{"order_id":7,"sku":"a","qty":null},{"order_id":7,"sku":"b","qty":7}]}`)
		s.get("/v1/documents/t/99").is(404)
		s.get("/v1/documents/t/x").is(400, "whole number")
		s.get("/v1/documents/t/1/2").is(400, "(id)")

		// ids pages through a list, and checks that each document has its own children.
		ids := func(filter string) (all []string) {
			for cursor := ""; cursor != "null" && (cursor != "" || all == nil); {
				page := s.get("/v1/documents/t?limit=4&cursor=" + cursor + "&" + filter).is(200)
				for i := 0; page.at(fmt.Sprint("documents.", i)) != ""; i++ {
					id := page.at(fmt.Sprint("documents.", i, ".id"))
					if all = append(all, id); id != "26" && page.at(fmt.Sprint("documents.", i, ".lines.1.qty")) != id {
						page.fail("want the lines of %s", id)
					}
				}
				if cursor = page.at("next"); cursor == "" {
					break
				}
			}
			return all
		}
		for filter, where := range map[string]string{
			"": "1 = 1", "total.gte=5.25&total.lt=20": "total >= 5.25 AND total < 20", "id.gt=20&ID.lte=24": "id > 20 AND id <= 24",
			"customer=c3&customer=c12": "id IN (3, 12)", "total.null=true": "id = 26", "total=7.254": "1 = 0", "customer=" + url.QueryEscape(odd): "id = 26",
		} {
			must(t, differ(filter, ids(filter), r.rows("SELECT id FROM t WHERE "+where+" ORDER BY id")))
		}
		for _, bad := range []string{"custmer=a", "total.gte=x", "limit=0", "cursor=x", "id=1;2", "id%22--=1", "id>=5"} {
			s.get("/v1/documents/t?" + bad).is(400)
		}

		s.get("/v1/queries/big?min=24").is(200, `{"rows":[{"id":24,"label":":min ?"},{"id":25,"label":":min ?"}]}`)
		s.get("/v1/queries/named?name="+url.QueryEscape(odd)).is(200, `[{"id":26}]`)
		s.get("/v1/queries/named?name=0").is(200, `[]`)
		s.get("/v1/queries/big").is(400, "min")
		s.get("/v1/queries/big?min=1&max=2").is(400, "max")
		s.get("/v1/queries/none").is(404)
	})
}

// Reads that arrive together share a query.
func TestEachOfManyReadersGetsItsOwnAnswer(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(shopTables)
		s := r.serve(shopConfig)
		s.post(numbered(1, 9, `{"op":1,"id":#,"customer":{"name":"c#"},"lines":[{"sku":"a","qty":#}]}`)).wrote(9)
		keys := strings.Fields("1 2 3 3 4 5 6 7 8 9 07 8.0 99 x 1/2")
		alone := map[string]reply{}
		for _, key := range keys {
			alone[key] = s.get("/v1/documents/t/" + key)
		}
		_, err := together(2*len(keys), func(i int) (got reply, err error) {
			for n := 0; n < 10 && err == nil; n++ {
				key := keys[(i+n)%len(keys)]
				if got, err = s.try("GET", "/v1/documents/t/"+key, ""); err == nil && (got.status != alone[key].status || got.body != alone[key].body) {
					err = fmt.Errorf("%s: got %s, and alone %s", key, got.body, alone[key].body)
				}
			}
			return got, err
		})
		must(t, err)
	})
}

func TestKeysOfEveryShape(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec("CREATE TABLE t (a varchar(9), b date, at {instant}, ok boolean, PRIMARY KEY (a, b)); CREATE TABLE log (n integer)")
		s := r.serve("")
		s.post(`[{"a":"x/y é","b":"2025-01-02","at":"2025-01-02T04:00:00+01:00","ok":true},{"a":"x/y é","b":"2025-01-03"},{"a":"z","b":"2025-01-01"}]`).wrote(3)
		s.get("/v1/documents/t/x%2Fy%20%C3%A9/2025-01-02").is(200, `{"a":"x/y é","b":"2025-01-02","at":"2025-01-02T03:00:00`, map[bool]string{true: `"ok":1}`, false: `"ok":true}`}[r.db.Kind == "mysql"])
		next := s.get("/v1/documents/t?limit=1").at("next")
		s.get("/v1/documents/t?limit=1&cursor="+next).is(200, `"b":"2025-01-03"`)

		s.call("POST", "/v1/documents/log", "n\n3\n1\n1\n").wrote(3)
		s.get("/v1/documents/log/1").is(400, "no key")
		next = s.get("/v1/documents/log?limit=1").at("next")
		s.get("/v1/documents/log?cursor="+next).is(200, `{"documents":[{"n":1},{"n":3}],"next":null}`)
	})
}

func TestReadingWhereValuesHaveTheirOwnTypes(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec("CREATE TABLE t (k PRIMARY KEY, code text); INSERT INTO t VALUES (5, '1.1'), ('10', '1.10'), ('20', '2')")
	s := r.serve(`queries: {code: {sql: "SELECT k FROM t WHERE code = :c"}, sum: {sql: "SELECT count(*) AS n FROM t HAVING count(*) >= :least"}}`)
	s.get("/v1/queries/code?c=1.10").is(200, `[{"k":"10"}]`)
	s.get("/v1/queries/sum?least=2.50").is(200, `[{"n":3}]`)
	s.get("/v1/documents/t/20").is(200, `"k":"20"`)
	cursor := ""
	for _, want := range []string{`"k":5`, `"k":"10"`, `"k":"20"`} {
		cursor = s.get("/v1/documents/t?limit=1&cursor="+cursor).is(200, want).at("next")
	}
}

func TestQueriesCannotWrite(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(items + "INSERT INTO t VALUES (1, 1, 'a')")
		s := r.serve(`queries: {one: {sql: "DELETE FROM t"}, two: {sql: "COMMIT; DELETE FROM t"}}`)
		s.get("/v1/queries/one").is(500)
		s.get("/v1/queries/two").is(500)
		s.post(`{"id":2,"qty":1}`).wrote(1)
		r.wantRows("SELECT count(*) FROM t", "2")
	})
}

func TestRejectsAndLoadsThroughTheAPI(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec("CREATE TABLE t (id integer PRIMARY KEY, qty integer, event text)")
		r.loadFile("t.csv", "id,qty\n1,1\n2,many\n").exits(withRejects)
		s := r.serve("documents: {t: {fields: {event: $header.X-Event}}}")
		s.post(lines(`{"id":3,"amount":3}`, `{"id":4,"amount":4}`, `{"id":5,"qty":"x"}`), from("shop", "X-Event", "sale", "X-Api-Key", "hush")...).is(422)
		r.wantRows("SELECT count(*) FROM rowdock_rejects WHERE envelope LIKE '%hush%'", "0")

		s.get("/v1/loads").is(200, `"file":"t.csv"`, `"open_rejects":1`)
		s.get("/v1/rejects/groups?table=t").is(200, `"source":"shop"`, `"count":2`)
		page := s.get("/v1/rejects?limit=3").is(200, `"raw":"2,many"`)
		last := s.get("/v1/rejects?cursor="+page.at("next")).is(200, `"next":null`).at("rejects.0.id")

		// A retry goes by today's mapping, with the request's headers.
		r.write("rowdock.yaml", "documents: {t: {fields: {event: $header.X-Event, qty: amount}}}")
		s.call("POST", "/v1/reload", "").is(200)
		s.call("POST", "/v1/rejects/retry", `{"code":"extra_field"}`).wrote(2)
		s.call("POST", "/v1/rejects/retry", `{"ids":[`+page.at("rejects.0.id")+`],"raw":"2,2"}`).wrote(1)
		s.call("POST", "/v1/rejects/retry", `{"ids":[]}`).wrote(0)
		s.call("POST", "/v1/rejects/drop", `{}`).is(400)
		s.call("POST", "/v1/rejects/drop", `{"table":"t","cod":"x"}`).is(400)
		s.call("POST", "/v1/rejects/drop", `{"ids":[`+last+`]}`).is(200, `{"dropped":1}`)
		r.wantRows("SELECT id, qty, event FROM t ORDER BY id", "1|1|NULL", "2|2|NULL", "3|3|sale", "4|4|sale")
		r.wantRejects()

		// Nothing would make a message's reject anew, so clearing the history leaves it open.
		s.post(`{"id":"x"}`).is(422)
		r.run("loads", "forget", "--table", "t").exits(clean)
		r.run("loads", "prune", "--older-than", "0s").exits(clean)
		r.run("rejects", "retry", "--config", "rowdock.yaml").exits(withRejects).says("1 rejected again")
		if strings.Contains(s.get("/v1/loads").body, "admin") {
			t.Error("a source is listed as a load")
		}
	})
}
