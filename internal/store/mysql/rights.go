package mysql

import (
	"cmp"
	"regexp"
	"strings"

	client "github.com/go-sql-driver/mysql"

	"github.com/rowdock/rowdock/internal/store"
)

var roles = &store.Roles{
	Current: "SELECT current_user(), database()", HasSchema: "SELECT 1 FROM information_schema.schemata WHERE schema_name = ?", Quote: account,
}

// account spells USER@HOST, or USER for any host.
func account(role string) string {
	if at := strings.LastIndexByte(role, '@'); at >= 0 {
		return quote(role[:at]) + "@" + quote(role[at+1:])
	}
	return quote(role)
}

var (
	deniedCommand  = regexp.MustCompile(`^(.*?) command denied`)
	deniedTable    = regexp.MustCompile("table (?:'(.*)'|`.*`\\.`(.*)`)$")
	deniedDatabase = regexp.MustCompile(`to database '(.*)'$`)
)

// denied finds the GRANT that mends an error of some SQL.
func (c *conn) denied(e *client.MySQLError, sql string) error {
	rights, object := find(deniedCommand, e.Message), ""
	if e.Number == databaseDenied {
		object, rights = quote(cmp.Or(find(deniedDatabase, e.Message), c.database))+".*", store.RowRights
		if strings.HasPrefix(sql, "CREATE TEMPORARY") {
			rights = "CREATE TEMPORARY TABLES"
		} else if strings.HasPrefix(sql, "CREATE") {
			rights = "CREATE, " + store.RowRights
		}
	} else {
		// MySQL does not name the table's database, but the SQL does.
		table := find(deniedTable, e.Message)
		schema := find(regexp.MustCompile("(`(?:[^`]|``)+`)\\."+regexp.QuoteMeta(quote(strings.ToValidUTF8(table, "")))), sql)
		object = cmp.Or(schema, quote(c.database)) + "." + quote(table)
	}
	switch rights {
	case "SHOW", "ANY": // any right at all. The table may not be there yet, and then CREATE must be among them.
		rights = "CREATE, " + store.RowRights
	case "SELECT with locking clause":
		rights = "UPDATE, DELETE"
	}
	return store.Denied{Err: e, Mend: "GRANT " + rights + " ON " + object + " TO " + account(c.role)}
}
