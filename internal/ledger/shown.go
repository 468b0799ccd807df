package ledger

import (
	"context"
	"time"
	"unicode/utf8"

	"github.com/rowdock/rowdock/internal/store"
)

// Listed is a load as the command line and the API show it.
type Listed struct {
	Load   int64  `json:"load"`
	Table  string `json:"table"`
	File   string `json:"file"`
	Op     string `json:"op"`
	RunKey string `json:"run_key,omitempty"`
	LoadID int64  `json:"load_id,omitempty"`
	Status Status `json:"status"`
	Tally
	OpenRejects int64     `json:"open_rejects"`
	StartedAt   time.Time `json:"started_at"`
	LatestAt    time.Time `json:"latest_at"`
}

// List is Loads, with each one's open rejects counted.
func (l *Ledger) List(ctx context.Context, tx store.Tx, f Filter, limit int64) ([]Listed, error) {
	loads, err := l.Loads(ctx, tx, f, limit)
	if err != nil {
		return nil, err
	}
	open := map[int64]int64{}
	for _, o := range loads {
		if o.Rejected > 0 && err == nil {
			open[o.ID], err = l.number(ctx, tx, "SELECT count(*) FROM {rejects} WHERE load_id = ? AND closed_at IS NULL", store.Int(o.ID))
		}
	}
	return listed(loads, func(o Load) int64 { return open[o.ID] }), err
}

// ListUnfinished lists the loads that are running or have stopped. To be cheap enough to watch, it takes all their rejects as open.
func (l *Ledger) ListUnfinished(ctx context.Context, tx store.Tx, f Filter, limit int64) ([]Listed, error) {
	where, args := f.where("id")
	loads, err := l.loads(ctx, tx, where+" AND status = ? ORDER BY id DESC LIMIT ?", append(args, store.Text(string(Unfinished)), store.Int(limit))...)
	return listed(loads, func(o Load) int64 { return o.Rejected }), err
}

func listed(loads []Load, open func(Load) int64) []Listed {
	all := []Listed{}
	for _, o := range loads {
		all = append(all, Listed{o.ID, o.Target, o.Source, o.Op, o.RunKey, o.LoadID, o.Status, o.Tally, open(o), o.StartedAt, o.LatestAt})
	}
	return all
}

// ShownReject is a reject as the command line and the API show it.
type ShownReject struct {
	ID         int64     `json:"id"`
	Load       int64     `json:"load"`
	Table      string    `json:"table"`
	Source     string    `json:"source"`
	Position   string    `json:"position,omitempty"`
	Line       int64     `json:"line"`
	Column     string    `json:"column,omitempty"`
	Code       string    `json:"code"`
	Cause      string    `json:"cause"`
	Message    string    `json:"message"`
	Raw        string    `json:"raw"`
	RawBytes   []byte    `json:"raw_base64,omitempty"` // if JSON cannot hold them as text
	RejectedAt time.Time `json:"rejected_at"`
}

// Shown returns the reject as it is shown.
func (r *Reject) Shown() ShownReject {
	shown := ShownReject{r.ID, r.Load, r.Target, r.Source, r.Position, r.Line, r.Column, r.Code, r.Cause, r.Message, string(r.Raw), nil, r.RejectedAt}
	if !utf8.Valid(r.Raw) {
		shown.RawBytes = r.Raw
	}
	return shown
}
