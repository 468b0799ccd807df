package e2e

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhoMayDoWhat(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec(shopTables)
	s := r.serve(shopConfig)
	const document = `{"op":4,"id":1}`
	for _, c := range []struct {
		method, path string
		shop, reader int
	}{
		{"POST", "/v1/documents/t", 200, 403}, {"GET", "/v1/documents/t/1", 200, 200}, {"GET", "/v1/documents/t", 200, 200},
		{"POST", "/v1/documents/secrets", 403, 403}, {"GET", "/v1/documents/secrets", 403, 403}, {"GET", "/v1/subscriptions/secrets", 403, 403},
		{"GET", "/v1/queries/big?min=1", 200, 403}, {"GET", "/v1/queries/named?name=a", 403, 403},
		{"GET", "/v1/stats", 403, 403}, {"GET", "/metrics", 403, 403}, {"GET", "/v1/rejects", 403, 403}, {"PUT", "/v1/modes/shop", 403, 403},
		{"POST", "/v1/reload", 403, 403}, {"DELETE", "/v1/subscriptions/t", 403, 403},
	} {
		s.call(c.method, c.path, document, as("shop-token")...).is(c.shop)
		s.call(c.method, c.path, document, as("reader-token")...).is(c.reader)
		s.call(c.method, c.path, document, as("shop-toke")...).is(401)
	}
	s.post(document, append(as("shop-token"), from("reader")...)...).is(403)
	s.post(document, from("a\tb")...).is(400)
	s.post(document, from("SYSTEM")...).is(400)
	s.call("PATCH", "/v1/documents/t", "").is(405, "GET, POST")
	s.get("/v2/x").is(404)
	if log := s.stop().stderr; strings.Contains(log, "-token") {
		t.Errorf("the log has a token: %s", log)
	}
}

func TestOwnTablesAreNoDocuments(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.exec(items)
		s := r.serve("sources: {a: {token: a, write: [rowdock_modes], read: [ROWDOCK_rejects]}}")
		s.get("/v1/types").is(200, `{"types":["t"]}`)
		for _, name := range []string{"rowdock_modes", "ROWDOCK_rejects", "pg_authid", "sqlite_schema", "mysql.user", r.db.Schema + ".rowdock_modes"} {
			s.get("/v1/documents/" + name).is(404)
			s.call("POST", "/v1/documents/"+name, `{"source":"a"}`).is(404)
		}
		s.call("POST", "/v1/documents/rowdock_modes", `{"source":"a"}`, as("a")...).is(404)
		s.get("/v1/documents/ROWDOCK_rejects", as("a")...).is(404)
		s.stop()
		r.write("rowdock.yaml", "documents: {t: {table: rowdock_modes}}")
		r.run("serve", "--listen", "127.0.0.1:0").exits(misuse).says("own tables")
	})
}

func TestAdminTokenIsMadeOnce(t *testing.T) {
	r := postgresRig(t)
	role := r.dropPrivileges()
	r.token = ""
	first := r.serve("").stop()
	kept, err := os.ReadFile(filepath.Join(r.dir, "state", "token"))
	must(t, err)
	token := strings.TrimSpace(string(kept))
	first.prints(token)

	s := r.serve("")
	s.get("/v1/stats", as(token)...).is(200)
	s.get("/v1/stats", as("")...).is(401)
	r.beside("mode", "list").exits(clean)
	seen := s.get("/v1/stats", as(token)...).body
	second := s.stop()
	if seen += first.stderr + second.stdout + second.stderr; strings.Contains(seen, token) || strings.Contains(seen, role+"-word") {
		t.Errorf("a secret is shown: %s", seen)
	}
	for _, name := range []string{"state", "state/token"} {
		if info, err := os.Stat(filepath.Join(r.dir, name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("others may read %s: %v", name, err)
		}
	}
}

func TestReload(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec(items)
	const good = "documents: {t: {}}\nsources: {a: {token: old, write: [t]}}"
	s := r.serve(good)
	for config, says := range map[string]string{
		"documents: {t: {kee: id}}":                                  "line 1",
		"documents: {t: {fields: {quantity: n}}}":                    "did you mean qty",
		"documents: {t: {table: gone}}":                              "no table gone",
		"queries: {q: {sql: SELECT nothing FROM t}}":                 "the query q",
		"sources: {a: {token: " + adminToken + "}}":                  "admin token",
		"database: sqlite:other.db":                                  "restart",
		"sources: {a: {token: x}, b: {token: x}}":                    "its own",
		"documents: {t: {}}\nsources: {a: {write: u}}":               "line 2",
		"max_handlers: 1\nsources: {a: {separate_connection: true}}": "at least 2",
	} {
		r.write("rowdock.yaml", config)
		s.call("POST", "/v1/reload", "").is(422, says)
	}
	const stamped = "documents: {t: {}, u: {table: t, op: update, load_id_column: qty}}\nsources: {a: {token: old, write: [%s]}}"
	r.write("rowdock.yaml", fmt.Sprintf(stamped, "t, u"))
	s.call("POST", "/v1/reload", "").is(422, "load_id_column is for files")
	r.write("rowdock.yaml", fmt.Sprintf(stamped, "t"))
	s.call("POST", "/v1/reload", "").is(200)
	must(t, os.Remove(filepath.Join(r.dir, "rowdock.yaml")))
	s.call("POST", "/v1/reload", "").is(422)
	s.post(`{"id":1,"qty":1}`, as("old")...).wrote(1)

	r.write("rowdock.yaml", strings.NewReplacer("old", "new", "t: {}", "t: {op: upsert}").Replace(good))
	s.call("POST", "/v1/reload", "").is(200)
	s.post(`{"id":1,"qty":2}`, as("old")...).is(401)
	s.post(`{"id":1,"qty":2}`, as("new")...).wrote(1)
}

// begin sends the start of a request, and returns what reads its answer's status.
func (s *server) begin(length int, start string) func() int {
	u, _ := url.Parse(s.base)
	conn, err := net.Dial("tcp", u.Host)
	must(s.rig.t, err)
	s.rig.t.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, "POST /v1/documents/t HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", adminToken, length, start)
	must(s.rig.t, err)
	return func() int {
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		must(s.rig.t, err)
		return response.StatusCode
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec(items)
	s := r.serve("max_body: 100kB\nmax_queued: 120kB\nclient_timeout: 1h")
	padded := func(n int) string { return `{"id":1,"qty":1}` + strings.Repeat(" ", n-16) }
	s.post(gzipped(t, padded(100_001)), "Content-Encoding", "gzip").is(413, "max_body")
	if status := s.begin(1<<40, "")(); status != 413 {
		t.Errorf("a claimed terabyte got %d", status)
	}
	s.post(padded(100_000)).wrote(1)
	s.begin(100_000, padded(90_000))
	s.awaitStat("queued_bytes", "100001")
	s.post(padded(30_000)).is(503, "Overloaded")
	s.begin(15_000, "")
	s.begin(15_000, "")
	s.awaitStat("queued_bytes", "130003")
	s.post(`{"id":2,"qty":1}`).wrote(1)
	s.setMode("a", "OPEN")
	s.signal(os.Kill)

	if status := r.serve("client_timeout: 300ms").begin(100, `{"id":3,"qty":1}`)(); status != 408 {
		t.Errorf("a stalled body got %d", status)
	}
	r.wantRows("SELECT count(*) FROM t", "2")
}

func TestTLS(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec(items)
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	lender.Close()
	certificate := lender.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	must(t, err)
	r.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})))
	r.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	r.run("serve", "--listen", "127.0.0.1:0", "--tls-cert", "cert.pem").exits(misuse).says("tls_key")

	s := r.serve("tls_cert: cert.pem\ntls_key: key.pem")
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	s.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	s.post(`{"id":1,"qty":1}`).wrote(1)
	r.beside("mode", "set", "SYSTEM", "CLOSED_ERROR").exits(clean)
	s.base = strings.Replace(s.base, "https:", "http:", 1)
	if got, err := s.try("GET", "/healthz", ""); err == nil && got.status == 200 {
		t.Error("it answers without TLS")
	}
}
