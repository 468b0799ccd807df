package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const consoleTable = "CREATE TABLE t (id bigint PRIMARY KEY, name text, qty bigint CHECK (qty > 0))"

// The flows share one browser, since it is slow to start. Each has a server of its own.
// They do not run beside other tests, which would starve the browser.
func TestConsole(t *testing.T) {
	shared := startBrowser(t)
	for _, flow := range []struct {
		name, config string
		run          func(*browser, *server, *rig)
	}{
		{"overview", "sources: {shop: {token: shop-token, write: [t]}, warehouse: {folder: {path: inbox, settle: 1h}, document: t}}", watchAndSteer},
		{"rejects", "", mendRejects},
		{"overwriting", "documents: {t: {op: upsert}}", retryAnUpsert},
		{"uploads", "", loadAFile},
		{"running loads", "", watchLoads},
	} {
		t.Run(flow.name, func(t *testing.T) {
			b, r := &browser{t, shared.session}, newRig(t, "sqlite")
			r.exec(consoleTable)
			r.write("inbox/unsettled.csv", "id\n")
			s := r.serve(flow.config)
			b.post("/url", object{"url": s.base})
			b.fill("Admin token", adminToken+enter)
			b.sees("main", "No source is stuck")
			flow.run(b, s, r)
			b.wantNoFaults()
		})
	}
}

func watchAndSteer(b *browser, s *server, r *rig) {
	s.post(`[{"id":1},{"id":2},{"id":3,"qty":"many"}]`, from("shop")...).is(207)
	b.sees(".source", "shop", "Open", "Written 2 Rejected 1 Deferred 0")
	b.sees(".source + .source", "warehouse folder", "Lag 1")
	b.holds(`[...document.querySelectorAll(".source:first-child path")].every((bars) => bars.getBBox().height > 0)`)

	// By keyboard alone: the first choice follows the last.
	b.until(func() error {
		b.press(tab)
		return differ("the focus", []string{b.eval("document.activeElement.ariaLabel")}, []string{"Mode of shop: Open"})
	})
	b.press(enter + down + down + enter)
	b.sees(".concerns", "shop is deferring")
	s.post(`{"id":4}`, from("shop")...).is(200, "deferred")
	b.sees(".source", "Deferring", "Deferred 1")
	b.holds(`document.activeElement.ariaLabel === "Mode of shop: Deferring"`)

	b.click("Mode of shop")
	b.click("Discarding")
	b.click("Set mode")
	b.sees("dialog + dialog", "Discard the documents of shop?")
	b.press(escape)
	s.awaitStat("sources.shop.mode", "CLOSED_DEFER")
	b.holds(`document.querySelectorAll("dialog").length === 1 && !document.querySelector("[aria-busy]")`)
	b.click("Set mode")
	b.click("Discard documents")
	b.sees(".concerns", "shop is discarding")
	s.awaitStat("sources.shop.mode", "CLOSED_NOERROR")
	b.click("Change mode")
	b.click("Not set")
	b.click("Set mode")
	b.sees(".source", "Written 3 Rejected 1 Deferred 0")
	r.wantRows("SELECT id FROM t ORDER BY id", "1", "2", "4")

	b.click("Change quota")
	b.fill("The most database connections", "3"+enter)
	b.sees(".tiles", "of 3")
	s.awaitStat("handlers.quota", "3")

	r.exec("DROP TABLE t")
	s.post(`{"id":5}`, from("shop")...).is(500)
	b.sees(".concerns", "shop cannot write", "no table t")
	b.sees(".source", "Last error")
	fitsAPhone(b)

	b.click("Sign out")
	b.fill("Admin token", "shop-token"+enter)
	b.sees("[role=alert]:not([hidden])", "this needs the admin token")
	b.fill("Admin token", adminToken+enter)
	b.sees(".source", "shop")
	s.signal(os.Kill)
	b.sees("#offline", "out of date")
}

// fitsAPhone also checks that the page turns dark with the system.
func fitsAPhone(b *browser) {
	b.t.Helper()
	const red = `Number(getComputedStyle(document.body).backgroundColor.match(/\d+/))`
	b.holds(red + " > 200")
	b.emulate("setDeviceMetricsOverride", object{"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": false})
	b.emulate("setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": "dark"}}}) //nolint:misspell // CSS spells it so
	b.holds(red + " < 50 && innerWidth === 360 && document.documentElement.scrollWidth <= 360")
	b.emulate("clearDeviceMetricsOverride", object{})
	b.emulate("setEmulatedMedia", object{})
}

func mendRejects(b *browser, _ *server, r *rig) {
	const markup = `<img src=x onerror=alert(1)>`
	b.click("Rejects")
	b.sees("main", "No open rejects")
	r.loadFile("t.csv", "id,name,qty\n1,"+markup+",many\n2,b,5\n2,c,6\n"+numbered(10, 69, "#,d,0")).exits(withRejects)
	b.post("/refresh", object{})
	b.sees("tbody", "t t.csv 60", "qty is not a whole number t t.csv 1", "duplicate key (id) t t.csv 1")

	b.click("qty is not a whole number")
	b.sees("tbody", markup, "line 2")
	fitsAPhone(b)
	b.click(`qty: "many"`)
	b.sees(".raw", "1,"+markup+",many")
	b.holds(`document.querySelector("mark").textContent === "many" && !document.querySelector("main img")`)
	fitsAPhone(b)
	b.fill("Text to retry", "1,a,several")
	b.click("Retry")
	b.sees("main", "Rejected again", `"several" is not a whole number`)
	b.fill("Text to retry", "1,a,7")
	b.click("Retry")
	b.sees("main", "This group is empty")

	b.click("All rejects")
	b.click("duplicate key")
	b.sees("tbody", "2,c,6")
	r.exec("DELETE FROM t WHERE id = 2")
	b.click("Retry all")
	b.sees("main", "This group is empty") // the last retry's toast may still show
	b.sees("#toast", "Retried 1 reject: 1 written")
	r.wantRows("SELECT * FROM t ORDER BY id", "1|a|7", "2|c|6")

	b.click("All rejects")
	b.click("check")
	b.sees("tbody", "59,d,0")
	b.click("Show more")
	b.holds(`document.querySelectorAll("tbody tr").length === 60`)
	b.click("Drop all")
	b.sees("dialog", "Drop the whole group?")
	b.click("Drop")
	b.sees("#toast", "Dropped 60 rejects")
	r.wantRejects()
}

func retryAnUpsert(b *browser, s *server, r *rig) {
	s.post(`[{"id":1,"qty":"many"},{"id":1,"qty":9}]`).is(207)
	b.post("/url", object{"url": s.base + "/#/rejects/one?id=1"})
	b.fill("Text to retry", `{"id":1,"qty":2}`)
	b.click("Retry")
	b.sees("dialog", "Overwrite newer values?")
	r.wantRows("SELECT qty FROM t", "9")
	b.click("Overwrite")
	b.sees("#toast", "1 written")
	r.wantRows("SELECT qty FROM t", "2")
}

func (b *browser) choose(r *rig, name, content string) {
	b.t.Helper()
	r.write(name, content)
	b.act(control("Drop a file"), "value", object{"text": filepath.Join(r.dir, name)})
}

func loadAFile(b *browser, _ *server, r *rig) {
	const content = "Zip;Town\n00501;Holtsville\n00501;<b>Again</b>\n"
	b.click("Loads")
	b.sees("main", "No file has been loaded yet")
	b.choose(r, "Towns.csv", content)
	b.sees("form", "2 records for the new table towns", "zip TEXT", "00501 <b>Again</b>")
	fitsAPhone(b)
	b.fill("Table or document type", "t"+enter)
	b.sees("form [role=alert]", `"Zip"`, "no column")
	b.fill("Table or document type", "places"+enter)
	b.fill("Key", "zip"+enter)
	b.sees("form", "new table places")
	if r.hasTable("places") {
		b.t.Error("a preview created the table")
	}
	b.click("Load")
	b.sees("main", "Towns.csv → places 1 written, 1 rejected", "places insert finished 1 1 0 1")
	r.wantRows("SELECT * FROM places", "00501|Holtsville")
	r.load("Towns.csv", "--table", "places").exits(withRejects).alreadyLoaded()

	b.eval(`(data => (data.items.add(new File([arguments[0]], "Towns.csv")),
		document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer: data}))))(new DataTransfer())`, content)
	b.fill("Table or document type", "places"+enter)
	b.sees("form", "for the table places")
	b.click("Load")
	b.sees("main", "already loaded")
}

func watchLoads(b *browser, s *server, r *rig) {
	b.sees("main", "No source has sent anything yet")
	other := r.startLoad("-", "--table", "t", "--run-key", "a", "--batch-timeout", "10ms").feed("id\n1\n2\n")
	b.sees(".running", "stdin → t", "2 written")
	other.wait().exits(clean)

	conn, err := r.db.SQL.Conn(context.Background())
	must(b.t, err)
	defer conn.Close()
	_, err = conn.ExecContext(context.Background(), "BEGIN IMMEDIATE") // holds the next load up
	must(b.t, err)
	b.click("Loads")
	b.choose(r, "t.csv", "id\n3\n")
	b.sees("form", "1 record for the table t")
	b.click("Load")
	b.sees(".running:has(progress[value])", "t.csv → t", "0 written")
	b.click("Stop")
	b.click("Stop the load")
	b.sees("main", "Drop a file here")
	s.get("/v1/uploads").is(200, `"uploads":[]`)

	_, err = conn.ExecContext(context.Background(), "ROLLBACK")
	must(b.t, err)
	s.call("POST", s.upload("t.csv", "colour\nred\n")+"/load", "").is(200)
	b.sees(".running", `"colour" has no column`)
	b.click("Dismiss")
	b.holds(`!document.querySelector(".running")`)
}

func TestConsoleNeedsNoTokenAndAllowsNothingForeign(t *testing.T) {
	t.Parallel()
	s := newRig(t, "sqlite").serve("")
	page := s.get("/", as("")...).is(200, "<title>Rowdock")
	if policy := page.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		page.fail("the policy is %q", policy)
	}
	s.get("/console/missing.js").is(404)
	s.get("/v1/uploads", as("")...).is(401)
}

func TestFaultyFieldsAreMarked(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec("CREATE TABLE t (id bigint PRIMARY KEY, name text, unit_qty bigint NOT NULL); CREATE TABLE lines (t_id bigint REFERENCES t, n bigint)")
	r.write("nested.yaml", "documents: {t: {fields: {unit_qty: order.amount}, children: {lines: {}}}}")
	s := r.serve("")
	for i, c := range []struct{ file, before, want string }{
		{"a.csv", "id,name,Unit Qty\n", "1,x,«x»"},
		{"b.csv", "id,unit_qty,name\n", `1,«"2"" nails"»,é`},
		{"c.csv", "id,unit_qty,name\n", "1,«»,x"},
		{"d.csv", "id,name,unit_qty\n", "1,too,many,fields"},
		{"e.jsonl", "", `{"name":"é \"unitQty\": 1","id":1,"unitQty": «"x"»}`},
		{"f.xml", "<all>", "<t><id>1</id><name>x</name><unit_qty>«x»</unit_qty></t>"},
		{"nested-a.jsonl", "", `{"id":1,"order":{"amount":«1.5»}}`},
		{"nested-b.jsonl", "", `{"id":1,"order":{"amount":1},"lines":[{"n":1},{"n":«"x"»}]}`},
	} {
		content, args := c.before+strings.NewReplacer("«", "", "»", "").Replace(c.want), []string{}
		if strings.HasPrefix(c.file, "nested") {
			args = []string{"--config", "nested.yaml"}
		} else if c.before == "<all>" {
			content, args = content+"</all>", []string{"--records", "t"}
		}
		r.loadFile(c.file, content+"\n", args...).exits(withRejects)
		var reject struct {
			Parts []struct {
				Text   string
				Faulty bool
			}
		}
		must(t, json.Unmarshal([]byte(s.get(fmt.Sprint("/v1/rejects/", i+1)).is(200).body), &reject))
		got := ""
		for _, part := range reject.Parts {
			got += map[bool]string{false: part.Text, true: "«" + part.Text + "»"}[part.Faulty]
		}
		if got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	s.get("/v1/rejects/99").is(404, "no open reject 99")
}
