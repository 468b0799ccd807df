package main

import "fmt"

// growthTargets look for anything quadratic. Four times as much of something
// takes four times as long if the cost is linear, and sixteen times if it is quadratic.
func growthTargets(n int) (targets []target) {
	const linear = 6
	for _, g := range []struct {
		of       string
		scenario func(times int) scenario
	}{
		{"columns", func(times int) scenario { return manyColumns(150*times, n/200) }},
		{"files", func(times int) scenario { return manyFiles(times * n / 2000) }},
		{"loads of one name", func(times int) scenario { return sameName(times * n / 4000) }},
		{"bad rows", func(times int) scenario { return halfBad(times * n / 40) }},
		{"the size of a value", func(times int) scenario { return largeValues(500*times, n/100_000) }},
		{"children of a document", func(times int) scenario { return nested(2000*times, n/100_000) }},
		{"repeats of one key", func(times int) scenario { return oneKey(times * n / 200) }},
		{"one transaction under five indexes", func(times int) scenario {
			return scenario{input: inserts(mixed, times*n/40), work: changing(addIndexes), command: loading("--atomic")}
		}},
		{"rejects to retry", func(times int) scenario { return retrying(times * n / 80) }},
	} {
		for _, store := range stores {
			base, large := g.scenario(1).ours(store, byFile), g.scenario(4).ours(store, byFile)
			base.work.name, large.work.name = g.of+", "+storeNames[store], "4x "+g.of+", "+storeNames[store]
			targets = append(targets, target{
				name: fmt.Sprintf("growth with %s: %s", g.of, storeNames[store]), jobs: []*job{base, large},
				figure: func() float64 { return large.medianSeconds() / base.medianSeconds() }, unit: "x the time", must: linear,
			})
		}
	}
	return targets
}

// sameName is a nightly export: each file has the name of those before it, and other records.
func sameName(files int) scenario {
	return scenario{input: inFiles("one name", max(1, files), func(int) string { return "orders" })}
}

// oneKey is a file in which every record changes the same row.
func oneKey(size int) scenario {
	in := changes("upsert", max(1, size))
	in.name, in.plan = "one key", func(i int) record { return record{id: 1, version: changed + version(i%2), op: "upsert"} }
	return upserting("", in, input{})
}
