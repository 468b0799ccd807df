package storetest

import (
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

const orders = `CREATE TABLE parents (id bigint PRIMARY KEY); INSERT INTO parents VALUES (1);
	CREATE TABLE t (id integer NOT NULL PRIMARY KEY, code varchar(4) UNIQUE, price numeric(6,2), qty integer NOT NULL DEFAULT 7,
		twice integer GENERATED ALWAYS AS (qty * 2) STORED, parent bigint REFERENCES parents ON DELETE CASCADE, CONSTRAINT positive CHECK (qty > 0));`

func describe(r *rig) {
	table := r.table(orders)
	var got []string
	for _, c := range table.Columns {
		got = append(got, says(c.Name, c.Type.Kind, c.NotNull, c.Defaulted() && !c.Generated, c.Generated))
	}
	r.want(got[1:], "code text false false false", "price decimal false false false", "qty integer true true false",
		"twice integer false false true", "parent integer false false false")
	code, price := table.Columns[1].Type, table.Columns[2].Type
	r.want([]string{says(code.Length, price.Precision, price.Scale)}, "4 6 2")

	got = nil
	for _, key := range table.Keys {
		got = append(got, says("key", store.Names(key.Columns), key.Primary, key.Irregular))
	}
	for _, ref := range table.References {
		got = append(got, says("reference", store.Names(ref.Columns), ref.Parent.Table, ref.ParentColumns))
	}
	slices.Sort(got)
	r.want(got, "key code false false", "key id true false", "reference parent parents [id]")
	if table.Triggers || table.Hidden || table.Volatile || table.Unfit != "" || table.Version == "" {
		r.Errorf("a plain table is described as %+v", table)
	}

	tx := r.begin()
	parents, err := tx.Describe(r.ctx, store.Name{Table: "PARENTS"})
	if r.must(err); r.dialect.Cascades != nil {
		parents.Cascades, err = r.dialect.Cascades(r.ctx, tx, parents.Name)
	}
	if err != nil || parents.Name != table.References[0].Parent || !slices.Equal(parents.Cascades, []store.Name{table.Name}) {
		r.Errorf("the parent is %v, with cascades to %v (%v)", parents.Name, parents.Cascades, err)
	}
	if absent, err := tx.Describe(r.ctx, store.Name{Table: "absent"}); absent != nil || err != nil {
		r.Errorf("a missing table gave %v, %v", absent, err)
	}
	names := strings.Fields(store.Join(r.query(tx, r.dialect.ListTables).Rows, " ", spell))
	r.want(slices.Sorted(slices.Values(names)), "parents", "t")
}

func (r *rig) extend(existing, wanted *store.Table) (table *store.Table) {
	r.Helper()
	r.transact(func(tx store.Tx) {
		var err error
		table, err = store.Extend(r.ctx, tx, r.dialect, existing, wanted)
		r.must(err)
	})
	return table
}

func extend(r *rig) {
	const odd = "a \"b\" `c` 'd', (e)?"
	id := &store.Column{Name: "id", Type: value.Type{Kind: value.Int}, Serial: true}
	table := r.extend(nil, &store.Table{Name: store.Name{Table: "t"}, Columns: []*store.Column{id, {Name: "from"}}})
	wider := r.extend(table, &store.Table{Columns: []*store.Column{{Name: odd}}})
	if !wider.Columns[0].Serial || wider.PrimaryKey() == nil || wider.Version == table.Version {
		r.Errorf("the table is described as %+v", wider)
	}
	r.run(r.statement(store.Insert, wider, "from|"+odd, "a|b", "c|d"))
	change := r.statement(store.Update, wider, "id|"+odd, "2|e")
	change.Key, change.Set = []int{0}, []store.Assignment{{At: 1}}
	r.run(change)
	r.wantRows(allNotes, "1|a|b", "2|c|e")
}

// samples are hard values of each kind that a new column can have.
var samples = map[string][]string{
	"text":        {awkward, "", "NULL "},
	"integer":     {"-9223372036854775808", "9007199254740995", "0"},
	"decimal":     {"-0.000012345", "1234567890.125"},
	"float":       {"0.30000000000000004", "-1.7976931348623157e308", "5e-300"},
	"boolean":     {"true", "false"},
	"date":        {"1000-01-01", "9999-12-31"},
	"time":        {"00:00:00", "23:59:59.999999"},
	"timestamp":   {"1969-12-31 23:59:59.000001", "2025-03-30 02:30:00"},
	"timestamptz": {"1901-01-01T00:00:00Z", "2200-05-06T09:00:00.5+05:30"},
	"uuid":        {"0193c5a2-7b3e-4f6a-9d21-00000000ffff"},
	"json":        {`{"a": [71234567890123456.78, "\\ \" é"]}`},
	"bytes":       {`\x00ff5c0a092722`, `\x`},
}

// values takes each sample in by every way there is, and out again.
func values(r *rig) {
	for name, texts := range samples {
		t := value.NewTypes[name]
		table := r.extend(nil, &store.Table{
			Name: store.Name{Table: "t_" + name}, Columns: []*store.Column{{Name: "id", Type: value.Type{Kind: value.Int}}, {Name: "v", Type: t}},
		})
		for _, text := range texts {
			const many = 40 // enough for a bulk path
			r.run(r.statement(store.Insert, table, append([]string{"id|v"}, numbered(many, "#|"+text)...)...))
			r.run(r.statement(store.Insert, table, "id|v", "0|"+text, "-1|NULL"))
			change := r.statement(store.Update, table, "id|v", "-1|"+text)
			change.Key, change.Set = []int{0}, []store.Assignment{{At: 1}}
			r.run(change)

			find := r.statement(store.Find, table, "v", text)
			find.Key, find.Returning = []int{0}, table.Columns[1:]
			r.transact(func(tx store.Tx) {
				result, err := tx.Run(r.ctx, find)
				if r.must(err); len(result.Hits) != many+2 {
					r.Errorf("%s %q is found in %d rows, want %d", name, text, len(result.Hits), many+2)
				}
				for _, hit := range result.Hits {
					if got := r.parse(t, string(hit.Values[0])); string(t.AppendKey(nil, got)) != string(t.AppendKey(nil, r.parse(t, text))) {
						r.Fatalf("%s %q reads back as %q", name, text, hit.Values[0])
					}
				}
				r.query(tx, "DELETE FROM "+r.dialect.Table(table.Name))
			})
		}
	}
}

// exactNames shows that a key in a new table, such as the ledger's, tells all texts apart.
func exactNames(r *rig) {
	name := &store.Column{Name: "name", Type: value.Type{Length: 255}, NotNull: true}
	table := r.extend(nil, &store.Table{
		Name: store.Name{Table: "t"}, Columns: []*store.Column{name}, Keys: []*store.Key{{Columns: []*store.Column{name}, Primary: true}},
	})
	r.run(r.statement(store.Insert, table, "name", "a", "A", "a ", "á", "🙂", "🙃"))
	r.want([]string{store.Join(r.query(r.begin(), "SELECT name FROM t WHERE name = ?", store.Text("a")).Rows, ";", spell)}, "a")
	if table.Columns[0].Inexact {
		r.Error("the key is described as inexact")
	}
}
