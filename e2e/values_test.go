package e2e

import (
	"fmt"
	"testing"
)

func TestValues(t *testing.T) {
	examplesOnEachStore(t, []example{{
		name:   "big numbers keep every digit",
		schema: "CREATE TABLE t (id bigint, n {huge}, amt {money}, doc {json})",
		jsonl: lines(
			`{"id":9007199254740995,"n":18446744073709551615,"amt":71234567890123456.78,"doc":[9007199254740995]}`,
			`{"id":18446744073709551615}`),
		rows:    []string{"9007199254740995|18446744073709551615|71234567890123456.78|[9007199254740995]"},
		rejects: []int{2},
	}, {
		name:    "only whole numbers fit an integer",
		schema:  "CREATE TABLE t (n bigint)",
		csv:     lines("n", "4.0", "4.6", "many", "-9223372036854775808", "9223372036854775807", "9223372036854775808"),
		rows:    []string{"-9223372036854775808", "4", "9223372036854775807"},
		rejects: []int{3, 4, 7},
	}, {
		name:    "JSON numbers are not cut to fit an integer",
		schema:  "CREATE TABLE t (n bigint)",
		jsonl:   lines(`{"n":4.0}`, `{"n":4.6}`, `{"n":5e1}`, `{"n":5e-1}`),
		rows:    []string{"4", "50"},
		rejects: []int{2, 4},
	}, {
		name:    "dates that do not exist",
		schema:  "CREATE TABLE t (day date)",
		csv:     lines("day", "2024-02-29", "2024-02-30", "2025-02-29", "today", "2025-01-01"),
		rows:    []string{"2024-02-29", "2025-01-01"},
		rejects: []int{3, 4, 5},
	}, {
		name:    "length counts characters, and nothing is cut",
		schema:  "CREATE TABLE t (code varchar(3))",
		csv:     lines("code", "abc", "abcd", "ééé"),
		query:   "SELECT * FROM t ORDER BY code = 'abc'",
		rows:    []string{"ééé", "abc"},
		rejects: []int{3},
	}, {
		name:   "NULL, empty and a space in CSV",
		schema: "CREATE TABLE t (id integer, note text, qty integer)",
		csv:    lines("id,note,qty", "1,,", `2,"",""`, `3," ",0`),
		rows:   []string{"1|NULL|NULL", "2||NULL", "3| |0"},
	}, {
		name:   "NULL, empty and a space in JSON",
		schema: "CREATE TABLE t (id integer, note text)",
		jsonl:  lines(`{"id":1,"note":null}`, `{"id":2,"note":""}`, `{"id":3,"note":" "}`),
		rows:   []string{"1|NULL", "2|", "3| "},
	}, {
		name:   "absent takes the default and null does not",
		schema: "CREATE TABLE t (k integer, tier text DEFAULT 'basic')",
		jsonl:  lines(`{"k":1}`, `{"k":2,"tier":null}`, `{"k":3,"tier":"gold"}`, `{"k":4}`),
		rows:   []string{"1|basic", "2|NULL", "3|gold", "4|basic"},
	}, {
		name:   "null words only when named",
		schema: "CREATE TABLE t (id integer, note text, qty integer)",
		csv:    lines("id,note,qty", "1,NA,NA", "2,None,2"),
		args:   []string{"--null", "NA"},
		rows:   []string{"1|NULL|NULL", "2|None|2"},
	}, {
		name:   "backslashes are plain characters",
		schema: "CREATE TABLE t (id {serial}, path text)",
		csv:    lines("path", `D:\new\tmp\`, `\N`, `\.`, "NULL", "last"),
		query:  "SELECT '<' || path || '>' FROM t ORDER BY id",
		rows:   []string{`<D:\new\tmp\>`, `<\N>`, `<\.>`, "<NULL>", "<last>"},
	}, {
		name:    "broken UTF-8",
		schema:  "CREATE TABLE t (id integer, note text)",
		csv:     lines("id,note", "1,ok", "2,caf\xe9", "3,ok"),
		rows:    []string{"1|ok", "3|ok"},
		rejects: []int{3},
	}})
}

func TestTimes(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		inUTC := "SELECT " + fmt.Sprintf(dialects[kind].utc, "at") + " FROM t ORDER BY id"
		offsets := lines("id,at", "1,2025-05-06T09:00:00+05:30", "2,2025-05-06T03:30:00Z", "3,2025-05-06 03:30:00")
		same := []string{"2025-05-06 03:30:00", "2025-05-06 03:30:00", "2025-05-06 03:30:00"}
		runExamples(t, kind, []example{{
			name:   "an offset keeps its instant",
			schema: "CREATE TABLE t (id integer, at {instant})",
			csv:    offsets, query: inUTC, rows: same,
		}, {
			name:   "an offset keeps its instant in a column without zone",
			schema: "CREATE TABLE t (id integer, at timestamp)",
			csv:    offsets, query: inUTC, rows: same,
		}, {
			name:   "one instant is stored one way",
			schema: "CREATE TABLE t (id integer, at timestamp)",
			csv:    lines("id,at", "1,2025-05-06T09:00:00+05:30", "2,2025-05-06T03:30:00Z"),
			query:  "SELECT count(DISTINCT at) FROM t", rows: []string{"1"}, written: 2,
		}, {
			name:   "--timezone moves neither dates nor times without zone",
			schema: "CREATE TABLE t (id integer, day date, at timestamp)",
			csv:    lines("id,day,at", "1,2025-01-01,2025-03-30 02:30:00"),
			args:   []string{"--timezone", "Europe/Berlin"},
			query:  "SELECT day, " + fmt.Sprintf(dialects[kind].utc, "at") + " FROM t",
			rows:   []string{"2025-01-01|2025-03-30 02:30:00"},
		}})
	})
}
