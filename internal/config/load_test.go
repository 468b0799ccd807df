package config

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rowdock/rowdock/internal/document"
)

// withFlags applies pairs of a flag's name and its value to the defaults.
func withFlags(pairs ...string) (Load, error) {
	var given Given
	for pair := range slices.Chunk(pairs, 2) {
		if err := given.Add(Settings[slices.IndexFunc(Settings, func(s Setting) bool { return s.Name == pair[0] })], pair[1]); err != nil {
			return Load{}, err
		}
	}
	l := given.Over(Default())
	return l, l.Complete()
}

func readDocuments(t *testing.T, yaml string) (*File, error) {
	path := filepath.Join(t.TempDir(), "rowdock.yaml")
	if err := os.WriteFile(path, []byte("documents:\n"+yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadFile(path)
}

func TestFlagsYAMLAndTheLedgerAgree(t *testing.T) {
	flags, err := withFlags("table", "sales", "create", "never", "op", "UPSERT", "key", "a, b", "map", "c=x.y", "set", "d=a == 1", "add", "e",
		"null", "NA", "null", "c=-", "batch-timeout", "2d", "max-record-size", "1KiB", "max-rejects", "0.5%", "delimiter", "tab")
	if err != nil {
		t.Fatal(err)
	}
	if flags.Op != document.Upsert || !slices.Equal(flags.Key, []string{"a", "b"}) || flags.Set[0].With != "a == 1" ||
		flags.BatchTimeout != 48*time.Hour || flags.Reading.MaxRecordSize != 1024 || flags.Reading.CSV.Delimiter != '\t' {
		t.Errorf("the flags give %+v", flags)
	}

	t.Setenv("TABLE", "sales")
	f, err := readDocuments(t, `  orders:
    table: ${TABLE}
    op: upsert
    key: [a, b]
    fields: {c: x.y}
    set: {d: a == 1}
    add: e
    "null": [NA, c=-]
    batch_timeout: 2d
    max_record_size: 1KiB
    max_rejects: 0.5%
    delimiter: tab`)
	if err != nil {
		t.Fatal(err)
	}
	if got := f.Documents["orders"].Load; !reflect.DeepEqual(got, flags) {
		t.Errorf("YAML gives\n%+v\nand the flags\n%+v", got, flags)
	}

	var restored Load
	stored, _ := json.Marshal(flags)
	if err := json.Unmarshal(stored, &restored); err != nil || !reflect.DeepEqual(restored, flags) {
		t.Errorf("the ledger gives back %+v, %v", restored, err)
	}
}

func TestFlagsThatAreRefused(t *testing.T) {
	for _, pairs := range [][]string{
		{"op", "merge"}, {"batch-size", "0"}, {"batch-timeout", "-1s"}, {"retry-for", "999999d"}, {"columns", "a", "columns", "a"},
		{"max-rejects", "101%"}, {"max-rejects", "NaN%"}, {"max-rejects", "-1"},
		{"max-record-size", "2GiB"}, {"timezone", "Local"}, {"set", "=1"}, {"map", "a"}, {"delimiter", "ab"}, {"load-id", "3"}, {"allow-empty", "true"},
		{"refresh", "true", "refresh-where", "a = 1"}, {"on-error", "stop", "max-rejects", "1"},
	} {
		if _, err := withFlags(pairs...); err == nil {
			t.Errorf("%v is accepted", pairs)
		}
	}
}

func TestBudgetIsExactAndRoundsDown(t *testing.T) {
	for text, want := range map[string]int64{"7": 7, "0%": 0, "0.29%": 29, "57%": 5700, "0.019%": 1, "100%": 10_000} {
		if budget, err := parseBudget(text); err != nil || budget.Of(10_000) != want {
			t.Errorf("%s of 10,000: got %d, %v; want %d", text, budget.Of(10_000), err, want)
		}
	}
}

func TestMistakesInADocumentType(t *testing.T) {
	for yaml, want := range map[string]string{
		"  a:\n    tabel: b":                           `line 3: there is no setting "tabel" here; did you mean table?`,
		"  a:\n    op: insert\n    op: delete":         "line 4: op is given twice",
		"  a:\n    op: merge":                          `line 3: op: "merge" is not valid`,
		"  a:\n    op: [insert, delete]":               "line 3: write a single value",
		"  a:\n    table: ${NOT_SET_ANYWHERE}":         "line 3: ${NOT_SET_ANYWHERE} is not set",
		"  a:\n    run_key: b":                         `line 3: there is no setting "run_key"`,
		"  a:\n    children:\n      b: {atomic: yes}":  `line 4: there is no setting "atomic"`,
		"  a: &a\n    children: {b: *a}":               "nested more than",
		"  a:\n    load_id_column: ~":                  "line 3: load_id_column has no value",
		"  a: {}\nsources: {s: {token: null}}":         "line 3: token has no value",
		"  a:\n    on_error: stop\n    max_rejects: 1": "line 2: `on_error: stop` allows no rejects",
		"  a: {}\n---\nsources: {}":                    "line 3: a second YAML document",
		"  - a":                                        "line 2: write name: value pairs",
	} {
		if _, err := readDocuments(t, yaml); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", yaml, err, want)
		}
	}
}

func TestASourcesListReplacesItsTypes(t *testing.T) {
	f, err := readDocuments(t, "  a: {columns: [x, y], null: NULL}\nsources:\n  s: {columns: [y, z], null: NA}")
	if err != nil {
		t.Fatal(err)
	}
	got, _ := f.SettingsOf("s", "a")
	if !slices.Equal(got.Reading.Grid.Columns, []string{"y", "z"}) || !slices.Equal(got.Nulls, []document.Pair{{With: "NULL"}, {With: "NA"}}) {
		t.Errorf("got the columns %v and the null words %v", got.Reading.Grid.Columns, got.Nulls)
	}
}

func TestInKeys(t *testing.T) {
	for flags, want := range map[string]string{
		"add it with --extra add, or leave it out with --extra ignore": "add it with `extra: add`, or leave it out with `extra: ignore`",
		"see --delimiter and --quote":                                  "see `delimiter` and `quote`",
		"say which with --skip 0; name its field with --map":           "say which with `skip: 0`; name its field with `fields`",
		`a: "say \" --null" is not a date; see --date-format dmy`:      `a: "say \" --null" is not a date; see ` + "`date_format: dmy`",
		"give a new --run-key for a--key":                              "give a new --run-key for a--key",
	} {
		if got := InKeys(flags); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
