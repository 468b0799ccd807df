package document

import (
	"context"
	"slices"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Plan is a Type bound to its tables as they are now. It is safe for concurrent use.
type Plan struct {
	*Type
	Table    *store.Table
	Key      []*store.Column // by which records find their rows; nil if none does
	Guards   []Guard
	Children []*Plan

	// For a child: the field that holds it, and the foreign key to its parent.
	Field string
	Join  *store.Reference
	// For a parent: the columns that its children refer to.
	Joined []*store.Column

	// Retrying says that no record has been applied before, so additions need pass no guard.
	Retrying bool

	keepsStored bool

	matcher
	computed       *computed
	targets        []*store.Column // of computed.sources
	added          []*store.Column
	loadID, number *store.Column
	parsers        map[*store.Column]*value.Parser
	spellings      Spellings
	header         []string
}

// Guard skips a record whose stored row is not older.
type Guard struct {
	Columns []*store.Column
	OrEqual bool
	Skip    *record.Fault
}

// Reasons for skipping a record.
var (
	SkipFiltered  = &record.Fault{Cause: "left out by --where"}
	SkipExists    = &record.Fault{Cause: "key exists"}
	SkipOlder     = &record.Fault{Cause: "not newer than the stored row"}
	SkipStamped   = &record.Fault{Cause: "row already has this load id or a later one"}
	SkipRecovered = &record.Fault{Cause: "done already"}
	SkipGone      = &record.Fault{Cause: "no such row to delete"}
	SkipDropped   = &record.Fault{Cause: "dropped or sent elsewhere by a trigger or rule"}
)

// Covers reports whether all of part are among columns.
func Covers(columns, part []*store.Column) bool {
	return !slices.ContainsFunc(part, func(c *store.Column) bool { return !slices.Contains(columns, c) })
}

// Tree returns the plan and all below it.
func (p *Plan) Tree() []*Plan {
	tree := []*Plan{p}
	for _, child := range p.Children {
		tree = append(tree, child.Tree()...)
	}
	return tree
}

// LoadID returns the column that is stamped with the load id, or nil.
func (p *Plan) LoadID() *store.Column { return p.loadID }

// Watch has tx's commit check that the plan still fits its tables.
func (p *Plan) Watch(ctx context.Context, tx store.Tx) error {
	for _, plan := range p.Tree() {
		if _, err := tx.Run(ctx, &store.Statement{Table: plan.Table, Rows: &store.Rows{}}); err != nil {
			return err
		}
	}
	return nil
}

// Column returns the column that a name means, or nil.
func (p *Plan) Column(name string) *store.Column { return p.column(name) }
