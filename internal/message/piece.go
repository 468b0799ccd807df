package message

import (
	"slices"
	"sync"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/engine"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/record"
)

// piece is one batch of records: those of several small messages, or some of a large one's.
type piece struct {
	record.Merger
	owners  []*Message // of each record
	reading reading
	routes  []*route
	steps   []*step

	// The first piece of a large message has the start of the rest.
	rest   *format.Reader
	second record.Batch
}

// step is the records of a piece that one route applies together.
type step struct {
	engine.Step
	*route
	records []record.Record
	owners  []*Message
}

var pieces = sync.Pool{New: func() any { return &piece{} }}

func newPiece(r reading) *piece {
	p := pieces.Get().(*piece)
	p.reading = r
	return p
}

func (p *piece) free() {
	if p.rest != nil {
		p.rest.Close()
	}
	p.Reset()
	for _, s := range p.steps {
		clear(s.owners)
	}
	clear(p.owners)
	p.owners, p.routes, p.steps, p.rest = p.owners[:0], nil, p.steps[:0], nil
	pieces.Put(p)
}

// own gives a message the records that have no owner yet.
func (p *piece) own(m *Message) {
	for len(p.owners) < len(p.Records) {
		p.owners = append(p.owners, m)
	}
}

// takes reports whether a message's records can join the piece.
func (p *piece) takes(m *Message, b *body) bool {
	return p.rest == nil && b.rest == nil && !p.Crowded() && p.reading.key == b.key && slices.Equal(p.owners[0].Types, m.Types)
}

// convert deals the records out to the routes, and converts them.
func (p *piece) convert(source string) {
	p.steps = p.steps[:0]
	origin := document.Origin{Source: source, Envelope: func(i int) *document.Envelope { return &p.owners[i].Envelope }}
	picker, free := document.NewPicker(&p.Batch, &origin), len(p.routes) == 1 || independent(p.routes)
	var s *step
	for i, one := range p.Records {
		n := 0 // the last route skips what none takes
		for n < len(p.routes)-1 && !picker.Takes(p.routes[n].engine.Plan, i) {
			n++
		}
		if s == nil || s.route != p.routes[n] {
			s = p.stepFor(p.routes[n], free)
		}
		s.records, s.owners = append(s.records, one), append(s.owners, p.owners[i])
	}
	for _, s := range p.steps {
		b := s.Batch()
		b.In = p.Batch
		b.In.Records = s.records
		b.Origin = document.Origin{Source: source, Load: s.load.ID, Envelope: func(i int) *document.Envelope { return &s.owners[i].Envelope }}
		s.engine.Plan.Convert(b)
	}
}

// stepFor returns a new step for a route, or with any order an earlier one.
func (p *piece) stepFor(r *route, anyOrder bool) *step {
	if anyOrder {
		if i := slices.IndexFunc(p.steps, func(s *step) bool { return s.route == r }); i >= 0 {
			return p.steps[i]
		}
	}
	n := len(p.steps)
	if p.steps = slices.Grow(p.steps, 1)[:n+1]; p.steps[n] == nil {
		p.steps[n] = &step{}
	}
	s := p.steps[n]
	s.route, s.records, s.owners = r, s.records[:0], s.owners[:0]
	return s
}
