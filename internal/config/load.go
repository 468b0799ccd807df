// Package config declares each setting once, with its name, default and help.
// The same declaration serves as a flag and, with underscores, as a YAML key.
package config

import (
	"slices"
	"time"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// Load is all that decides how an input is loaded. It is stored with each load
// as JSON, for retrying its rejects, so its field names are part of the ledger's format.
type Load struct {
	document.Type
	Reading format.Options

	Create         string
	OnError        string
	MaxRejects     Budget
	ExceptionTable string
	PreCommit      string

	RunKey       string
	LoadID       int64
	Atomic       bool
	DryRun       bool
	Refresh      bool
	RefreshWhere string
	AllowEmpty   bool

	BulkSize     int
	BatchSize    int
	BatchTimeout time.Duration
	Lingers      bool // BatchTimeout was given, so that messages too wait for a batch to fill
	RetryFor     time.Duration
}

// The choices of Create and OnError.
const (
	CreateMissing = "missing"
	CreateNever   = "never"
	OnErrorReject = "reject"
	OnErrorStop   = "stop"
	OnErrorLeave  = "leave"
)

// Default returns the settings that hold unless others are given.
func Default() Load {
	l := defaults(Settings)
	l.Lingers = false
	return l
}

// Refreshes reports whether the load replaces rows.
func (l *Load) Refreshes() bool { return l.Refresh || l.RefreshWhere != "" }

// AllOrNothing reports whether a load that stops must leave nothing.
func (l *Load) AllOrNothing() bool { return l.Atomic || l.Refreshes() }

// Complete passes settings on to the children, and finds those that contradict each other.
func (l *Load) Complete() error {
	l.Children = inherited(&l.Type, "")
	switch {
	case l.Refresh && l.RefreshWhere != "":
		return document.Mistaken("", "--refresh replaces all rows and --refresh-where some; give one")
	case l.OnError == OnErrorStop && l.MaxRejects.Given:
		return document.Mistaken("", "--on-error stop allows no rejects, so it does not go with --max-rejects")
	case l.LoadID != 0 && l.LoadIDColumn == "":
		return document.Mistaken("", "--load-id needs --load-id-column, the column to stamp with it")
	case l.AllowEmpty && !l.Refreshes():
		return document.Mistaken("", "--allow-empty is for --refresh and --refresh-where")
	}
	return nil
}

// inherited returns the children with their parent's zone, and with its Extra where theirs is not
// set or is the one that the parent had before. They are copies, since many loads share one document type.
func inherited(parent *document.Type, before document.Extra) []document.Child {
	children := slices.Clone(parent.Children)
	for i := range children {
		child := *children[i].Type
		if child.Timezone = parent.Timezone; child.Extra == "" || child.Extra == before {
			child.Extra = parent.Extra
		}
		child.Children = inherited(&child, children[i].Extra)
		children[i].Type = &child
	}
	return children
}

// replaceExtra is for the children too.
func replaceExtra(l, given *Load) {
	before := l.Extra
	l.Extra = given.Extra
	l.Children = inherited(&l.Type, before)
}

// Limit sizes batches so that their memory is bounded, however short the records and however wide the table.
func (l *Load) Limit(d store.Dialect, table *store.Table) record.Limit {
	const bytesPerCell, cellsPerRecord, mostBytes = 8, 4, 16 << 20
	limit := record.Limit{Bytes: d.BatchBytes}
	if l.Op != document.Insert || l.OpField != "" || l.Recover || l.Children != nil { // their statements need memory too
		limit.Bytes = limit.Bytes * 2 / 3
	}
	if l.BatchSize > 0 {
		limit.Bytes = mostBytes
	}
	limit.Records = max(1, limit.Bytes/bytesPerCell/(len(table.Columns)+cellsPerRecord))
	if l.BatchSize > 0 {
		limit.Records = min(limit.Records, l.BatchSize)
	}
	return limit
}
