package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
	"github.com/zeebo/xxh3"
	"golang.org/x/text/unicode/norm"

	"github.com/rowdock/rowdock/internal/store"
)

func inWord(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c) }

// fold drops from a name what matching ignores: case, spaces and punctuation.
func fold(name string) string {
	return strings.Map(func(c rune) rune {
		if !inWord(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, norm.NFC.String(name))
}

// Alike reports whether two names match, as a field's and a column's do.
func Alike(a, b string) bool { return fold(a) == fold(b) }

// SnakeCase spells a name in lower-case words joined by underscores.
func SnakeCase(name string) string {
	var words []string
	for _, part := range strings.FieldsFunc(norm.NFC.String(name), func(c rune) bool { return !inWord(c) }) {
		letters, start := []rune(part), 0
		for i := 1; i < len(letters); i++ {
			endsAcronym := unicode.IsUpper(letters[i-1]) && i+2 < len(letters) && unicode.IsLower(letters[i+1])
			if unicode.IsUpper(letters[i]) && (unicode.IsLower(letters[i-1]) || endsAcronym) {
				words, start = append(words, string(letters[start:i])), i
			}
		}
		words = append(words, string(letters[start:]))
	}
	return strings.ToLower(strings.Join(words, "_"))
}

// marked makes name unique to field, and short enough.
func marked(name, field string, d store.Dialect) string {
	mark := fmt.Sprintf("_%06x", xxh3.HashString(field)>>40)
	if d.MaxName > 0 {
		name = strings.ToValidUTF8(name[:min(len(name), d.MaxName-len(mark))], "")
	}
	return name + mark
}

// columnName is the name of a new column for a field that clashes with no other.
func columnName(field string, d store.Dialect) string {
	name := SnakeCase(field)
	switch {
	case name == "":
		return marked("column", field, d)
	case slices.Contains(d.SystemColumns, name):
		return name + "_"
	case d.MaxName > 0 && len(name) > d.MaxName:
		return marked(name, field, d)
	}
	return name
}

// columnNames names a new column for each field of a header. Fields that would
// get one name are told apart by their spelling, so that their order does not
// matter; only fields that are spelled alike, or not at all, go by position.
func columnNames(header []string, d store.Dialect) []string {
	names, spellings := make([]string, len(header)), map[string][]string{}
	for i, field := range header {
		if names[i] = columnName(field, d); strings.TrimSpace(field) == "" {
			names[i] = "column_" + strconv.Itoa(i+1)
		}
		if !slices.Contains(spellings[names[i]], field) {
			spellings[names[i]] = append(spellings[names[i]], field)
		}
	}
	taken := map[string]bool{}
	for i, field := range header {
		base := names[i]
		if len(spellings[base]) > 1 && field != base {
			names[i] = marked(base, field, d)
		}
		for n := 2; taken[names[i]] || names[i] != base && spellings[names[i]] != nil; n++ {
			names[i] = columnName(base+"_"+strconv.Itoa(n), d)
		}
		taken[names[i]] = true
	}
	return names
}

// matcher finds a table's columns by name.
type matcher struct {
	dialect store.Dialect
	exact   map[string]*store.Column
	folded  map[string]*store.Column // nil where several columns fold alike
}

func newMatcher(table *store.Table, d store.Dialect) matcher {
	m := matcher{d, map[string]*store.Column{}, map[string]*store.Column{}}
	for _, c := range table.Columns {
		folded := fold(c.Name)
		_, clash := m.folded[folded]
		if m.exact[c.Name], m.folded[folded] = c, c; clash || folded == "" {
			m.folded[folded] = nil
		}
	}
	return m
}

// column returns the column that a name means, or nil.
func (m matcher) column(name string) *store.Column {
	if c := m.exact[name]; c != nil {
		return c
	}
	if c := m.exact[columnName(name, m.dialect)]; c != nil {
		return c
	}
	return m.folded[fold(name)]
}

// columns matches the names of a header, or with header false those met in a batch.
func (m matcher) columns(names []string, header bool) []*store.Column {
	columns, seen := make([]*store.Column, len(names)), map[string]bool{}
	var created []string
	if header {
		created = columnNames(names, m.dialect)
	}
	for i, name := range names {
		columns[i] = m.column(name)
		if header && (m.exact[name] == nil || seen[name]) && m.exact[created[i]] != nil {
			columns[i] = m.exact[created[i]]
		}
		seen[name] = true
	}
	return columns
}

// Nearest returns the valid name that is most like a mistaken one.
func Nearest(mistaken string, valid []string) string {
	if len(valid) == 0 {
		return ""
	}
	distance := func(name string) int { return levenshtein.Distance(fold(mistaken), fold(name), nil) }
	return slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
}
