package store

import "context"

// RowRights are all the rights that loading into a table needs.
const RowRights = "SELECT, INSERT, UPDATE, DELETE"

// Roles is how a database with roles and schemas gives rights.
type Roles struct {
	// Current is a query for the session's role and schema.
	Current string
	// HasSchema is a query that gives a row if the schema of a name is known to exist.
	HasSchema string
	// Quote makes a role's name safe in SQL.
	Quote func(role string) string
	// SchemaUsage says that the tables of a schema are out of reach without that right on it.
	SchemaUsage bool
}

// Session returns the current role and schema, where a database has them.
func (d Dialect) Session(ctx context.Context, tx Tx) (role, schema string, err error) {
	if d.Roles == nil {
		return "", "", nil
	}
	answer, err := tx.Query(ctx, d.Roles.Current)
	if err != nil {
		return "", "", err
	}
	return string(answer.Rows[0][0]), string(answer.Rows[0][1]), nil
}

// Grants spells the statements that let a role, if there is one, read and write the rows of tables.
func (d Dialect) Grants(role string, tables []Name) (statements []string) {
	if role == "" {
		return nil
	}
	to := " TO " + d.Roles.Quote(role)
	usable := map[string]bool{"": true}
	for _, table := range tables {
		if d.Roles.SchemaUsage && !usable[table.Schema] {
			statements, usable[table.Schema] = append(statements, "GRANT USAGE ON SCHEMA "+d.Quote(table.Schema)+to), true
		}
		statements = append(statements, "GRANT "+RowRights+" ON "+d.Table(table)+to)
	}
	return statements
}

// Denied is a right that the role lacks.
type Denied struct {
	Err  error
	Mend string // the SQL that gives it
}

func (d Denied) Error() string {
	return d.Err.Error() + "\nAn administrator can allow it with: " + d.Mend + ";"
}

func (d Denied) Unwrap() error { return d.Err }
