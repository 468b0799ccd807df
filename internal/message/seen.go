package message

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// Ids are looked up before the rows are written, and stored with them. If
// another process stores one in between, the ledger's key refuses this
// transaction, and the next try finds the id. While a source repeats nothing,
// that refusal is left to find a repeat, and the look-up is saved.

// trustAfter is how many commits in a row must have had only new ids.
const trustAfter = 20

var skipSeen = &record.Fault{Cause: "seen before"}

// findSeen gives the messages that have been taken before their result.
func (c *commit) findSeen(tx store.Tx) error {
	if c.trusts = len(c.ids) > 0 && c.novel >= trustAfter; c.trusts || len(c.ids) == 0 {
		return nil
	}
	seen, err := c.ledger.FindSeen(c.ctx, tx, c.ids)
	if len(seen) == 0 {
		c.novel++
		return err
	}
	c.novel = 0
	for i, m := range c.identified {
		if first, found := seen[c.ids[i]]; found && first.Fingerprint != m.Fingerprint {
			m.Fate = Conflict
		} else if found {
			m.Fate, err = Repeated, json.Unmarshal(first.Answer, &m.Result)
		}
		if err != nil {
			return err
		}
	}
	if c.Unattended || c.Trial {
		return c.rejectConflicts()
	}
	return nil
}

// rejectConflicts makes a reject of each message whose id was another's, where no sender could be told of that.
func (c *commit) rejectConflicts() (err error) {
	const cause = "its key or id had been used with another body"
	for _, m := range c.messages[:c.n] {
		if first := c.firsts[m.ID]; first != nil && first.Fate == Conflict {
			m.ID = fmt.Sprint(m.ID, "\x00", m.Fingerprint) // so that the reject is not doubled either
			m.Fault, err = &record.Fault{Code: "key_reused", Cause: cause, Message: cause}, errAgain
		}
	}
	return err
}

// doubt ends a commit's trust that its messages are new.
func (c *commit) doubt() error {
	c.novel = 0
	return errAgain
}

func (c *commit) addSeen(tx store.Tx) error {
	seen := make([]ledger.Seen, 0, len(c.identified))
	answers := make([]byte, 0, 64*len(c.identified))
	for i, m := range c.identified {
		if m.Fate == Taken {
			from := len(answers)
			answers = m.AppendJSON(answers)
			seen = append(seen, ledger.Seen{ID: c.ids[i], Fingerprint: m.Fingerprint, Answer: answers[from:]})
		}
	}
	err := c.ledger.AddSeen(c.ctx, tx, seen, time.Now().Add(c.KeepIDs))
	if c.trusts && errors.Is(err, ledger.ErrSeen) {
		return c.doubt()
	}
	return err
}

// recordIDs are the ids that a step's records carry in the source's id field.
type recordIDs struct {
	ids    []ledger.ID
	firsts map[ledger.ID]int // the record that has each new id first
	twins  map[int]ledger.ID
}

// screenIDs skips the records whose id has been seen, and rejects those without one.
func (c *commit) screenIDs(tx store.Tx, s *step) (*recordIDs, error) {
	if c.IDField == "" {
		return nil, nil
	}
	b := s.Batch()
	r := &recordIDs{firsts: make(map[ledger.ID]int, len(b.Outcomes)), twins: map[int]ledger.ID{}}
	picker := document.NewPicker(&b.In, &b.Origin)
	for i, outcome := range b.Outcomes {
		if outcome.Status == document.Skipped {
			continue
		}
		text := picker.Text(c.IDField, i)
		if len(text) == 0 {
			if outcome.Status == document.Pending && s.owners[i].ID == "" {
				cause := "the record has no " + c.IDField + ", the source's id_field"
				b.Outcomes[i] = document.Outcome{Status: document.Rejected, Reason: &record.Fault{Code: NoID, Cause: cause, Message: cause + ", so a repeat could not be told from it"}}
			}
			continue
		}
		// Types may number their records alike.
		id := ledger.NewID(c.Source, "\x00"+s.Name+"\x00"+string(text))
		if _, repeat := r.firsts[id]; repeat {
			r.twins[i], b.Outcomes[i] = id, document.Outcome{Status: document.Skipped, Reason: skipSeen}
		} else {
			r.firsts[id], r.ids = i, append(r.ids, id)
		}
	}
	seen, err := c.ledger.FindSeen(c.ctx, tx, r.ids)
	for id := range seen {
		b.Outcomes[r.firsts[id]] = document.Outcome{Status: document.Skipped, Reason: skipSeen}
		delete(r.firsts, id)
	}
	return r, err
}

// NoID is the code of a reject that cannot be exactly once for want of an id.
const NoID = "no_id"

// finish stores the new ids. A record that stays with its sender keeps none, so its repeats must be tried by themselves.
func (r *recordIDs) finish(c *commit, tx store.Tx, s *step, strict bool) error {
	if r == nil {
		return nil
	}
	left := func(i int) bool { return strict && s.Batch().Outcomes[i].Status == document.Rejected }
	for _, twin := range slices.Sorted(maps.Keys(r.twins)) {
		if first, isNew := r.firsts[r.twins[twin]]; isNew && left(first) && s.owners[twin] != s.owners[first] && !s.owners[twin].Bound && c.endBefore(s.owners[twin]) {
			return errAgain
		}
	}
	seen := make([]ledger.Seen, 0, len(r.firsts))
	for _, id := range r.ids {
		if i, isNew := r.firsts[id]; isNew && !left(i) {
			seen = append(seen, ledger.Seen{ID: id})
		}
	}
	return c.ledger.AddSeen(c.ctx, tx, seen, time.Now().Add(c.KeepIDs))
}
