package main

import (
	"fmt"
	"math"
	"slices"
	"time"
)

func scenarios(n int) []scenario {
	standard, few := inserts(mixed, n/5), inserts(mixed, n/10)
	fileOnly, notBrokers := []string{byFile}, []string{byFile, byHTTP}
	distant := changing(func(w *work) { w.delay = 20 * time.Millisecond })
	return []scenario{
		{name: "10 rows", input: inserts(mixed, smallFile), ways: notBrokers},
		{name: "nine mixed columns", input: standard},
		{name: "from Kafka", input: standard, ways: []string{byBroker}, broker: kafka},
		{name: "from RabbitMQ", input: inserts(mixed, n/20), ways: []string{byBroker}, broker: rabbitMQ},
		manyColumns(300, n/100),
		largeValues(1000, n/25_000),
		{name: "random UUID keys", input: few, work: func(name, store string, in input) *work { return into(name, store, in, "PRIMARY KEY (ref)") }},
		{name: "five indexes", input: few, work: changing(addIndexes)},
		{name: "two foreign keys", input: few, work: referring},
		{name: "a table with ten times the standard rows", input: scattered(n/10, 10*n), work: changing(func(w *work) { w.filled = 10 * n })},
		manyFiles(n / 200),
		halfBad(n / 10),
		{name: "20 ms of delay", input: standard, work: distant},
		{name: "20 ms of delay, 10 files", input: manyFiles(10).input, work: distant, ways: notBrokers},
		upserting("upsert, half new", changes("upsert", n/10), oddIDs(n/10)),
		popular("upsert, popular keys", n/10, 0),
		popular("20 ms of delay, popular keys", n/10, 20*time.Millisecond),
		nested(linesPerOrder, n/40),
		{name: "a new table", input: standard, ways: fileOnly, command: func(w *work) *job { w.ddl = ""; return w.by(rowdock("--key", "id")) }},
		{name: "--atomic", input: standard, ways: fileOnly, command: loading("--atomic")},
		{
			name: "--refresh", input: changes("upsert", n/10), work: changing(func(w *work) { w.before = few }), ways: fileOnly,
			command: loading("--refresh"),
			native: natively("DELETE and the bulk path", func(c client, s setting) []string {
				return inTransaction("DELETE FROM orders;", c.load("orders", s.file))
			}),
		},
		retrying(n / 20),
		{
			name: "rejects export", input: inserts(mixed, n/20), work: orphaned, ways: fileOnly,
			command: func(w *work) *job { return w.printing(command("rejects", "export")) },
			native: func(w *work) *job {
				return w.printing(clients[w.store].running("SELECT", script("SELECT id, raw, message FROM rowdock_rejects;")))
			},
		},
	}
}

func script(lines ...string) func(setting) ([]string, error) {
	return func(setting) ([]string, error) { return lines, nil }
}

// natively has the client run a script on the file in its own layout.
func natively(name string, lines func(client, setting) []string) func(*work) *job {
	return func(w *work) *job {
		c := clients[w.store]
		w.input.layout = c.layout
		return w.by(c.running(name, func(s setting) ([]string, error) { return lines(c, s), nil }))
	}
}

// cleanly is the limit for a scenario that no bulk path could do: the same rows, with nothing wrong.
func cleanly(size int, table func(name, store string, in input) *work) func(*work) *job {
	return func(w *work) *job {
		return scenario{name: "as many clean rows", input: inserts(mixed, size), work: table}.limit(w.store)
	}
}

func manyColumns(columns, size int) scenario {
	name, kinds := fmt.Sprint(columns, " columns"), mixedColumns[:5] // with UUIDs, InnoDB's rows would be too long
	return scenario{name: name, input: inserts(newShape(name, repeated(kinds, columns/len(kinds))[2:]...), size)}
}

func largeValues(kilobytes, size int) scenario {
	name := fmt.Sprint("values of ", kilobytes, " kB")
	return scenario{name: name, input: inserts(newShape(name, column{"body", longTexts, pages(1000 * kilobytes)}), max(1, size))}
}

func manyFiles(files int) scenario {
	return scenario{name: "small files", input: inFiles("small files", max(1, files), func(n int) string { return fmt.Sprint("orders-", n) }), ways: []string{byFile, byHTTP}}
}

func halfBad(size int) scenario {
	return scenario{name: "half the rows bad", input: inserts(mixed, size).withFaults("half bad", 50, wrongType, duplicateKey, failsCheck), native: cleanly(size, nil)}
}

func addIndexes(w *work) {
	for _, column := range []string{"customer", "price", "placed_at", "due", "ref"} {
		w.ddl += fmt.Sprintf("CREATE INDEX orders_%[1]s ON orders (%[1]s);", column)
	}
}

func fillQuantities(store string) string {
	return "INSERT INTO quantities SELECT n FROM (" + fmt.Sprintf(clients[store].numbers, 500) + ") numbers;"
}

// unreferable is a work whose rows have two foreign keys, with no parents for the first.
func unreferable(name, store string, in input) *work {
	w := into(name, store, in, primaryKey, "FOREIGN KEY (qty) REFERENCES quantities (id)", "FOREIGN KEY (region) REFERENCES regions (name)")
	w.ddl = "CREATE TABLE quantities (id integer PRIMARY KEY); CREATE TABLE regions (name varchar(100) PRIMARY KEY);" +
		"INSERT INTO regions VALUES ('north'), ('south'), ('east'), ('west'), ('overseas'), ('islands');" + w.ddl
	return w
}

func referring(name, store string, in input) *work {
	w := unreferable(name, store, in)
	w.ddl += fillQuantities(store)
	return w
}

// orphaned is a work that starts with all its records as rejects.
func orphaned(name, store string, in input) *work {
	w := unreferable(name, store, in)
	w.first = []tool{rowdock("--max-rejects", "unlimited")}
	return w
}

func retrying(size int) scenario {
	return scenario{
		name: "rejects retry", input: inserts(mixed, size), work: orphaned, ways: []string{byFile}, native: cleanly(size, referring),
		command: func(w *work) *job {
			w.first = append(w.first, clients[w.store].running("parents", script(fillQuantities(w.store))))
			return w.by(command("rejects", "retry", "--table", "orders"))
		},
	}
}

func upserting(name string, in, before input) scenario {
	return scenario{
		name: name, input: in, work: changing(func(w *work) { w.before, w.document = before, "op: upsert" }),
		command: loading("--op", "upsert"),
		native: func(w *work) *job {
			c := clients[w.store]
			w.input.layout = c.layout
			return w.by(c.staged("one statement", "*", c.upsert))
		},
	}
}

// popular upserts keys as real sales would: the n-th commonest comes 1/n as often as the first.
func popular(name string, size int, delay time.Duration) scenario {
	in := changes("upsert", size)
	in.name, in.plan = "popular keys", func(i int) record {
		id := math.Pow(float64(size), float64(scatter(i)>>11)/(1<<53))
		return record{id: int(id), version: changed + version(i%2), op: "upsert"}
	}
	s := upserting(name, in, input{})
	s.work = changing(func(w *work) { w.document, w.delay = "op: upsert", delay })
	s.native = cleanly(size, s.work) // no single statement takes a key twice
	return s
}

func nested(children, size int) scenario {
	in := inserts(mixed, max(1, size)).as(nestedLayout(children))
	orderOf := column{"order_id", bigints, nil}
	return scenario{
		name: "nested documents", input: in, work: nestedWork,
		command: func(w *work) *job { return w.by(rowdockNested) },
		native: func(w *work) *job {
			c := clients[w.store]
			lines := inserts(shape{fmt.Sprint(children, " lines an order"), append(slices.Clone(orderLine.columns), orderOf)}, in.size*children).as(c.layout)
			lines.values = func(r record) []value {
				return append(orderLine.row(r.id, r.version), number(int64((r.id-1)/children+1)))
			}
			return w.by(c.running(c.bulkName+" for each table", func(setting) ([]string, error) {
				parents, err := in.as(c.layout).file()
				if err != nil {
					return nil, err
				}
				children, err := lines.file()
				return inTransaction(c.load("orders", parents), c.load("order_lines", children)), err
			}))
		},
	}
}
