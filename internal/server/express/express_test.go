package express_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rowdock/rowdock/internal/server/express"
)

// echo says all that it was given, and in a header who called it.
func echo(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/in/panic":
		panic("on request")
	case "/in/unread":
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	body, err := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "text/plain")
	w.Header().Set("Express", fmt.Sprint(r.Context().Value(http.ServerContextKey) == nil))
	w.WriteHeader(http.StatusMultiStatus)
	fmt.Fprintf(w, "%s %s %s %v %q %v", r.Method, r.Host, r.URL, r.Header, body, err)
}

type site struct {
	*http.Server
	net.Listener
}

func newSite(t *testing.T, handler http.HandlerFunc) *site {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return &site{&http.Server{Handler: handler, ReadHeaderTimeout: time.Hour, IdleTimeout: time.Hour, ErrorLog: log.New(io.Discard, "", 0)}, listener}
}

func (s *site) start(t *testing.T) *site {
	go func() { _ = s.Serve(s.Listener) }()
	t.Cleanup(func() { s.Server.Close() })
	return s
}

func (s *site) startExpress(t *testing.T) *express.Listener {
	front := express.Listen(s.Listener, s.Server, "/in/")
	s.Listener = front
	s.start(t)
	return front
}

// send writes each part, and then says that no more will come.
func send(t rapid.TB, to net.Listener, parts ...string) *bufio.Reader {
	conn, err := net.Dial("tcp", to.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		for _, part := range parts {
			_, _ = io.WriteString(conn, part) // the server may have had enough
			time.Sleep(time.Millisecond)
		}
		_ = conn.(*net.TCPConn).CloseWrite()
	}()
	return bufio.NewReader(conn)
}

// answers reads up to the connection's end.
func answers(in *bufio.Reader) (texts, expressed []string) {
	for {
		response, err := http.ReadResponse(in, nil)
		if err != nil {
			return texts, expressed
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		texts = append(texts, fmt.Sprintf("%s %q %t %s", response.Status, response.Header["Content-Type"], response.Header["Date"] != nil, body))
		expressed = append(expressed, response.Header.Get("Express"))
	}
}

func post(path, headers, body string) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: h\r\n%sContent-Length: %d\r\n\r\n%s", path, headers, len(body), body)
}

var (
	plain = []string{
		post("/in/a?b=c", "X-One: 1\r\nx-one: 2\r\n", "body"), post("/in/a", "", ""), post("/in/a", "", post("/in/inner", "", "x")),
		post("/in/a", "", strings.Repeat("long", 3000)), post("/in/a", "X-Folded: a\r\n b\r\n", "x"), "POST /in/a HTTP/1.1\r\nHost: h\r\n\r\n",
		"POST /in/a HTTP/1.1\nHost: h\nContent-Length: 6\n\na\r\n\r\nb", post("/in/unread", "", "GET /in/a HTTP/1.1\r\n\r\n"),
	}
	others = []string{
		"GET /in/a HTTP/1.1\r\nHost: h\r\n\r\n", post("/elsewhere", "", "x"), post("/in/a", "", strings.Repeat("long", 5000)),
		post("/in/a", "Expect: 100-continue\r\n", "x"), post("/in/a", "X-Long: "+strings.Repeat("x", 20_000)+"\r\n", "x"),
		"POST /in/a HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\nContent-Length: 3\r\n\r\n1\r\nx\r\n0\r\n\r\n",
		"\r\n" + post("/in/a", "", "after an empty line"),
	}
	final = []string{
		"", post("/in/a", "Connection: close\r\n", "x"), post("/in/panic", "", "x"), strings.TrimSuffix(post("/in/a", "", "cut short"), "short"), "POST /in/a HT",
		post("/in/a", "Transfer-Encoding : chunked\r\n", "x"), post("/in/a", "Content-Length: 2\r\n", "x"), post("/in/a", "Host: other\r\n", "x"),
		post("/in/a", "X-Bad: \x01\r\n", "x"), post("/in/%zz", "", "x"), post("/in/a", "Expect: more\r\n", "x"),
		"POST /in/a HTTP/1.1\r\n\r\n", "POST /in/a HTTP/1.1\r\nHost: a b\r\n\r\n", "POST /in/a HTTP/1.0\r\nHost: h\r\n\r\n", "POST /in/a HTTP/3.0\r\nHost: h\r\n\r\n",
	}
)

func TestAnswersAreThoseOfTheServerAlone(t *testing.T) {
	alone, front := newSite(t, echo).start(t), newSite(t, echo).startExpress(t)
	compare := func(t rapid.TB, parts ...string) {
		want, _ := answers(send(t, alone.Listener, parts...))
		if got, _ := answers(send(t, front, parts...)); !slices.Equal(got, want) {
			t.Fatalf("%.300q\ngot  %.300q\nwant %.300q", parts, got, want)
		}
	}
	for _, request := range slices.Concat(plain, others, final) {
		compare(t, plain[0]+request)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := plain[0] + strings.Join(rapid.SliceOfN(rapid.SampledFrom(slices.Concat(plain, others)), 0, 4).Draw(t, "requests"), "")
		cut := rapid.IntRange(0, len(text)).Draw(t, "cut")
		compare(t, text[:cut], text[cut:])
	})
}

// Requests that are alike but for a few fields are amended rather than parsed.
func TestLikeRequestsGetTheAnswersOfTheServerAlone(t *testing.T) {
	forgetful := func(w http.ResponseWriter, r *http.Request) {
		echo(w, r)
		delete(r.Header, "Key")
	}
	alone, front := newSite(t, forgetful).start(t), newSite(t, forgetful).startExpress(t)
	rapid.Check(t, func(t *rapid.T) {
		oneOf := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }
		names := []string{oneOf("Key", "key", "Connection", "Pragma", "Content-Length", "Trailer"), oneOf("Key", "Other", "Content-Length")}
		var text string
		for range 4 {
			var fields string
			for _, name := range names {
				fields += name + ": " + oneOf("1", "1", "2", "02", "+2", "", "a b", " 1", "1 ", "\x01", "é", "close", "no-cache", "1\r\n 2", "1\nKey: 2", "1\r") + "\r\n"
			}
			text += strings.Replace(post(oneOf("/in/a", "/in/a", "/in/b"), fields, oneOf("x", "xy")), "Host: h", oneOf("Host: h", "Host: h", "Host: i"), 1)
		}
		want, _ := answers(send(t, alone.Listener, text))
		if got, _ := answers(send(t, front, text)); !slices.Equal(got, want) {
			t.Fatalf("%q\ngot  %q\nwant %q", text, got, want)
		}
	})
}

func TestTheServerKeepsAConnectionFromItsFirstOtherRequest(t *testing.T) {
	_, expressed := answers(send(t, newSite(t, echo).startExpress(t), plain[0]+plain[1]+others[0]+plain[0]))
	if want := []string{"true", "true", "false", "false"}; !slices.Equal(expressed, want) {
		t.Errorf("got %q, want %q", expressed, want)
	}
}

func TestSilentConnectionsAreClosed(t *testing.T) {
	s := newSite(t, echo)
	s.ReadHeaderTimeout, s.IdleTimeout = 200*time.Millisecond, 200*time.Millisecond
	front := s.startExpress(t)
	for _, sent := range []string{"", plain[0], "POST /in/a"} {
		conn, err := net.Dial("tcp", front.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		_ = conn.SetDeadline(time.Now().Add(time.Minute))
		_, writeErr := io.WriteString(conn, sent)
		if _, err = io.ReadAll(conn); errors.Join(writeErr, err, conn.Close()) != nil {
			t.Errorf("after %q: %v, %v", sent, writeErr, err)
		}
	}
}

func TestAnEarlierAnswersDeadlineIsOver(t *testing.T) {
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/in/a" {
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(200 * time.Millisecond))
		} else {
			time.Sleep(250 * time.Millisecond)
		}
	})
	if got, _ := answers(send(t, s.startExpress(t), post("/in/a", "", "")+post("/in/b", "", ""))); len(got) != 2 {
		t.Errorf("got %q, want two answers", got)
	}
}

func TestShutdownAwaitsAnAnswer(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		close(entered)
		<-release
		echo(w, r)
	})
	front := s.startExpress(t)
	idle, err := net.Dial("tcp", front.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer idle.Close()
	in := send(t, front, plain[0]+plain[0])
	<-entered
	if err := s.Shutdown(context.Background()); err != nil {
		t.Fatal(err)
	}
	close(release)
	front.Wait()
	response, err := http.ReadResponse(in, nil)
	if err != nil || response.StatusCode != http.StatusMultiStatus || !response.Close || response.Body.Close() != nil {
		t.Fatalf("got %v, %v", response, err)
	}
}

func TestTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate, and a client that trusts it
	lender.Close()
	s := newSite(t, echo)
	s.Listener = tls.NewListener(s.Listener, &tls.Config{Certificates: lender.TLS.Certificates, NextProtos: []string{"h2", "http/1.1"}})
	front := s.startExpress(t)
	for want, h2 := range map[string]bool{"HTTP/1.1 true": false, "HTTP/2.0 false": true} {
		transport := lender.Client().Transport.(*http.Transport).Clone()
		transport.ForceAttemptHTTP2 = h2
		response, err := (&http.Client{Transport: transport}).Post("https://"+front.Addr().String()+"/in/a", "", strings.NewReader("x"))
		if err != nil {
			t.Fatal(err)
		}
		if got := response.Proto + " " + response.Header.Get("Express"); got != want || response.Body.Close() != nil {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got, _ := answers(send(t, front, plain[0])); len(got) != 1 || !strings.HasPrefix(got[0], "400") {
		t.Errorf("without TLS: %q", got)
	}
}
