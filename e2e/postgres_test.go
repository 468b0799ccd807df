package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func postgresRig(t *testing.T) *rig {
	t.Parallel()
	return newRig(t, "postgres")
}

func (r *rig) schema() string { return r.rows("SELECT current_schema()")[0] }

// editURL changes the URL that rowdock is given.
func (r *rig) editURL(edit func(*url.URL)) {
	r.t.Helper()
	u, err := url.Parse(r.url)
	must(r.t, err)
	edit(u)
	r.url = u.String()
}

// dropPrivileges makes rowdock connect as a new role, which may create tables but has no rights on ours.
func (r *rig) dropPrivileges() (role string) {
	r.t.Helper()
	role = r.schema()
	r.exec(fmt.Sprintf("CREATE ROLE %[1]s LOGIN PASSWORD '%[1]s-word'; GRANT USAGE, CREATE ON SCHEMA %[1]s TO %[1]s", role))
	r.t.Cleanup(func() { r.exec(fmt.Sprintf("DROP OWNED BY %[1]s; DROP ROLE %[1]s", role)) })
	r.editURL(func(u *url.URL) { u.User = url.UserPassword(role, role+"-word") })
	return role
}

// TestPostgresTypes loads a good and a bad value of each type. The good one must read as the server's own parser has it.
func TestPostgresTypes(t *testing.T) {
	t.Parallel()
	var examples []example
	for _, c := range []struct{ sqlType, good, stored, bad string }{
		{"smallint", "-32768", "-32768", "32768"},
		{"integer", "2147483647", "2147483647", "2147483648"},
		{"real", "0.1", "0.1", "1e39"},
		{"double precision", "0.30000000000000004", "0.30000000000000004", "1e999"},
		{"numeric", "-0.000012345678901234567890123", "-0.000012345678901234567890123", "1.2.3"},
		{"numeric(5,2)", "1.005", "1.01", "999.995"},
		{"boolean", "true", "t", "maybe"},
		{"char(3)", "ab", "ab ", "abcd"},
		{"bytea", `\x00ff`, `\x00ff`, `\xzz`},
		{"uuid", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "a0eebc99"},
		{"date", "1969-07-20", "1969-07-20", "2025-13-01"},
		{"time", "23:59:59.5", "23:59:59.5", "25:00:00"},
		{"timestamp(0)", "2025-01-01 23:59:59.6", "2025-01-02 00:00:00", "now"},
		{"timestamptz", "1999-12-31T23:59:59.1234567-01:00", "2000-01-01 00:59:59.123457+00", "2025-04-31T00:00:00Z"},
		{"interval", "1 day 2 hours", "1 day 02:00:00", "soon"},
		{"json", `{"b": 1,  "a": 1.10}`, `{"b": 1,  "a": 1.10}`, `{"a":`},
		{"jsonb", `{"k":9007199254740995}`, `{"k": 9007199254740995}`, `{"s":"x\u0000"}`},
		{"inet", "10.1.2.3/8", "10.1.2.3/8", "10.1.2.300"},
		{"int4range", "[1,5]", "[1,6)", "[5,1]"},
		{"integer[]", "{1,NULL,3}", "{1,NULL,3}", "{1,x}"},
		{"varchar(2)[]", "{ab,c}", "{ab,c}", "{abc}"},
	} {
		examples = append(examples, example{
			name:    c.sqlType,
			schema:  "CREATE TABLE t (id integer, v " + c.sqlType + ")",
			csv:     lines("id,v", "1,"+quoteCSV(c.bad), "2,"+quoteCSV(c.good), "3,"),
			rows:    []string{"2|" + c.stored, "3|NULL"},
			rejects: []int{2},
		})
	}
	runExamples(t, "postgres", examples)
}

func quoteCSV(s string) string { return `"` + strings.ReplaceAll(s, `"`, `""`) + `"` }

const partitioned = `CREATE TABLE t (id integer PRIMARY KEY, note text) PARTITION BY RANGE (id);
	CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);`

func TestPostgresTables(t *testing.T) {
	t.Parallel()
	runExamples(t, "postgres", []example{{
		name: "enums, arrays and domains",
		schema: `CREATE TYPE size AS ENUM ('s', 'm'); CREATE DOMAIN positive AS integer CHECK (VALUE > 0);
			CREATE TABLE t (sizes size[], tags text[], qty positive, best size)`,
		jsonl: lines(`{"sizes":["s","m"],"tags":["a,b","NULL",null,""],"qty":2,"best":"m"}`,
			`{"sizes":["xxl"],"qty":2}`, `{"sizes":[],"qty":0}`, `{"best":"S"}`),
		rows:    []string{`{s,m}|{"a,b","NULL",NULL,""}|2|m`},
		rejects: []int{2, 3, 4},
	}, {
		name:    "NUL in text and in jsonb",
		schema:  "CREATE TABLE t (id integer, note text, doc jsonb)",
		csv:     lines("id,note,doc", "1,ok,", "2,x\x00y,", "3,ok,", `4,,"{""s"":""x\u0000""}"`),
		rows:    []string{"1|ok|NULL", "3|ok|NULL"},
		rejects: []int{3, 5},
	}, {
		name:    "--timezone across the changes of the clocks",
		schema:  "CREATE TABLE t (at timestamptz)",
		csv:     lines("at", "2025-01-15 12:00:00", "2025-03-30 02:30:00", "2025-07-15 12:00:00", "2025-07-15T12:00:00Z", "2025-10-26 02:30:00"),
		args:    []string{"--timezone", "Europe/Berlin"},
		rows:    []string{"2025-01-15 11:00:00+00", "2025-07-15 10:00:00+00", "2025-07-15 12:00:00+00", "2025-10-26 00:30:00+00"},
		rejects: []int{3},
	}, {
		name:    "GENERATED ALWAYS stores supplied ids, also beside a bad row",
		schema:  "CREATE TABLE t (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, note text)",
		csv:     lines("id,note", "70,a", "70,b", "50,c"),
		rows:    []string{"50|c", "70|a"},
		rejects: []int{3},
	}, {
		name:    "partitions",
		schema:  partitioned + "CREATE TABLE high PARTITION OF t DEFAULT",
		csv:     lines("id,note", "1,a", "11,b", "1,c", "2,d"),
		query:   "SELECT tableoid::regclass, * FROM t ORDER BY id",
		rows:    []string{"low|1|a", "low|2|d", "high|11|b"},
		rejects: []int{4},
	}, {
		name:    "a deferred unique constraint",
		schema:  "CREATE TABLE t (id integer UNIQUE DEFERRABLE INITIALLY DEFERRED, note text)",
		csv:     lines("id,note", "1,a", "1,b", "2,c", "1,d"),
		rows:    []string{"1|a", "2|c"},
		rejects: []int{3, 5},
	}, {
		name:    "an exclusion constraint",
		schema:  "CREATE TABLE t (span int4range, EXCLUDE USING gist (span WITH &&))",
		csv:     lines("span", `"[1,5)"`, `"[4,8)"`, `"[7,9)"`),
		rows:    []string{"[1,5)", "[7,9)"},
		rejects: []int{3},
	}, {
		name:    "keys that only the database knows to be equal",
		schema:  "CREATE TABLE t (n numeric PRIMARY KEY)",
		csv:     lines("n", "1.0", "1.00", "2", "1"),
		rows:    []string{"1.0", "2"},
		rejects: []int{3, 5},
	}, {
		name: "a trigger mends rows that look bad",
		schema: `CREATE TABLE t (id integer PRIMARY KEY, qty integer NOT NULL CHECK (qty >= 0));
			CREATE FUNCTION mend() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.qty = abs(coalesce(NEW.qty, 0)); RETURN NEW; END $$;
			CREATE TRIGGER mend BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION mend()`,
		csv:     lines("id,qty", "1,1", "1,1", "2,-2", "3,", "4,-4"),
		rows:    []string{"1|1", "2|2", "3|0", "4|4"},
		rejects: []int{3},
	}})
}

func TestTableInAnotherSchema(t *testing.T) {
	r, other := postgresRig(t), newRig(t, "postgres")
	r.exec(notes)
	other.exec(notes)
	r.administrator = true
	r.write("t.csv", lines("id,note", "1,a"))
	r.load("t.csv", "--table", other.schema()+".t").writes(1)
	other.wantRows("SELECT * FROM t", "1|a")
	r.wantRows("SELECT * FROM t")
	// A table of the same name has a history of its own.
	r.load("t.csv").writes(1)
}

func TestRowLevelSecurity(t *testing.T) {
	r := postgresRig(t)
	r.exec(`CREATE TABLE t (id integer PRIMARY KEY, note text); INSERT INTO t VALUES (3, 'hidden');
		ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY mine ON t USING (note = 'mine');
		GRANT SELECT, INSERT ON t TO ` + r.dropPrivileges())
	r.loadFile("t.csv", lines("id,note", "1,mine", "2,theirs", "3,mine", "4,mine")).finishes(counts{Written: 2, Rejected: 2})
	r.wantRows("SELECT * FROM t ORDER BY id", "1|mine", "3|hidden", "4|mine")
	r.wantRejects(3, 4)
}

// Binary COPY carries no types, so after this change the old encoding would be stored as other numbers.
func TestColumnTypeChangesDuringLoad(t *testing.T) {
	const total = 5000
	r := postgresRig(t)
	r.exec("CREATE TABLE t (id integer, n bigint)")
	r.write("t.csv", "id,n\n"+numbered(1, total, "#,#"))
	p := r.startLoad("t.csv", "--batch-size", "5")
	r.awaitRows()
	r.exec("ALTER TABLE t ALTER n TYPE double precision; CREATE TABLE altered_at AS SELECT count(*) FROM t")
	if r.rows("SELECT * FROM altered_at")[0] == fmt.Sprint(total) {
		t.Fatal("the load ended before the table could be altered")
	}
	p.wait().writes(total)
	r.wantRows("SELECT count(*), count(DISTINCT id), count(*) FILTER (WHERE n <> id) FROM t", "5000|5000|0")
}
