package message

import (
	"slices"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// unit is some messages in a row, and their records.
type unit struct {
	messages []*Message
	pieces   []*piece
	strict   bool // a message with a bad record is left
	whole    bool // and they stand or fall together, so that their good records may have to be undone
}

// gather reads as many messages as make a transaction, before that begins.
func (c *commit) gather() error {
	c.progress = progress{firsts: map[string]*Message{}, counts: map[*config.Document]Counts{}}
	b := bodies.Get().(*body)
	defer bodies.Put(b)
	var records, size int
	for full := false; c.n < len(c.messages) && !full; {
		from, to := c.n, unitAt(c.messages, c.n)
		first, err := c.known(c.messages[from].Types[0])
		if from > 0 && (err != nil || slices.ContainsFunc(c.messages[from:to], func(m *Message) bool { return c.depends(m, first) })) {
			break
		} else if c.n = to; err != nil {
			return err
		}
		for i, m := range c.messages[from:to] {
			m.Result = Result{}
			c.identify(m)
			b.read(m, first)
			whole := first.strict() && (to-from > 1 || len(b.first.Records) > 1 || b.rest != nil)
			if last := c.lastUnit(); last == nil || i == 0 && (whole || last.whole || last.strict != first.strict()) {
				c.units = append(c.units, unit{strict: first.strict(), whole: whole})
			}
			c.lastUnit().add(m, b)
			records, size = records+len(b.first.Records), size+len(b.first.Data)
			full = full || b.rest != nil
		}
		most := first.settings.BatchSize
		full = full || records >= first.limit.Records || size >= first.limit.Bytes || most > 0 && records >= most || len(c.units) >= maxUnits
	}
	b.borrowed.Data = nil

	for _, u := range c.units {
		for _, p := range u.pieces {
			if err := c.prepare(p); err != nil {
				return err
			}
		}
	}
	return nil
}

// maxUnits keeps down the nested transactions of one commit.
const maxUnits = 24

func (c *commit) lastUnit() *unit {
	if len(c.units) == 0 {
		return nil
	}
	return &c.units[len(c.units)-1]
}

func (u *unit) add(m *Message, b *body) {
	u.messages = append(u.messages, m)
	if len(b.first.Records) == 0 {
		return
	}
	if len(u.pieces) == 0 || !u.pieces[len(u.pieces)-1].takes(m, b) {
		u.pieces = append(u.pieces, newPiece(b.reading))
	}
	p := u.pieces[len(u.pieces)-1]
	p.Merge(b.first)
	if p.own(m); b.rest != nil {
		p.rest, p.second, b.second = b.rest, b.second, p.second
	}
}

// prepare finds a piece's routes and converts it.
func (c *commit) prepare(p *piece) error {
	for _, d := range p.owners[0].Types {
		k, err := c.known(d)
		if err != nil {
			return err
		}
		r, err := c.route(k, &p.reading, &p.Batch)
		if err != nil {
			return err
		}
		p.routes = append(p.routes, r)
	}
	p.convert(c.Source)
	if learn := c.lesson(p); learn != nil && c.guessing {
		return errUnknown
	} else if learn != nil {
		return learn()
	}
	return nil
}

// lesson returns what must be done, outside a transaction, before a piece can be converted rightly; or nil.
func (c *commit) lesson(p *piece) (learn func() error) {
	for _, s := range p.steps {
		b := s.Batch()
		// Whether an XML element is a list shows only in the whole body.
		lists := p.reading.Elements && slices.ContainsFunc(s.table.Columns, func(c *store.Column) bool { return c.Type.Kind == value.JSON })
		var unsettled []*Message
		for i, outcome := range b.Outcomes {
			var code string
			if outcome.Status == document.Rejected {
				code = outcome.Reason.Code
			}
			if code == record.ExtraField && s.settings.Extra == document.ExtraAdd && c.surveyed[s.kind] < maxSurveys {
				return func() error { return c.extend(s.kind, &p.reading, &b.In) }
			}
			// A lone record is no evidence: the next would be read another way.
			m := s.owners[i]
			several := i > 0 && s.owners[i-1] == m || i+1 < len(s.owners) && s.owners[i+1] == m
			if m.settled == nil && (lists || code == value.Unsettled && several) && !slices.Contains(unsettled, m) {
				unsettled = append(unsettled, m)
			}
		}
		if unsettled != nil {
			return func() error {
				for _, m := range unsettled {
					c.settle(m, s.route, &p.reading)
				}
				return errAgain
			}
		}
	}
	return nil
}

// identify notes a message's ID, or that an earlier message of the commit has it too.
func (c *commit) identify(m *Message) {
	if m.ID == "" {
		return
	}
	if first := c.firsts[m.ID]; first != nil {
		m.Fate = Repeated
		c.twins = append(c.twins, m)
		return
	}
	c.firsts[m.ID] = m
	c.identified, c.ids = append(c.identified, m), append(c.ids, ledger.NewID(c.Source, m.ID))
}

// depends reports whether a message must wait for an earlier one with its ID, rather than share its result.
func (c *commit) depends(m *Message, k *kind) bool {
	first := c.firsts[m.ID]
	return first != nil && (first.Fingerprint != m.Fingerprint || k.strict())
}

// endBefore leaves a message and all after it to the next commit, and reports whether that leaves any for this one.
func (c *commit) endBefore(m *Message) bool {
	at := slices.Index(c.messages, m)
	for at > 0 && c.messages[at].Bound {
		at--
	}
	if at > 0 {
		c.messages = c.messages[:at]
	}
	return at > 0
}

// stops reports whether a message that is left ends the writing.
func (c *commit) stops(m *Message) bool {
	return m.Fate == Left && c.kinds[m.Types[0]].settings.OnError == config.OnErrorStop
}
