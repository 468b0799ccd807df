package main

import "os"

// formatTargets hold each format to plain CSV's time for the same rows, or to a rate of its own.
func formatTargets(n int) (targets []target) {
	keyed := func(name string, l layout, size int) *job {
		loader := rowdock()
		if l.ending == fixedLayout.ending {
			loader = rowdockFixed
		}
		return into(name+", PostgreSQL, primary key", "postgres", inserts(mixed, size).as(l), primaryKey).by(loader)
	}
	plain, plainSmall := keyed("plain CSV", csvLayout, n), keyed("plain CSV, 10 rows", csvLayout, 10)
	against := func(must float64) func(string, *job) target {
		return func(name string, j *job) target { return slower(name+": against our CSV", must, j, plain) }
	}
	for _, f := range []struct {
		name   string
		layout layout
		speed  func(name string, j *job) target
	}{
		{"JSON array", arrayLayout, against(1.6)},
		{"Parquet", parquetLayout, against(1.6)},
		{"fixed width", fixedLayout, against(1.6)},
		{"zstd CSV", zstdLayout, against(1.6)},
		{"gzip CSV", gzipLayout, against(2)},
		{"XML", xmlLayout, func(name string, j *job) target { return rate(name, 40, " MB/s", j, j.megabytesPerSecond) }},
		{"xlsx", xlsxLayout, func(name string, j *job) target {
			return rate(name, 50, "k rows/s", j, func() float64 { return j.rowsPerSecond() / 1000 })
		}},
	} {
		name := "format " + f.name
		full := keyed(f.name, f.layout, n)
		targets = append(targets,
			f.speed(name, full),
			small(name+": memory", full),
			flat(name+": memory at ten times the rows", keyed(f.name+", ten times", f.layout, 10*n), full),
			slower(name+": 10-row file against our CSV", 1.6, keyed(f.name+", 10 rows", f.layout, 10), plainSmall))
	}
	return targets
}

func rate(name string, must float64, unit string, j *job, figure func() float64) target {
	return target{name: name + ": speed", jobs: []*job{j}, figure: figure, unit: unit, higher: true, must: must}
}

func (j *job) megabytesPerSecond() float64 {
	path, _ := j.work.input.file() // it has been loaded, so it is there
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return float64(info.Size()) / 1e6 / j.medianSeconds()
}
