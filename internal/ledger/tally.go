package ledger

import (
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/record"
)

// Count adds a record's outcome. It does not count the record as read.
func (t *Tally) Count(outcome document.Outcome) {
	switch outcome.Status {
	case document.Rejected:
		t.Rejected++
	case document.Skipped:
		reason := outcome.Reason.Cause
		if outcome.Reason == document.SkipRecovered && t.Written > 0 {
			reason += ", or a true duplicate: it came after the first new record"
		}
		t.Skipped++
		t.Skips[reason]++
	case document.Inserted:
		t.Inserted++
		t.Written++
	case document.Deleted:
		t.Deleted++
		t.Written++
	default:
		t.Written++
	}
}

// Streak is the latest run of rejects with one cause.
type Streak struct {
	Cause string
	Count int64
}

// After returns the streak as one more outcome leaves it.
func (s Streak) After(outcome document.Outcome) Streak {
	switch {
	case outcome.Status != document.Rejected || outcome.Reason.Code == record.Duplicate || outcome.Reason.Code == record.MissingKey:
		return Streak{}
	case outcome.Reason.Cause == s.Cause:
		return Streak{s.Cause, s.Count + 1}
	}
	return Streak{outcome.Reason.Cause, 1}
}

// WrongMapping reports whether the streak is more likely that than bad data.
func (s Streak) WrongMapping() bool { return s.Count >= 1000 }
