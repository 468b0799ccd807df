package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

const adminToken = "admin-token"

// A server is a running `rowdock serve`.
type server struct {
	*rig
	*process
	base   string
	client *http.Client
}

var listening = regexp.MustCompile(`"msg":"listening","url":"([^"]+)"`)

// serve writes rowdock.yaml, unless config is empty, and starts a server on a free port.
func (r *rig) serve(config string, args ...string) *server {
	r.t.Helper()
	if config != "" {
		r.write("rowdock.yaml", config)
	}
	p := r.start(append([]string{"serve", "--listen", "127.0.0.1:0", "--state", "state"}, args...)...)
	s := &server{rig: r, process: p, client: &http.Client{Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 100}}}
	r.t.Cleanup(s.client.CloseIdleConnections)
	await(r.t, "the server", func() bool {
		select {
		case <-p.done:
			p.wait().fail("it has ended")
		default:
		}
		if found := listening.FindStringSubmatch(p.stderr.String()); found != nil {
			s.base = found[1]
		}
		return s.base != ""
	})
	return s
}

// stop shuts the server down as a service manager would.
func (s *server) stop() result {
	s.rig.t.Helper()
	s.client.CloseIdleConnections()
	return s.signal(syscall.SIGTERM).exits(clean)
}

// A reply is an answer, and the server that gave it.
type reply struct {
	server *server
	what   string
	status int
	header http.Header
	body   string
}

// try makes a request as the admin. headers are names and values in turn.
func (s *server) try(method, path, body string, headers ...string) (reply, error) {
	request, err := http.NewRequest(method, s.base+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return reply{s, fmt.Sprintf("%s %s %.200q", method, path, body), response.StatusCode, response.Header, string(answer)}, err
}

// call is try for a request that must get an answer, and one that the API's description allows.
func (s *server) call(method, path, body string, headers ...string) reply {
	s.rig.t.Helper()
	r, err := s.try(method, path, body, headers...)
	if err != nil {
		s.rig.t.Fatalf("%s %s: %v\n%s", method, path, err, s.stderr.String())
	}
	if err := conforms(method, path, r); err != nil {
		r.fail("%v", err)
	}
	return r
}

func (s *server) get(path string, headers ...string) reply {
	s.rig.t.Helper()
	return s.call("GET", path, "", headers...)
}

// post sends a body of the document type t.
func (s *server) post(body string, headers ...string) reply {
	s.rig.t.Helper()
	return s.call("POST", "/v1/documents/t", body, headers...)
}

func (s *server) setMode(source, mode string) {
	s.rig.t.Helper()
	s.call("PUT", "/v1/modes/"+source, `{"mode":"`+mode+`"}`).is(200)
}

// stat returns a value of /v1/stats, by its names with dots between.
func (s *server) stat(path string) string {
	s.rig.t.Helper()
	return s.get("/v1/stats").is(200).at(path)
}

func (s *server) awaitStat(path, want string) {
	s.rig.t.Helper()
	await(s.rig.t, path+" to be "+want, func() bool { return s.stat(path) == want })
}

func as(token string) []string { return []string{"Authorization", "Bearer " + token} }

func from(source string, more ...string) []string {
	return append([]string{"Rowdock-Source", source}, more...)
}

func (r reply) fail(format string, args ...any) {
	r.server.rig.t.Helper()
	r.server.rig.t.Fatalf("%s: %s\nstatus %d\nbody: %.2000s\nlog: %.2000s", r.what, fmt.Sprintf(format, args...), r.status, r.body, r.server.stderr.String())
}

// is checks the status, and that the body has some phrases.
func (r reply) is(status int, phrases ...string) reply {
	r.server.rig.t.Helper()
	if access != "" && wantsDDL.MatchString(r.body) {
		r.server.rig.t.Skipf("the role may not create or alter tables")
	}
	if r.status != status {
		r.fail("want status %d", status)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.body, phrase) {
			r.fail("want it to have %s", phrase)
		}
	}
	return r
}

func (r reply) counted(status int, want counts) reply {
	r.server.rig.t.Helper()
	var got summary
	if err := json.Unmarshal([]byte(r.is(status).body), &got); err != nil || got.counts != want || got.Read != want.Written+want.Rejected+want.Skipped {
		r.fail("want %+v", want)
	}
	return r
}

func (r reply) wrote(n int) {
	r.server.rig.t.Helper()
	r.counted(200, counts{Written: n})
}

// at returns the JSON at a path in the body, without quotes if it is a string; or "".
func (r reply) at(path string) string {
	raw := json.RawMessage(r.body)
	for step := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if n, err := strconv.Atoi(step); err == nil && json.Unmarshal(raw, &list) == nil && n < len(list) {
			raw = list[n]
		} else if json.Unmarshal(raw, &object) == nil {
			raw = object[step]
		} else {
			return ""
		}
	}
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(bytes.TrimSpace(raw))
	}
	return text
}
