package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

const readOnly = "25006"

// Classes and codes of SQLSTATE.
var (
	transient = []string{
		"08", "40", "53", "55P03", "55006", "57014", "57P01", "57P02", "57P03", "57P05", "25P03", "25P04", readOnly,
		"58030", // a failing disk, after which a COMMIT may have taken effect
		"42P07", // another process is creating the same table
	}
	outdated = []string{"08P01", "22P03", "22P04", "42703", "42804", "42883"}
)

func matches(code string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(code, prefix) })
}

// classify says what to do about an error. It looks up constraints in tables.
// Messages are translated, so it goes by codes and by the routine that raised the error.
func classify(err error, tables []*store.Table) error {
	e, fromServer := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil || errors.Is(err, context.Canceled) || errors.Is(err, store.ErrSchemaChanged):
		return err
	case !fromServer:
		return store.Transient{Err: err}
	case e.Routine != "exec_stmt_raise" && tables != nil && matches(e.Code, outdated...):
		return fmt.Errorf("%w: %w", store.ErrSchemaChanged, err)
	case matches(e.Code, transient...) || e.SeverityUnlocalized == "PANIC":
		return store.Transient{Err: err}
	case e.Code == "2200H":
		return fmt.Errorf("%w; widen or restart the sequence", err)
	case e.Routine == "ExecFindPartition":
		return fmt.Errorf("%w %s Create that partition, or a default one", err, e.Detail)
	}
	if refusal, ok := refusalOf(e, tables); ok {
		return serverRefusal{&refusal, err}
	}
	return err
}

// serverRefusal keeps the server's error behind the refusal made of it.
type serverRefusal struct {
	*store.Refusal
	cause error
}

func (s serverRefusal) Unwrap() []error { return []error{s.Refusal, s.cause} }

func refusalOf(e *pgconn.PgError, tables []*store.Table) (refusal store.Refusal, ok bool) {
	switch {
	case e.Routine == "exec_stmt_raise" || e.Code == "P0002" || e.Code == "P0003" || e.Code == "P0004":
		return store.TriggerRefusal(e.Message), true
	case e.Routine == "ExecWithCheckOptions": // row-level security has the code of a missing grant
		return store.Refused("policy", "", "", e.Message), true
	case e.Code == "23502" && e.ColumnName != "":
		return store.NullRefusal(e.ColumnName), true
	case e.Code == "54000": // also what a server says when it has run out of transaction ids
		return store.Refused("too_large", "", "", e.Message), e.Routine != "GetNewTransactionId" && e.Routine != "GetNewMultiXactId"
	case e.Code == "42601" && (e.File == "tsvector_parser.c" || e.File == "tsquery.c" || e.File == "hstore_io.c" || strings.HasPrefix(e.File, "ltree")),
		matches(e.Code, "22"):
		return store.Refused("type", "", "", e.Message), true
	case !matches(e.Code, "23"):
		return refusal, false
	}

	// Constraint names are unique only within a table, and a partition has its own name.
	named := slices.DeleteFunc(slices.Clone(tables), func(t *store.Table) bool { return t.Name.Table != e.TableName })
	for _, table := range append(named, tables...) {
		for _, key := range table.Keys {
			if matches(e.Code, "23505", "23P01") && slices.Contains(key.Names, e.ConstraintName) {
				return key.Refusal(), true
			}
		}
		for _, check := range table.Checks {
			if e.Code == "23514" && check.Name == e.ConstraintName {
				return check.Refusal(), true
			}
		}
		for _, ref := range table.References {
			if e.Code == "23503" && ref.Name == e.ConstraintName && ref.Parent != table.Name {
				return ref.Refusal(), true
			}
		}
	}
	code, cause := "constraint", "constraint "+e.ConstraintName+" failed"
	switch e.Code {
	case "23502":
		code, cause = record.NotNull, e.Message
	case "23503", "23001":
		code, cause = record.ForeignKey, "foreign key "+e.ConstraintName+" failed"
	case "23505":
		code, cause = record.Duplicate, "duplicate key ("+e.ConstraintName+")"
	case "23514":
		code, cause = record.Check, "check "+e.ConstraintName+" failed"
	}
	message := strings.TrimSuffix(cause+": "+e.Message+"; "+e.Detail, "; ")
	return store.Refusal{Fault: record.Fault{Code: code, Cause: cause, Message: message}, Row: store.NoRow}, true
}
