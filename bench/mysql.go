package main

import (
	"context"
	"net/url"
	"strings"

	client "github.com/go-sql-driver/mysql"

	"github.com/rowdock/rowdock/internal/testdb"
)

// nativeLayout is the file that LOAD DATA reads fastest, since it needs no option
// and no conversion. The client gets this, while Rowdock reads the usual CSV.
var nativeLayout = layout{ending: ".tsv", header: csvHeader, line: func(in input, r record) string {
	var fields []string
	for i, field := range in.fields(r) {
		switch declared := in.shape.columns[i].kind.in["mysql"].name; {
		case field.text == "":
			field.text = `\N`
		case declared == "boolean":
			field = number(field.weight)
		case declared == "datetime":
			field.text = strings.TrimSuffix(strings.Replace(field.text, "T", " ", 1), "Z")
		}
		fields = append(fields, field.text)
	}
	return strings.Join(fields, "\t")
}}

func loadData(table string) string {
	return "LOAD DATA LOCAL INFILE FILE_PATH INTO TABLE " + table + " CHARACTER SET utf8mb4 IGNORE 1 LINES"
}

// mysqlClient runs statements in one transaction. FILE_PATH stands for the file's path.
func mysqlClient(name string, statements ...string) tool {
	return tool{name, new("mysql"), func(s setting) ([]string, error) {
		u, err := url.Parse(s.db.URL)
		if err != nil {
			return nil, err
		}
		password, _ := u.User.Password()
		options, err := s.write("client.cnf", "[client]\npassword="+password+"\n")
		script := strings.ReplaceAll("START TRANSACTION; "+strings.Join(statements, "; ")+"; COMMIT", "FILE_PATH", "'"+s.file+"'")
		return []string{"--defaults-file=" + options, "--local-infile", "-h", u.Hostname(), "-P", u.Port(), "-u", u.User.Username(), s.db.Schema, "-e", script}, err
	}}
}

var rowdockInserts = tool{"rowdock, local_infile off", binary, func(s setting) ([]string, error) {
	return []string{"load", s.file, "--db", s.db.URL + "?local-infile=0", "--table", "orders"}, nil
}}

// prepareMySQL fills the table, and writes out its pages, so that no run pays for them.
func prepareMySQL(ctx context.Context, db *testdb.Database, before input) error {
	if before.size == 0 {
		return nil
	}
	path, err := before.as(nativeLayout).file()
	if err != nil {
		return err
	}
	client.RegisterLocalFile(path)
	_, err = db.SQL.ExecContext(ctx, strings.Replace(loadData("orders"), "FILE_PATH", "'"+path+"'", 1)+
		"; ANALYZE TABLE orders; FLUSH TABLES orders FOR EXPORT; UNLOCK TABLES")
	return err
}

func mysqlTargets(n int) []target {
	keyed := func(name string, before, in input, constraints ...string) *work {
		w := into("MySQL, "+name, "mysql", in, append(constraints, primaryKey)...)
		w.before = before
		return w
	}
	var none input
	rows, upserts := inserts(mixed, n), changes("upsert", n)
	clean := keyed("clean CSV", none, rows).by(rowdock())
	theirs := keyed("its own format", none, rows.as(nativeLayout)).by(mysqlClient("LOAD DATA LOCAL", loadData("orders")))
	bad := keyed("1% bad rows", none, rows.withFaults("1% bad", 1, wrongType, duplicateKey, failsCheck), qtyCheck).by(rowdock())
	upsert := keyed("upsert, half new", oddIDs(n), upserts).by(rowdock("--op", "upsert"))
	staged := keyed("upsert in its own format", oddIDs(n), upserts.as(nativeLayout)).by(mysqlClient("staging and ON DUPLICATE KEY UPDATE",
		"CREATE TEMPORARY TABLE staging SELECT * FROM orders LIMIT 0", loadData("staging"),
		"INSERT INTO orders SELECT * FROM staging s ON DUPLICATE KEY UPDATE "+assignments("s")))

	return []target{
		faster("MySQL, clean CSV: against LOAD DATA LOCAL", 1.1, clean, theirs).aiming(1.6),
		faster("MySQL, local_infile off: against LOAD DATA LOCAL", 0.5, clean.work.by(rowdockInserts), theirs),
		slower("MySQL, 1% bad rows: against our clean time", 2, bad, clean),
		faster("MySQL, upsert: against staging", 1, upsert, staged),
		small("MySQL: memory", clean, bad, upsert),
	}
}
