package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowdock/rowdock/internal/store"
)

// commit ends the transaction if its tables are still as they were described.
// Binary data carries no types, so bytes meant for an older column could pass
// for other values. The writes have locked the tables, so none can change after the check.
func (t *tx) commit(ctx context.Context) error {
	tables := slices.DeleteFunc(slices.Clone(t.used), func(table *store.Table) bool { return table.Version == "" })
	for _, table := range tables {
		if err := t.checkEnums(ctx, table); err != nil {
			return err
		}
	}
	if err := t.prepareCheck(ctx, len(tables)); err != nil {
		return err
	}
	tag, err := t.pipeline(ctx, func(p *pgconn.Pipeline) {
		for _, table := range tables {
			if table.Partitioned && !table.Volatile && !t.reads {
				p.SendQueryParams(loggedSQL, [][]byte{[]byte(dialect.Table(table.Name))}, nil, nil, nil)
			}
			version, _, _ := strings.Cut(table.Version, " ")
			if args := [][]byte{[]byte(dialect.Table(table.Name)), []byte(version)}; t.prepared {
				p.SendQueryPrepared(checkName, args, nil, nil)
			} else {
				p.SendQueryParams(checkSQL, args, nil, nil, nil)
			}
		}
		p.SendQueryParams("COMMIT", nil, nil, nil, nil)
	}, func(row store.Row) { t.direct = string(row[0]) == strconv.FormatUint(uint64(t.pg.PID()), 10) }) // a pooler makes up its process ids
	switch e, fromServer := errors.AsType[*pgconn.PgError](err); {
	case fromServer && strings.Contains(e.Message, changed):
		return store.ErrSchemaChanged
	case err != nil:
		return err
	case tag.String() != "COMMIT":
		return errRolledBack
	}
	t.committed = time.Now()
	return nil
}

var errRolledBack = errors.New("the database rolled the transaction back")

const (
	checkName = "rowdock_version"
	changed   = "a table has changed, and Rowdock will look at it anew"
)

// checkSQL fails, by a cast, where a table has another version. The COMMIT that travels behind it is then not run.
var checkSQL = "SELECT pg_backend_pid(), (CASE WHEN (SELECT " + versionSQL + " FROM pg_class c WHERE c.oid = to_regclass($1)) = $2 THEN '0' ELSE '" + changed + "' END)::int"

// loggedSQL fails likewise where a table has got a partition that a crash would empty. Unlike pg_partition_tree, it locks none.
const loggedSQL = `WITH RECURSIVE family (oid) AS (SELECT to_regclass($1)::oid UNION ALL SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = family.oid)
	SELECT (relname || ': ` + changed + `')::int FROM pg_class WHERE oid = ANY (ARRAY(SELECT oid FROM family)) AND (relpersistence = 'u' OR relkind = 'f')`

// prepareCheck prepares the check on a connection that makes many, since its planning costs more than all else in a small commit.
func (t *tx) prepareCheck(ctx context.Context, checks int) (err error) {
	const many = 10
	if t.checks += checks; t.checks < many || !t.direct || t.prepared || t.pg.TxStatus() == 'E' {
		return nil
	}
	_, err = t.pg.Prepare(ctx, checkName, checkSQL, nil)
	t.prepared = err == nil
	return err
}

func (t *tx) checkEnums(ctx context.Context, table *store.Table) error {
	_, described, hasEnums := strings.Cut(table.Version, " ")
	if !hasEnums {
		return nil
	}
	oids, _, _ := strings.Cut(described, " ")
	types := catalogTypes{}
	_, err := t.execParams(ctx, "SELECT enumtypid, enumlabel FROM pg_enum WHERE enumtypid = ANY($1)", params{values: [][]byte{[]byte(oids)}}, func(row store.Row) {
		oid, _ := strconv.ParseUint(string(row[0]), 10, 32)
		types[uint32(oid)] = catalogType{Labels: append(types[uint32(oid)].Labels, string(row[1]))}
	})
	if err == nil && types.enums() != " "+described {
		return store.ErrSchemaChanged
	}
	return err
}

// enums spells the part of a version that only tables with enums pay for: their oids, and then their labels.
func (types catalogTypes) enums() string {
	var oids, labels []string
	for _, oid := range slices.Sorted(maps.Keys(types)) {
		if own := types[oid].Labels; own != nil {
			oids, labels = append(oids, fmt.Sprint(oid)), append(labels, fmt.Sprintf("%q", slices.Sorted(slices.Values(own))))
		}
	}
	if oids == nil {
		return ""
	}
	return " {" + strings.Join(oids, ",") + "} " + strings.Join(labels, "")
}
