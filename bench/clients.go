package main

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// A client is a database's own program, with the SQL that someone would write for it by hand.
type client struct {
	program *string
	args    func(s setting, script string) ([]string, error) // that run the script at that path

	bulkName string
	bulk     string // loads the table %[1]s from the file %[2]s
	layout   layout // of that file

	staging string // makes an empty table of that name, with the columns %s of orders
	upsert  string // applies it to orders
	settle  string // after orders has been filled, so that no run pays for that
	numbers string // selects n from 1 to %d
}

var clients = map[string]client{
	"postgres": {
		program: new("psql"), args: psqlArgs,
		bulkName: `psql \copy`, bulk: `\copy %s FROM '%s' (FORMAT csv, HEADER)`, layout: csvLayout,
		staging: "SET work_mem = '256MB'; SET temp_buffers = '512MB'; CREATE TEMP TABLE staging AS SELECT %s FROM orders LIMIT 0;",
		upsert: "ANALYZE staging; MERGE INTO orders o USING staging s ON o.id = s.id WHEN MATCHED THEN UPDATE SET " + assignments("s") +
			" WHEN NOT MATCHED THEN INSERT VALUES (" + mixed.list(func(c column) string { return "s." + c.name }) + ");",
		settle:  "VACUUM ANALYZE orders",
		numbers: "SELECT n FROM generate_series(1, %d) n",
	},
	"mysql": {
		program: new("mysql"), args: mysqlArgs,
		bulkName: "LOAD DATA LOCAL", bulk: "LOAD DATA LOCAL INFILE '%[2]s' INTO TABLE %[1]s CHARACTER SET utf8mb4 IGNORE 1 LINES;", layout: nativeLayout,
		staging: "CREATE TEMPORARY TABLE staging SELECT %s FROM orders LIMIT 0;",
		upsert:  "INSERT INTO orders SELECT * FROM staging s ON DUPLICATE KEY UPDATE " + assignments("s") + ";",
		settle:  "ANALYZE TABLE orders; FLUSH TABLES orders FOR EXPORT; UNLOCK TABLES",
		numbers: "SELECT seq AS n FROM seq_1_to_%d",
	},
	"sqlite": {
		program: new("sqlite3"), args: sqliteArgs,
		bulkName: "sqlite3 .import", bulk: ".import --csv --skip 1 '%[2]s' %[1]s", layout: csvLayout,
		staging: "PRAGMA temp_store = MEMORY; CREATE TEMP TABLE staging AS SELECT %s FROM orders LIMIT 0;",
		upsert:  "INSERT INTO orders SELECT * FROM staging WHERE true ON CONFLICT (id) DO UPDATE SET " + assignments("excluded") + ";",
		settle:  "SELECT 1",
		numbers: "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT %d) SELECT n FROM numbers",
	},
}

func psqlArgs(s setting, script string) ([]string, error) {
	u, schema, err := s.server()
	if err != nil {
		return nil, err
	}
	params := u.Query()
	params.Set("options", "-csearch_path="+schema)
	u.RawQuery = params.Encode()
	return []string{u.String(), "-X", "-q", "-A", "-v", "ON_ERROR_STOP=1", "-P", "footer=off", "-f", script}, nil
}

func mysqlArgs(s setting, script string) ([]string, error) {
	u, err := url.Parse(s.db.URL)
	if err != nil {
		return nil, err
	}
	password, _ := u.User.Password()
	options, err := s.write("client.cnf", "[client]\npassword="+password+"\n")
	return []string{"--defaults-file=" + options, "--local-infile", "-h", u.Hostname(), "-P", u.Port(), "-u", u.User.Username(), s.db.Schema, "-e", "source " + script}, err
}

// sqliteArgs asks for the checks and the durability that Rowdock has.
func sqliteArgs(s setting, script string) ([]string, error) {
	return []string{"-bail", "-header", strings.TrimPrefix(s.db.URL, "sqlite:"), "PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA", ".read " + script}, nil
}

// running is the tool that runs the lines of a script.
func (c client) running(name string, script func(setting) ([]string, error)) tool {
	return tool{name, c.program, func(s setting) ([]string, error) {
		lines, err := script(s)
		if err != nil {
			return nil, err
		}
		path, err := s.write("script.sql", strings.Join(lines, "\n")+"\n")
		if err != nil {
			return nil, err
		}
		return c.args(s, path)
	}}
}

func (c client) load(table, file string) string { return fmt.Sprintf(c.bulk, table, file) }

func inTransaction(lines ...string) []string {
	return slices.Concat([]string{"BEGIN;"}, lines, []string{"COMMIT;"})
}

// copying takes the bulk path, with a commit for each file.
func (c client) copying() tool {
	return c.running(c.bulkName, func(s setting) (lines []string, err error) {
		files, err := s.files()
		for _, file := range files {
			lines = append(lines, c.load("orders", file))
		}
		return lines, err
	})
}

// staged copies the file's columns to a temporary table, and applies that with one statement.
func (c client) staged(name, columns, statement string) tool {
	return c.running("staging and "+name, func(s setting) ([]string, error) {
		return append([]string{fmt.Sprintf(c.staging, columns)}, inTransaction(c.load("staging", s.file), statement)...), nil
	})
}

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
