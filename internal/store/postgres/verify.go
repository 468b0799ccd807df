package postgres

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
)

// verify checks that the tables are still as they were described. Binary data
// carries no types, so bytes meant for an older column could pass for other
// values. The writes have locked the tables, so none can change after this.
func (t *tx) verify(ctx context.Context) error {
	for _, table := range t.used {
		if table.Version == "" {
			continue
		}
		version, err := t.versionOf(ctx, table.Name)
		if _, rest, hasEnums := strings.Cut(table.Version, " "); hasEnums && err == nil {
			oids, _, _ := strings.Cut(rest, " ")
			types := catalogTypes{}
			_, err = t.execParams(ctx, "SELECT enumtypid, enumlabel FROM pg_enum WHERE enumtypid = ANY($1)", params{values: [][]byte{[]byte(oids)}}, func(row store.Row) {
				oid, _ := strconv.ParseUint(string(row[0]), 10, 32)
				types[uint32(oid)] = catalogType{Labels: append(types[uint32(oid)].Labels, string(row[1]))}
			})
			version += types.enums()
		}
		if err != nil {
			return classify(err, nil)
		} else if version != table.Version {
			return store.ErrSchemaChanged
		}
	}
	return nil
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

// checksUnprepared is how many checks show that a connection will make many more.
const checksUnprepared = 10

var versionQuery = "SELECT " + versionSQL + ", pg_backend_pid() FROM pg_class c WHERE c.oid = to_regclass($1)"

// versionOf runs a query whose planning costs more than all else in a small
// commit. So it is prepared, unless there is a pooler, which makes up its process ids.
func (c *conn) versionOf(ctx context.Context, table store.Name) (version string, err error) {
	direct := false
	_, err = c.execParams(ctx, versionQuery, params{values: [][]byte{[]byte(dialect.Table(table))}, prepared: c.version}, func(row store.Row) {
		version, direct = string(row[0]), string(row[1]) == strconv.FormatUint(uint64(c.pg.PID()), 10)
	})
	if c.checks++; err == nil && direct && c.checks == checksUnprepared {
		c.version, err = c.pg.Prepare(ctx, "rowdock_version", versionQuery, nil)
	}
	return version, err
}
