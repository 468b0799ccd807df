package document

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rowdock/rowdock/internal/value"
)

// Origin is what is known of a batch's records beside their fields.
type Origin struct {
	Source     string
	Load       int64 // the ledger's id
	LoadID     int64 // for the load id column
	ReceivedAt time.Time
	Number     func(i int) int64     // of record i within its load, from 1
	Envelope   func(i int) *Envelope // of the message that held record i; nil for a file
}

// Envelope is what comes with a message's body.
type Envelope struct {
	ReceivedAt time.Time   `json:"received_at,omitzero"`
	Header     http.Header `json:"header,omitempty"`
	Key        []byte      `json:"key,omitempty"`
	Subject    string      `json:"subject,omitempty"` // or topic, or routing key
	Time       time.Time   `json:"time,omitzero"`     // as the sender or the broker gives it
}

// Storable returns the envelope with NUL for the bytes of a header that are not UTF-8.
// A column refuses either, but JSON would turn the latter into valid text.
func (e Envelope) Storable() Envelope {
	e.Header = e.Header.Clone()
	for _, values := range e.Header {
		for i := range values {
			values[i] = strings.ToValidUTF8(values[i], "\x00")
		}
	}
	return e
}

// Encode spells an envelope for DecodeEnvelope.
func (e *Envelope) Encode() string {
	text, _ := json.Marshal(e.Storable()) // fails only on a year that no clock shows
	return string(text)
}

// DecodeEnvelope reads what Encode wrote. Anything else is an empty envelope.
func DecodeEnvelope(text string) *Envelope {
	e := &Envelope{}
	_ = json.Unmarshal([]byte(text), e)
	return e
}

func (o *Origin) envelope(i int) *Envelope {
	if o.Envelope == nil {
		return &Envelope{ReceivedAt: o.ReceivedAt}
	}
	return o.Envelope(i)
}

// below returns the origin of a child's rows, given that of its parent's.
func (o *Origin) below(child *Rows) *Origin {
	if o.Envelope == nil {
		return o
	}
	inner := *o
	inner.Envelope = func(row int) *Envelope { return o.Envelope(int(child.parents[row])) }
	return &inner
}

func (e *Envelope) variable(name string) (text []byte, form value.Form, found bool) {
	moment := e.ReceivedAt
	switch name {
	case "$key":
		return e.Key, value.Quoted, e.Key != nil
	case "$subject":
		return []byte(e.Subject), value.String, e.Subject != ""
	case "$time":
		moment = e.Time
	}
	return moment.UTC().AppendFormat(nil, "2006-01-02T15:04:05.999999Z"), value.String, !moment.IsZero()
}

// Mentions reports whether the type's paths and expressions may use a header.
func (t *Type) Mentions(header string) bool {
	text, _ := json.Marshal(t) // as it is for every load
	return strings.Contains(strings.ToLower(string(text)), "$header."+strings.ToLower(header))
}

// Keep returns what a retry needs of an envelope. Headers may hold secrets, so only those in use are kept.
func (p *Plan) Keep(e *Envelope) *Envelope {
	kept := *e
	kept.Header = nil
	for _, plan := range p.Tree() {
		paths := append(slices.Clone(plan.computed.mentioned), plan.OpField)
		for _, source := range plan.computed.sources {
			paths = append(paths, source.path)
		}
		for _, path := range paths {
			if name, ok := strings.CutPrefix(path, "$header."); ok && e.Header.Values(name) != nil {
				if kept.Header == nil {
					kept.Header = http.Header{}
				}
				kept.Header[http.CanonicalHeaderKey(name)] = e.Header.Values(name)
			}
		}
	}
	return &kept
}
