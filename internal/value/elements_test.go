package value

import (
	"encoding/json"
	"strings"
	"testing"
)

// shaped returns a column of nested elements as it would be stored.
func shaped(fields ...string) (stored []string) {
	s := Spelling{Elements: true}
	for _, field := range fields {
		s.seeLists([]byte(field), FormOf(field[0]))
	}
	p := NewParser(Type{Kind: JSON}, Reading{Spelling: s})
	for _, field := range fields {
		v, _ := p.Parse(&Scratch{}, []byte(field), FormOf(field[0]))
		stored = append(stored, string(v.Bytes()))
	}
	return stored
}

func TestElementsThatRepeatAreAlwaysLists(t *testing.T) {
	got := strings.Join(shaped(
		`{"line":{"lot":"1"},"lot":":["}`,
		`[{"line":[{"lot":["2","3"]},{"lot":null}]},{}]`), "\n")
	want := `[{"line":[{"lot":["1"]}],"lot":":["}]` + "\n" + `[{"line":[{"lot":["2","3"]},{"lot":[null]}]},{}]`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// FuzzElements checks that only brackets are added, and that JSON stays JSON.
func FuzzElements(f *testing.F) {
	f.Add(`"a":{"b":1}`, `"a":[{"b":[2]}]`)
	f.Fuzz(func(t *testing.T, one, other string) {
		field, bare := "{"+one+"}", strings.NewReplacer("[", "", "]", "")
		got := shaped(field, "{"+other+"}")[0]
		if json.Valid([]byte(field)) && Clean([]byte(field)) && !strings.Contains(field, `\u`) && bare.Replace(got) != bare.Replace(field) {
			t.Fatalf("%s became %s", field, got)
		}
	})
}
