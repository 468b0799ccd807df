package main

var rowdockInserts = tool{"rowdock, local_infile off", binary, func(s setting) ([]string, error) {
	return []string{"load", s.file, "--db", s.db.URL + "?local-infile=0", "--table", "orders"}, nil
}}

func mysqlTargets(n int) []target {
	keyed := func(name string, before, in input, constraints ...string) *work {
		w := into("MySQL, "+name, "mysql", in, append(constraints, primaryKey)...)
		w.before = before
		return w
	}
	var none input
	client := clients["mysql"]
	rows, upserts := inserts(mixed, n), changes("upsert", n)
	clean := keyed("clean CSV", none, rows).by(rowdock())
	theirs := keyed("its own format", none, rows.as(nativeLayout)).by(client.copying())
	bad := keyed("1% bad rows", none, rows.withFaults("1% bad", 1, wrongType, duplicateKey, failsCheck), qtyCheck).by(rowdock())
	upsert := keyed("upsert, half new", oddIDs(n), upserts).by(rowdock("--op", "upsert"))
	staged := keyed("upsert in its own format", oddIDs(n), upserts.as(nativeLayout)).by(client.staged("ON DUPLICATE KEY UPDATE", "*", client.upsert))

	return []target{
		faster("MySQL, clean CSV: against LOAD DATA LOCAL", 1.1, clean, theirs).aiming(1.6),
		faster("MySQL, local_infile off: against LOAD DATA LOCAL", 0.5, clean.work.by(rowdockInserts), theirs),
		slower("MySQL, 1% bad rows: against our clean time", 2, bad, clean),
		faster("MySQL, upsert: against staging", 1, upsert, staged),
		small("MySQL: memory", clean, bad, upsert),
	}
}
