package main

import "strings"

// onto is the work of applying a file to a PostgreSQL table that has rows already.
func onto(name string, before, in input) *work {
	w := into(name, "postgres", in, primaryKey, qtyCheck)
	w.before = before
	return w
}

// oddIDs is a table that has half of the ids from 1 to n.
func oddIDs(n int) input {
	in := inserts(mixed, (n+1)/2)
	in.name = "odd ids"
	in.plan = func(i int) record { return record{id: 2*i + 1, version: stored, op: "insert"} }
	return in
}

// only cuts the file down to its first columns.
func (in input) only(columns int) input {
	in.columns = columns
	return in
}

// assignments sets every column but the key from the named row.
func assignments(from string) string {
	all := mixed.list(func(c column) string { return c.name + " = " + from + "." + c.name })
	_, rest, _ := strings.Cut(all, ", ")
	return rest
}

func operationTargets(n int) []target {
	client := clients["postgres"]
	staged := func(name, columns, statement string) tool {
		return client.staged(name, columns, "ANALYZE staging; "+statement+";")
	}
	half, full := oddIDs(n), inserts(mixed, n)
	upserts := changes("upsert", n)
	upsert := func(name string, in input) *job {
		return onto(name, oddIDs(in.size), in).by(rowdock("--op", "upsert"))
	}
	clean := upsert("upsert, half new", upserts)
	large := upsert("upsert, 3x rows", changes("upsert", 3*n))

	return []target{
		against(1.3, clean,
			staged("ON CONFLICT", "*", "INSERT INTO orders SELECT * FROM staging ON CONFLICT (id) DO UPDATE SET "+assignments("excluded")),
			client.staged("MERGE", "*", client.upsert),
		).aiming(2),
		against(1, onto("update", full, changes("update", n)).by(rowdock("--op", "update")),
			staged("UPDATE", "*", "UPDATE orders o SET "+assignments("s")+" FROM staging s WHERE o.id = s.id")),
		against(1, onto("delete", inserts(mixed, 2*n), changes("delete", n).only(1)).by(rowdock("--op", "delete")),
			staged("DELETE", "id", "DELETE FROM orders o USING staging s WHERE o.id = s.id")),
		against(1, onto("add", full, changes("add", n).only(2)).by(rowdock("--op", "update", "--add", "qty")),
			staged("UPDATE", "id, qty", "UPDATE orders o SET qty = o.qty + s.qty FROM staging s WHERE o.id = s.id")),

		slower("upsert, 1% bad: against our clean time", 2,
			upsert("upsert, 1% bad", upserts.withFaults("1% bad", 1, wrongType, failsCheck)), clean),
		slower("upsert, 10% repeated keys: against our clean time", 2,
			upsert("upsert, 10% repeated keys", upserts.withRepeats("10% repeated", 10)), clean),
		slower("alternating operations: against our clean upsert", 2,
			onto("alternating operations", half, alternating(n)).by(rowdock("--op-field", "op")), clean),
		small("upsert: memory", clean),
		flat("upsert, 3x rows: memory against 1x", large, clean),
	}
}
