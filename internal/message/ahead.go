package message

import (
	"errors"
	"slices"

	"github.com/rowdock/rowdock/internal/config"
)

// While the database works on one commit of a backlog, the next is read and
// converted. That is a guess: it uses only what the writer knows already, and is
// dropped unless this commit succeeds and the next call starts with the same messages.

var errUnknown = errors.New("that takes a look at the database")

// readAhead starts on the messages behind the commit's. Its result waits for that, and keeps it or not.
func (c *commit) readAhead() (finish func(keep bool)) {
	if behind := len(c.messages) - c.n; !c.Unattended || behind <= c.n/8 { // too few for a commit of their own
		return func(bool) {}
	}
	next := &commit{Writer: c.Writer, ctx: c.ctx, messages: c.messages[c.n:], guessing: true}
	done := make(chan error, 1)
	go func() { done <- next.gather() }()
	return func(keep bool) {
		// A large body holds files open.
		large := func(u unit) bool { return slices.ContainsFunc(u.pieces, func(p *piece) bool { return p.rest != nil }) }
		if <-done != nil || !keep || slices.ContainsFunc(next.units, large) {
			next.free()
			return
		}
		next.messages = slices.Clone(next.messages[:next.n])
		c.ahead = next
	}
}

// begin gathers the commit's messages, unless that was done ahead.
func (c *commit) begin() error {
	ahead := c.ahead
	if c.ahead = nil; ahead != nil && len(c.kinds) > 0 && slices.Equal(ahead.messages, c.messages[:min(ahead.n, len(c.messages))]) {
		c.progress = ahead.progress
		return nil
	} else if ahead != nil {
		ahead.free()
	}
	return c.gather()
}

// known is Writer.kind, unless that would be a change.
func (c *commit) known(d *config.Document) (*kind, error) {
	if c.guessing && c.kinds[d] == nil {
		return nil, errUnknown
	}
	return c.kind(c.ctx, d)
}

func (p *progress) free() {
	for _, u := range p.units {
		for _, piece := range u.pieces {
			piece.free()
		}
	}
}
