package postgres

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowdock/rowdock/internal/store"
)

var roles = &store.Roles{
	Current: "SELECT current_user, current_schema()", HasSchema: "SELECT 1 FROM pg_namespace WHERE nspname = ?",
	Quote: store.QuoteStandard, SchemaUsage: true,
}

// The error has no fields for these, and only an administrator can choose its language.
var deniedObject = regexp.MustCompile(`^(permission denied for|must be owner of) (?:foreign )?(\w+) "?(.*?)"?$`)

// verbRights are what a verb needs. Finding rows, and checking them beforehand, takes SELECT.
var verbRights = map[store.Verb]string{store.Insert: "SELECT, INSERT", store.Update: "SELECT, UPDATE", store.Delete: "SELECT, DELETE"}

// mend adds to the error of a missing right the statement that gives it. Either st or sql is what failed.
func mend(err error, role string, st *store.Statement, sql string) error {
	e, ok := errors.AsType[*pgconn.PgError](err)
	if _, refused := errors.AsType[*store.Refusal](err); !ok || refused || e.Code != "42501" {
		return err
	}
	var kind, name string
	if parts := deniedObject.FindStringSubmatch(e.Message); parts != nil {
		kind, name = parts[2], parts[3]
	} else if st != nil {
		kind, name = "table", st.Table.Name.Table
	} else {
		return err
	}

	object, to := dialect.Quote(name), " TO "+dialect.Quote(role)
	inSchema := regexp.MustCompile(`"(?:[^"]|"")+"\.` + regexp.QuoteMeta(object)).FindString(sql)
	if st != nil && (name == st.Table.Name.Table || kind == "sequence") {
		inSchema = dialect.Table(store.Name{Schema: st.Table.Name.Schema, Table: name})
	}
	rights, creating := store.RowRights, strings.HasPrefix(sql, "CREATE")
	switch {
	case strings.HasPrefix(e.Message, "must be owner"):
		return store.Denied{Err: err, Mend: "ALTER TABLE " + cmp.Or(inSchema, object) + " OWNER" + to}
	case kind == "database" && creating:
		rights = "CREATE"
	case kind == "database":
		rights = "CONNECT"
	case kind == "schema" && creating:
		rights = "USAGE, CREATE"
	case kind == "schema" || kind == "sequence":
		rights = "USAGE"
	case kind == "function":
		rights = "EXECUTE"
	case st != nil && name == st.Table.Name.Table:
		rights, kind = cmp.Or(verbRights[st.Verb], "SELECT"), "table"
	default:
		kind = "table"
	}
	return store.Denied{Err: err, Mend: "GRANT " + rights + " ON " + strings.ToUpper(kind) + " " + cmp.Or(inSchema, object) + to}
}
