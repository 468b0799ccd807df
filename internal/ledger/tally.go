package ledger

import "github.com/rowdock/rowdock/internal/document"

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
