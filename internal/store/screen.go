package store

import (
	"fmt"
	"slices"

	"github.com/rowdock/rowdock/internal/value"
)

// Test is a constraint that a Screen can try on the given rows. One of its three pointers is set.
type Test struct {
	Check     *Check
	Key       *Key
	Reference *Reference

	At      []int    // where its values are in a row
	Stored  []string // the columns in which a Key or a Reference looks for them
	Refusal Refusal
}

// Tests lists what a Screen can try, in the order in which the database would.
// A constraint on values that the rows do not settle is left to the write.
func (st *Statement) Tests(presence []Presence) (tests []Test) {
	add := func(test Test, columns []*Column) {
		positions, all := st.Positions(columns)
		if test.At = positions; all && len(columns) > 0 && !slices.ContainsFunc(positions, func(at int) bool {
			lacking := presence[at] != All && (st.Set != nil || st.Columns[at].Defaulted())
			return lacking || slices.Contains(st.Set, Assignment{At: at, Add: true})
		}) {
			tests = append(tests, test)
		}
	}
	for _, check := range st.Table.Checks {
		add(Test{Check: check, Refusal: check.Refusal()}, check.Columns)
	}
	for _, key := range st.Table.Keys {
		if st.Set == nil && !key.Irregular && !st.Table.Hidden {
			test := Test{Key: key, Refusal: key.Refusal()}
			for _, c := range key.Columns {
				test.Stored = append(test.Stored, c.Name)
			}
			add(test, key.Columns)
		}
	}
	for _, ref := range st.Table.References {
		if ref.Visible && ref.Parent != st.Table.Name {
			add(Test{Reference: ref, Stored: ref.ParentColumns, Refusal: ref.Refusal()}, ref.Columns)
		}
	}
	return tests
}

// Foreseen reports whether a Screen finds every row that an Update would refuse, unless a sum is out of range.
func (st *Statement) Foreseen() bool {
	if st.Table.Triggers || st.Table.Hidden {
		return false
	}
	presence := st.Presence()
	tests := st.Tests(presence)
	for _, a := range st.Set {
		c := st.Columns[a.At]
		if presence[a.At] == None {
			continue
		}
		untested := slices.ContainsFunc(st.Table.Keys, func(key *Key) bool { return slices.Contains(key.Columns, c) }) ||
			slices.ContainsFunc(st.Table.Checks, func(check *Check) bool {
				return (check.Columns == nil || slices.Contains(check.Columns, c)) && !slices.ContainsFunc(tests, func(t Test) bool { return t.Check == check })
			}) ||
			slices.ContainsFunc(st.Table.References, func(ref *Reference) bool {
				return slices.Contains(ref.Columns, c) && !slices.ContainsFunc(tests, func(t Test) bool { return t.Reference == ref })
			})
		if untested || c.Foreseen == 0 || a.Add && c.Type.Kind == value.Float || // whose sums depend on their order
			slices.ContainsFunc(st.Pick, func(row int32) bool { return len(st.Row(row)[a.At].Bytes()) > c.Foreseen }) {
			return false
		}
	}
	return slices.ContainsFunc(st.Set, func(a Assignment) bool { return presence[a.At] != None })
}

// Screening spells the tests of a Screen as one expression, and reads its answers.
type Screening struct {
	cases    string
	refusals []Refusal
}

// Add adds a test, with the condition under which a row fails it.
func (s *Screening) Add(test Test, fails string) {
	s.refusals = append(s.refusals, test.Refusal)
	s.cases += fmt.Sprintf(" WHEN %s THEN %d", fails, len(s.refusals))
}

// Empty reports whether there is nothing to test.
func (s *Screening) Empty() bool { return s.refusals == nil }

// Mark spells the number of the first test that a row fails, or NULL.
func (s *Screening) Mark() string { return "CASE" + s.cases + " END" }

// Result refuses the rows that have such a mark.
func (s *Screening) Result(hits []Hit) (result Result) {
	result.Refused = make([]Refusal, len(hits))
	for i, hit := range hits {
		result.Refused[i] = s.refusals[hit.Mark-1]
		result.Refused[i].Row = hit.Row
	}
	return result
}
