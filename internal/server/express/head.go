package express

import (
	"bytes"
	"net/http"
	"net/textproto"
	"strconv"
)

// A sender's requests on one connection mostly differ in a value or two of their
// heads, such as the length and a key. So the last one is amended, not parsed anew.

// head is a request without its body, and the lines that it was parsed from.
type head struct {
	request *http.Request
	text    []byte
}

var lineEnd = []byte("\r\n")

// keep remembers a request, if each of its fields is one line.
func (h *head) keep(r *http.Request, text []byte) {
	lines := 3 // the first, the host and the empty one
	for _, values := range r.Header {
		lines += len(values)
	}
	h.request, h.text = r, append(h.text[:0], text...)
	if r.Header["Pragma"] != nil || bytes.Count(text, lineEnd) != lines || bytes.Count(text, lineEnd[1:]) != lines {
		h.request = nil
	}
}

// amend returns the request that starts what has arrived, and the size of its head; or nil if that needs the parser.
func (h *head) amend(arrived []byte) (r *http.Request, size int) {
	if r, h.request = h.request, nil; r == nil {
		return nil, 0
	}
	rest := arrived
	for old := range bytes.Lines(h.text) {
		line := rest[:bytes.IndexByte(rest, '\n')+1]
		if !bytes.Equal(line, old) && (len(rest) == len(arrived) || !amendValue(r, old, line)) {
			return nil, 0
		}
		rest = rest[len(line):]
	}
	size = len(arrived) - len(rest)
	h.request, h.text = r, append(h.text[:0], arrived[:size]...)
	return r, size
}

// amendValue takes a line that gives another plain value in place of an old one, unless the parser would draw conclusions from it.
func amendValue(r *http.Request, old, line []byte) bool {
	colon := bytes.Index(old, []byte(": "))
	if colon < 0 || !bytes.HasPrefix(line, old[:colon+2]) {
		return false
	}
	name := textproto.CanonicalMIMEHeaderKey(string(old[:colon]))
	value, ended := bytes.CutSuffix(line[colon+2:], lineEnd)
	if !ended || len(r.Header[name]) != 1 || name == "Connection" || bytes.ContainsFunc(value, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return false
	}
	if r.Header[name] = []string{string(value)}; name != "Content-Length" {
		return true
	}
	length, err := strconv.ParseUint(r.Header[name][0], 10, 31)
	r.ContentLength = int64(length)
	return err == nil
}
