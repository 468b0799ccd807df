package document

import (
	"fmt"
	"slices"

	"github.com/rowdock/rowdock/internal/record"
)

// checkHeader finds what would make every record fail.
func (p *Plan) checkHeader() error {
	l := p.layout(p.header)
	for i, name := range p.header {
		if l.fields[i] == extraField || l.twins[uint16(i)] != nil {
			return Mistaken(name, "%s", p.extraFault(name).Message)
		}
		if earlier := slices.Index(l.fields, l.fields[i]); l.fields[i] >= 0 && earlier < i {
			return Mistaken(name, "fields %q and %q both mean the column %s; rename one", p.header[earlier], name, l.columns[l.fields[i]].Name)
		}
	}
	has := func(text string) bool {
		path := newPath(text)
		return path.variable != "" || slices.ContainsFunc(p.header, func(name string) bool { return fold(name) == path.whole || fold(name) == path.first })
	}
	paths := []string{p.OpField}
	for _, source := range p.computed.sources {
		paths = append(paths, source.path)
	}
	for _, path := range slices.Concat(paths, p.computed.mentioned) {
		if path != "" && !has(path) {
			return Mistaken(path, "there is no field %q; did you mean %q?", path, Nearest(path, p.header))
		}
	}
	needed := with(p.Key, p.added...)
	for _, guard := range p.Guards {
		needed = with(needed, guard.Columns...)
	}
	for _, c := range needed {
		if !slices.Contains(l.columns[:l.given], c) {
			return Mistaken(c.Name, "no field gives the column %s, which this load needs; add it to the file, or name its field with --map", c.Name)
		}
	}
	return nil
}

func (p *Plan) extraFault(field string) *record.Fault {
	cause := fmt.Sprintf("field %q has no column in %s", field, p.Table.Name.Table)
	advice := "; add it with --extra add, or leave it out with --extra ignore"
	if c := p.column(field); c != nil {
		cause, advice = fmt.Sprintf("field %q cannot be written, since the column %s gets its value otherwise", field, c.Name), "; leave it out with --extra ignore"
	}
	return &record.Fault{Code: record.ExtraField, Cause: cause, Message: cause + advice}
}
