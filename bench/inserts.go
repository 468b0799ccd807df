package main

const (
	primaryKey = "PRIMARY KEY (id)"
	qtyCheck   = "CHECK (qty >= 0)"
	qtyTrigger = `
		CREATE FUNCTION refuse_zero() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN
			IF NEW.qty = 0 THEN RAISE 'qty is zero'; END IF;
			RETURN NEW;
		END $$;
		CREATE TRIGGER refuse_zero BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION refuse_zero();`
)

// into is the work of applying a file to an empty table with the given constraints.
func into(name, store string, in input, constraints ...string) *work {
	return newWork(name, store, in.shape.createTable(store, "orders", constraints...), in)
}

// nestedWork is the work of applying nested documents to orders and order_lines.
func nestedWork(name, store string, in input) *work {
	w := into(name, store, in, primaryKey)
	w.ddl += orderLine.createTable(store, "order_lines", "order_id bigint NOT NULL", primaryKey, "FOREIGN KEY (order_id) REFERENCES orders (id)")
	w.document = "children: {lines: {table: order_lines}}"
	return w
}

// cleanJobs are Rowdock's jobs on one clean file.
type cleanJobs struct{ heap, keyed, sqlite *job }

func newCleanJobs(name string, in input) cleanJobs {
	return cleanJobs{
		heap:   into(name+", PostgreSQL, no index", "postgres", in).by(rowdock()),
		keyed:  into(name+", PostgreSQL, primary key", "postgres", in, primaryKey).by(rowdock()),
		sqlite: into(name+", SQLite", "sqlite", in).by(rowdock()),
	}
}

// against compares one of our jobs with other tools on the same work.
func against(must float64, ours *job, peers ...tool) target {
	name, others := ours.work.name+": against ", make([]*job, len(peers))
	for i, peer := range peers {
		if i > 0 {
			name += " or "
		}
		name += peer.name
		others[i] = ours.work.by(peer)
	}
	return faster(name, must, ours, others...)
}

func (c cleanJobs) targets(name string) []target {
	psqlCopy, sqliteImport := clients["postgres"].copying(), clients["sqlite"].copying()
	return []target{
		against(2, c.heap, psqlCopy).aiming(2.5),
		against(1.5, c.keyed, psqlCopy).aiming(1.85),
		against(1, c.keyed, parallelCopy),
		atLimit(c.heap), atLimit(c.keyed),
		against(1.1, c.sqlite, sqliteImport).aiming(2),
		small(name+": memory", c.heap, c.keyed, c.sqlite),
	}
}

func cleanTargets(n int) []target {
	standard := newCleanJobs("clean CSV", inserts(mixed, n))
	targets := standard.targets("clean CSV")
	// The wide and long files have fewer rows, to be of about the same size.
	for _, in := range []input{inserts(narrow, n), inserts(wide, n/8), inserts(longText, n/15)} {
		name := in.name + " CSV"
		targets = append(targets, newCleanJobs(name, in).targets(name)...)
	}

	json := into("JSON Lines, PostgreSQL, primary key", "postgres", inserts(mixed, n).as(jsonLayout), primaryKey).by(rowdock())
	nested := nestedWork("nested documents", "postgres", inserts(mixed, n/(1+linesPerOrder)).as(nestedLayout(linesPerOrder))).by(rowdockNested)
	large := newCleanJobs("10x rows", inserts(mixed, 10*n))
	tiny := newCleanJobs("10-row file", inserts(mixed, 10))

	return append(targets,
		slower("JSON Lines: against our CSV", 1.6, json, standard.keyed).aiming(1.2),
		faster("nested documents: against our flat JSON Lines", 0.5, nested, json),
		atLimit(nested),
		small("10x rows: memory", large.keyed, large.sqlite),
		flat("10x rows, PostgreSQL: memory against 1x", large.keyed, standard.keyed),
		flat("10x rows, SQLite: memory against 1x", large.sqlite, standard.sqlite),
		slower("10x rows, PostgreSQL: time a row against 1x", tolerance, large.keyed, standard.keyed),
		slower("10x rows, SQLite: time a row against 1x", tolerance, large.sqlite, standard.sqlite),
		quick("10-row file, PostgreSQL", 50, tiny.keyed),
		quick("10-row file, SQLite", 50, tiny.sqlite),
	)
}

func badDataTargets(n int) []target {
	clean := inserts(mixed, n)
	checked := func(name string, in input) *job {
		return into(name, "postgres", in, primaryKey, qtyCheck).by(rowdock())
	}
	triggered := func(name string, in input) *job {
		j := checked(name, in)
		j.work.ddl += qtyTrigger
		return j
	}
	base := checked("clean CSV, PostgreSQL, primary key and CHECK", clean)
	few := checked("1% bad rows", clean.withFaults("1% bad", 1, wrongType, duplicateKey, failsCheck))
	many := checked("10% bad rows", clean.withFaults("10% bad", 10, wrongType, duplicateKey, failsCheck))

	return []target{
		slower("1% bad rows: against our clean time", 1.6, few, base).aiming(1.2),
		against(20, few, pgloader),
		slower("10% bad rows: against our clean time", 3, many, base),
		slower("1% refused by a trigger: against our clean time", 5,
			triggered("1% refused by a trigger", clean.withFaults("1% refused", 1, failsTrigger)),
			triggered("clean CSV, PostgreSQL, trigger", clean)),
		small("bad rows: memory", few, many),
	}
}
