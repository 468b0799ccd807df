package document

import (
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// Picker looks into the records of a batch before they are converted.
type Picker struct{ scope *scope }

// NewPicker looks into in.
func NewPicker(in *record.Batch, origin *Origin) Picker { return Picker{newScope(in, origin)} }

// Takes reports whether the plan is to write or reject record i, rather than leave it out by its where.
func (k Picker) Takes(p *Plan, i int) bool {
	k.scope.at = i
	return p.computed.where == nil || k.scope.in.Records[i].Fault != nil || p.filter(k.scope) != SkipFiltered
}

// Text returns what a path leads to in record i, or nil.
func (k Picker) Text(path string, i int) []byte {
	k.scope.at = i
	if text, form := k.scope.Lookup(path); form != value.Nothing {
		return text
	}
	return nil
}
