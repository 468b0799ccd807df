package e2e

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
)

func mysqlRig(t *testing.T) *rig {
	t.Parallel()
	return newRig(t, "mysql")
}

// TestMySQLTypes takes a good value of each type, and some that the server would
// clamp, cut, pad or reinterpret, through LOAD DATA, INSERT and UPDATE.
func TestMySQLTypes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ sqlType, good, shown, bad string }{
		{"tinyint", "-128", "-128", "128 1.5"},
		{"tinyint(1)", "true", "1", "128 perhaps"},
		{"tinyint(1) unsigned", "200", "200", "-1 256"},
		{"mediumint", "8388607", "8388607", "8388608"},
		{"int unsigned", "4294967295", "4294967295", "4294967296 -1"},
		{"bigint unsigned", "18446744073709551615.0", "18446744073709551615", "18446744073709551616 -1 4.6"},
		{"bit(10)", "513", "513", "1024 -1"},
		{"bit(64)", "18446744073709551615", "18446744073709551615", "-1"},
		{"year", "2155", "2155", "25 0 1900"},
		{"decimal(4,2) unsigned", "99.994", "99.99", "99.995 -1"},
		{"float", "0.1", "0.1", "1e39 NaN"},
		{"double(4,1)", "1.26", "1.3", "1000"},
		{"varchar(2) CHARACTER SET latin1", "é€", "é€", "abc ✓ 🙂"},
		{"varchar(2) CHARACTER SET utf8mb3", "✓", "✓", "🙂"},
		{"tinytext CHARACTER SET ascii", `\N`, `\N`, "é " + strings.Repeat("x", 256)},
		{"binary(2)", `\x4142`, "AB", `\x41 \x414243`},
		{"enum('b','1','it''s')", "1", "1", "B 2 3"},
		{"set('a','b')", `"b,a"`, "a,b", "3 c A"},
		{"date", "2024-02-29", "2024-02-29", "0000-00-00 2025-04-31 2025-00-10"},
		{"time", "10:00:00.5", "10:00:01", "25:61:00"},
		{"DATETIME", "2025-01-01T00:00:00.5+01:00", "2024-12-31 23:00:01", "9999-12-31T23:59:59.9"},
		{"TIMESTAMP NULL", "2038-01-19T03:14:07Z", "2038-01-19 03:14:07", "1970-01-01T00:00:00Z 2107-01-01T00:00:00Z"},
		{"json", "[1.5]", "[1.5]", "[1"},
	} {
		t.Run(c.sqlType, func(t *testing.T) {
			r := mysqlRig(t)
			r.exec("CREATE TABLE t (id integer PRIMARY KEY, v " + c.sqlType + ")")
			shown := "CAST(v AS char)"
			if strings.HasPrefix(c.sqlType, "bit") {
				shown = "CAST(v AS unsigned)"
			}
			bad, n := "", 0
			for value := range strings.FieldsSeq(c.bad) {
				n++
				bad += fmt.Sprintf("%d,%s\n", 100+n, value)
			}
			r.loadFile("many.csv", "id,v\n"+numbered(1, 40, "#,"+c.good)).writes(40)
			r.loadFile("bad.csv", "id,v\n"+bad+numbered(41, 80, "#,"+c.good)).finishes(counts{Written: 40, Rejected: n})
			r.exec("INSERT INTO t (id) VALUES (100), (101), (102), (103)")
			r.loadFile("changes.csv", "id,v\n100,"+c.good+"\n"+bad, op("update")...).finishes(counts{Written: 1, Rejected: n})
			r.loadFile("keys.csv", lines("id,v", "0,"+c.good), op("insert-new", "--key", "id,v")...).writes(1)
			r.wantRows("SELECT "+shown+", count(*) FROM t WHERE v IS NOT NULL GROUP BY 1", c.shown+"|82")
		})
	}
}

// LOAD DATA LOCAL only warns, and the server keeps few of its warnings.
func TestLoadDataBendsNothing(t *testing.T) {
	r := mysqlRig(t)
	r.exec("CREATE TABLE t (id integer PRIMARY KEY, code varchar(3), n tinyint, d date, old varchar(3) CHARACTER SET latin1)")
	r.loadFile("t.csv", "id,code,n,d,old\n"+numbered(1, 400, "#1,abcde,1,2025-01-01,\n#2,a,900,2025-01-01,\n#3,a,1,2025-04-31,\n"+
		"#4,🙂,1,2025-01-01,\n#4,b,1,2025-01-01,\n#5,a,1,2025-01-01,🙂")).finishes(counts{Written: 400, Rejected: 2000})
	r.wantRows("SELECT code, n, d, old, count(*) FROM t GROUP BY 1, 2, 3, 4", "🙂|1|2025-01-01|NULL|400")
}

func TestMySQLTables(t *testing.T) {
	t.Parallel()
	const users = "CREATE TABLE t (id integer PRIMARY KEY, email text UNIQUE, note text); INSERT INTO t VALUES (1, 'a', 'mine');"
	runExamples(t, "mysql", []example{{
		name:   "an upsert touches no other row through a second key",
		schema: users, args: op("upsert"),
		csv:  lines("id,email,note", "2,a,theirs", "3,c,new", "3,a,theirs"),
		rows: []string{"1|a|mine", "3|c|new"}, written: 1, rejects: []int{2, 4},
	}, {
		name:   "a key that its column cannot hold matches no row",
		schema: "CREATE TABLE t (k varchar(3) CHARACTER SET latin1 PRIMARY KEY); INSERT INTO t VALUES ('?'), ('é'), ('z')", args: op("delete"),
		csv:  lines("k", "✓", "É"),
		rows: []string{"?", "z"}, written: 1, rejects: []int{2},
	}, {
		name:   "a unique prefix",
		schema: "CREATE TABLE t (id integer PRIMARY KEY, note text, UNIQUE (note(2)))", args: op("upsert"),
		csv:  lines("id,note", "1,abc", "2,abd", "1,x", "3,abe"),
		rows: []string{"1|x", "3|abe"}, written: 3, rejects: []int{3},
	}, {
		name: "a sum is never clamped",
		schema: `CREATE TABLE t (id integer PRIMARY KEY, n tinyint unsigned, d decimal(3,1), b bigint, f float);
			INSERT INTO t VALUES (1, 200, 99, 9223372036854775807, 3e38), (2, 1, 1, 1, 1)`,
		args:  op("update", "--add", "n", "--add", "d", "--add", "b", "--add", "f"),
		csv:   lines("id,n,d,b,f", "1,100,,,", "1,,1,,", "1,,,1,", "1,,,,3e38", "2,100,1,1,1"),
		query: "SELECT n, d, b, f < 3.1e38 FROM t", rows: []string{"200|99.0|9223372036854775807|1", "101|2.0|2|1"}, written: 1, rejects: []int{2, 3, 4, 5},
	}, {
		name: "a trigger does not turn NULL into zero",
		schema: `CREATE TABLE t (id integer PRIMARY KEY, a integer NOT NULL, b integer NOT NULL); INSERT INTO t VALUES (1, 1, 1), (2, 2, 2);
			CREATE TRIGGER mend BEFORE UPDATE ON t FOR EACH ROW SET NEW.b = coalesce(NEW.b, 9)`, args: op("update"),
		csv:  lines("id,a,b", "1,,5", "2,5,"),
		rows: []string{"1|1|1", "2|5|9"}, written: 1, rejects: []int{2},
	}, {
		name: "replace works defaults out",
		schema: `CREATE TABLE t (id integer PRIMARY KEY, a varchar(9) DEFAULT '🙂', b integer DEFAULT (1 + 1), c DATETIME DEFAULT CURRENT_TIMESTAMP);
			INSERT INTO t VALUES (1, 'x', 0, '2000-01-01')`, args: op("replace"),
		jsonl: lines(`{"id":1}`),
		query: "SELECT a, b, c > '2020-01-01' FROM t", rows: []string{"🙂|2|1"},
	}})
}

func TestTablesWithoutTransactionsAreRefused(t *testing.T) {
	r := mysqlRig(t)
	r.exec("CREATE TABLE t (id integer, note varchar(9)) ENGINE = MyISAM; CREATE VIEW v AS SELECT * FROM t")
	r.loadFile("t.csv", abc).exits(misuse).says("MyISAM", "ENGINE = InnoDB")
	r.load("t.csv", "--table", "v").exits(unfinished).says("view")
	r.wantRows("SELECT * FROM t")
}

func TestMySQLFaultsAreNotRejects(t *testing.T) {
	for name, c := range map[string]struct{ schema, says, repair string }{
		"no ids left": {
			"CREATE TABLE t (n tinyint AUTO_INCREMENT PRIMARY KEY, id integer, note text) AUTO_INCREMENT = 100", "AUTO_INCREMENT",
			"ALTER TABLE t MODIFY n integer AUTO_INCREMENT",
		},
		"missing partition": {
			"CREATE TABLE t (id integer, note text) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (60))", "partition",
			"ALTER TABLE t ADD PARTITION (PARTITION high VALUES LESS THAN MAXVALUE)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := mysqlRig(t)
			r.exec(c.schema)
			r.loadFile("t.csv", "id,note\n"+numbered(1, 100, "#,a"), "--batch-size", "50").exits(unfinished).says(c.says)
			r.wantRejects()
			r.exec(c.repair)
			r.load("t.csv").writes(100)
			r.wantRows("SELECT count(*), count(DISTINCT id) FROM t", "100|100")
		})
	}
}

// DDL commits, so a crash can fall between any two of the steps that set a load up.
func TestKillsWhileTablesAreMade(t *testing.T) {
	if t.Parallel(); access != "" {
		t.Skip("the role may not create tables")
	}
	for name, crash := range map[string]string{
		"half of the ledger": "DROP TABLE t, rowdock_rejects, rowdock_seen; DELETE FROM rowdock_format",
		"the table, no rows": "DELETE FROM t; DELETE FROM rowdock_loads",
	} {
		t.Run(name, func(t *testing.T) {
			r := mysqlRig(t)
			r.loadFile("t.csv", abc).writes(3)
			r.exec(crash)
			r.load("t.csv").writes(3)
		})
	}
	for _, option := range []string{"--dry-run", "--atomic"} {
		t.Run(option, func(t *testing.T) {
			r := mysqlRig(t)
			r.loadFile("t.csv", "id\n"+numbered(1, 3000, "#")).writes(3000)
			r.exec("DROP TABLE t")
			p := r.startLoad("t.csv", option, "--batch-size", "1")
			await(t, "the load's rows", func() bool {
				return r.rows("SELECT count(*) FROM information_schema.processlist WHERE db = database() AND info LIKE 'INSERT INTO %`t` %'")[0] != "0"
			})
			if p.signal(os.Kill); r.hasTable("t") != (option == "--atomic") {
				t.Errorf("the tables are %q", r.rows(r.dialect.tables))
			}
			r.load("t.csv").finishes(counts{Written: 3000})
			r.wantRows("SELECT count(*) FROM t", "3000")
		})
	}
}

// After a deadlock the server undoes the whole transaction, and carries on as if nothing had happened.
func TestDeadlockLosesNothing(t *testing.T) {
	r := mysqlRig(t)
	r.exec("CREATE TABLE t (id integer PRIMARY KEY, qty integer); CREATE TABLE ballast (id integer); INSERT INTO t VALUES (1, 0), (2, 0)")
	rival, err := r.db.SQL.Begin()
	must(t, err)
	defer rival.Rollback() //nolint:errcheck // it has been committed, unless the test has failed
	// The heavier transaction survives.
	_, err = rival.Exec("INSERT INTO ballast VALUES " + numbered(1, 500, "(#),") + "(0); UPDATE t SET qty = qty + 10 WHERE id = 2")
	must(t, err)

	r.write("t.csv", lines("id,qty", "1,1", "2,1"))
	p := r.startLoad(append(op("update", "--add", "qty"), "t.csv", "--bulk-size", "1")...)
	await(t, "the wait for a lock", func() bool {
		return r.rows(`SELECT count(*) FROM information_schema.processlist WHERE db = database() AND info LIKE 'SELECT s.%"2"%'`)[0] != "0"
	})
	_, err = rival.Exec("UPDATE t SET qty = qty + 10 WHERE id = 1")
	must(t, err)
	must(t, rival.Commit())
	p.wait().writes(2).says("Deadlock")
	r.wantRows("SELECT qty FROM t", "11", "11")
}

func TestMySQLURLs(t *testing.T) {
	r := mysqlRig(t)
	r.exec(notes)
	password := r.becomeRole() + "-word"
	r.run("init", "--db", r.db.URL).exits(clean)
	r.write("t.csv", abc)
	good := r.url
	for says, spoil := range map[string]func(*url.URL){
		"3 written":         func(u *url.URL) { u.User, u.RawQuery = url.User(u.User.Username()), "password="+password },
		"Access denied":     func(u *url.URL) { u.User = url.UserPassword(u.User.Username(), password+"s") },
		"no_such_database":  func(u *url.URL) { u.Path = "/no_such_database" },
		"PORT/DATABASE":     func(u *url.URL) { u.Path = "" },
		"is not valid":      func(u *url.URL) { u.Host = "127.0.0.1:port" },
		"ssl-mode must be":  func(u *url.URL) { u.RawQuery = "ssl-mode=perhaps" },
		"takes only":        func(u *url.URL) { u.RawQuery = "allowAllFiles=true" },
		"cannot be reached": func(u *url.URL) { u.RawQuery = "ssl-mode=verify_identity" },
	} {
		r.url = good
		r.editURL(spoil)
		if result := r.load("t.csv").says(says); strings.Contains(result.stdout+result.stderr, password) {
			result.fail("shows the password")
		}
	}
}
