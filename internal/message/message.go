// Package message writes what arrives in small parts: HTTP requests, deferred
// documents and brokers' messages. Many share one transaction, and none is
// ever split between two.
package message

import (
	"encoding/json"
	"strconv"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// Message is a body of records, and what becomes of it.
type Message struct {
	Content
	// Types are its document types. The first whose where fits takes a record.
	Types []*config.Document
	// Fault, if set, makes the whole body one reject.
	Fault *record.Fault

	Result

	unreadable *record.Fault
	settled    map[string]value.Spelling // by a pass over the body; nil before one
}

// Content is what a sender gave.
type Content struct {
	Body     []byte      `json:"-"`
	Format   format.Name `json:"format,omitempty"`   // if empty: as the settings say, or the body shows
	Encoding string      `json:"encoding,omitempty"` // likewise
	document.Envelope

	// ID, if not empty, is the same for each delivery of the message, and for no other of its source.
	ID string `json:"id,omitempty"`
	// Fingerprint, if not 0, makes a repeat of the ID with other content a Conflict.
	Fingerprint int64 `json:"fingerprint,omitempty"`
	// Position says where it came from, in its rejects.
	Position string `json:"position,omitempty"`
	// Bound says that it commits with the message before it, and is left if that is.
	Bound bool `json:"bound,omitempty"`
}

// Result is what became of a message.
type Result struct {
	Fate Fate `json:"-"`
	Counts
	Rejects []Reject `json:"rejects"` // the first MaxRejects
}

// SkipAll makes a repeat's result say what this delivery did, rather than what the first did.
func (r *Result) SkipAll() { *r = Result{Counts: Counts{Read: r.Read, Skipped: r.Read}} }

// Fate is the kind of a result.
type Fate uint8

// The fates.
const (
	Taken    Fate = iota // each record is written, skipped or stored as a reject
	Repeated             // it was taken before, with this result
	Conflict             // its ID was taken with other content, and nothing is written
	Left                 // it has a bad record, so nothing is written and nothing stored
)

// Counts are those of records.
type Counts struct {
	Read     int64 `json:"read"`
	Written  int64 `json:"written"`
	Rejected int64 `json:"rejected"`
	Skipped  int64 `json:"skipped"`
}

// Add adds other counts.
func (c *Counts) Add(other Counts) {
	c.Read, c.Written, c.Rejected, c.Skipped = c.Read+other.Read, c.Written+other.Written, c.Rejected+other.Rejected, c.Skipped+other.Skipped
}

func (c *Counts) count(outcome document.Outcome) {
	switch c.Read++; {
	case outcome.Written():
		c.Written++
	case outcome.Status == document.Rejected:
		c.Rejected++
	default:
		c.Skipped++
	}
}

// undo counts the good records of a message that is left as skipped.
func (c *Counts) undo() { c.Written, c.Skipped = 0, c.Skipped+c.Written }

// Reject tells a sender of a bad record.
type Reject struct {
	Line    int64  `json:"line"`
	Column  string `json:"column,omitempty"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// MaxRejects is the most rejects that a result lists.
const MaxRejects = 100

// AppendJSON appends the result. Each request needs that, so the usual case is spelled by hand.
func (r *Result) AppendJSON(dst []byte) []byte {
	if len(r.Rejects) > 0 {
		text, _ := json.Marshal(*r) // numbers and strings always can be
		return append(dst, text...)
	}
	dst = strconv.AppendInt(append(dst, `{"read":`...), r.Read, 10)
	dst = strconv.AppendInt(append(dst, `,"written":`...), r.Written, 10)
	dst = strconv.AppendInt(append(dst, `,"rejected":`...), r.Rejected, 10)
	dst = strconv.AppendInt(append(dst, `,"skipped":`...), r.Skipped, 10)
	return append(dst, `,"rejects":[]}`...)
}
