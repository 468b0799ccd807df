package mysql

import (
	"cmp"
	"regexp"
	"strings"

	client "github.com/go-sql-driver/mysql"

	"github.com/rowdock/rowdock/internal/store"
)

// rowRights are all that loading into a table needs.
const rowRights = "SELECT, INSERT, UPDATE, DELETE"

var (
	deniedCommand  = regexp.MustCompile(`^(.*?) command denied`)
	deniedTable    = regexp.MustCompile("table (?:'(.*)'|`.*`\\.`(.*)`)$")
	deniedDatabase = regexp.MustCompile(`to database '(.*)'$`)
)

// denied finds the GRANT that mends an error of some SQL.
func (c *conn) denied(e *client.MySQLError, sql string) error {
	rights, object := find(deniedCommand, e.Message), ""
	if e.Number == databaseDenied {
		object, rights = quote(cmp.Or(find(deniedDatabase, e.Message), c.database))+".*", rowRights
		if strings.HasPrefix(sql, "CREATE TEMPORARY") {
			rights = "CREATE TEMPORARY TABLES"
		} else if strings.HasPrefix(sql, "CREATE") {
			rights = "CREATE, " + rowRights
		}
	} else {
		// MySQL does not name the table's database, but the SQL does.
		table := find(deniedTable, e.Message)
		schema := find(regexp.MustCompile("(`(?:[^`]|``)+`)\\."+regexp.QuoteMeta(quote(strings.ToValidUTF8(table, "")))), sql)
		object = cmp.Or(schema, quote(c.database)) + "." + quote(table)
	}
	// These two stand for any right at all.
	if rights == "SHOW" || rights == "ANY" {
		rights = rowRights
	} else if rights == "SELECT with locking clause" {
		rights = "UPDATE, DELETE"
	}
	return store.Denied{Err: e, Mend: "GRANT " + rights + " ON " + object + " TO " + c.account}
}
