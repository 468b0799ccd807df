package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// report lays out the targets, and then the jobs behind them, as Markdown.
func report(targets []target, jobs []*job) string {
	lines := []string{
		fmt.Sprintf("%d rows; the median of %d runs; %d cores, %s/%s.", *rows, *runs, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH),
	}
	if limited := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return t.place != nil }); len(limited) > 0 {
		lines = append(lines, "", header("Work", "Figure", "Must reach", "Aim", "Result"))
		for _, t := range limited {
			figure, result := t.judge()
			lines = append(lines, tableRow(t.name, figure, t.limit(t.must), t.limit(t.aim), result))
		}
	}
	lines = append(lines, surveyTable(targets)...)
	lines = append(lines, "", header("Work", "Tool", "Median", "Range", "Rows a second", "Peak memory"))
	for _, j := range jobs {
		lines = append(lines, j.tableRow())
	}
	return strings.Join(lines, "\n") + "\n"
}

// surveyTable has a row for each scenario, the farthest from its limit first.
func surveyTable(targets []target) []string {
	var scenarios []string
	worst, cells := map[string]float64{}, map[place]string{}
	for _, t := range targets {
		if t.place == nil {
			continue
		}
		if !slices.Contains(scenarios, t.place.scenario) {
			scenarios = append(scenarios, t.place.scenario)
		}
		if figure, trouble := t.judge(); figure == "" {
			cells[*t.place] = trouble
		} else {
			cells[*t.place], worst[t.place.scenario] = fmt.Sprintf("%.1f", t.figure()), max(worst[t.place.scenario], t.figure())
		}
	}
	if scenarios == nil {
		return nil
	}
	slices.SortStableFunc(scenarios, func(a, b string) int { return cmp.Compare(worst[b], worst[a]) })
	names := []string{"Times the native time"}
	for _, store := range stores {
		for _, way := range ways {
			names = append(names, storeNames[store]+", "+way)
		}
	}
	lines := []string{"", header(names...)}
	for _, scenario := range scenarios {
		row := []string{scenario}
		for _, store := range stores {
			for _, way := range ways {
				row = append(row, cells[place{scenario, store, way}])
			}
		}
		lines = append(lines, tableRow(row...))
	}
	return lines
}

func (t target) judge() (figure, result string) {
	for _, j := range t.jobs {
		if j.err != nil {
			return "", j.tool.name + ": " + j.trouble()
		}
	}
	figure = fmt.Sprintf("%.3g%s", t.figure(), t.unit)
	switch {
	case !t.meets(t.must):
		return figure, "**missed**"
	case t.aim != 0 && t.meets(t.aim):
		return figure, "aim met"
	}
	return figure, "met"
}

func (t target) limit(limit float64) string {
	switch {
	case limit == 0:
		return ""
	case t.higher:
		return fmt.Sprintf("≥ %g", limit)
	}
	return fmt.Sprintf("≤ %g", limit)
}

func (j *job) trouble() string {
	if j.absent() {
		return "absent"
	}
	return "**failed**"
}

func (j *job) tableRow() string {
	if j.err != nil {
		return tableRow(j.work.name, j.tool.name, j.trouble(), "", "", "")
	}
	return tableRow(j.work.name, j.tool.name,
		fmt.Sprintf("%.3f s", j.medianSeconds()),
		fmt.Sprintf("%.3f to %.3f", slices.Min(j.seconds), slices.Max(j.seconds)),
		fmt.Sprintf("%.0f", j.rowsPerSecond()),
		fmt.Sprintf("%.0f MB", j.peak()))
}

func header(names ...string) string {
	return tableRow(names...) + "\n" + tableRow(slices.Repeat([]string{"---"}, len(names))...)
}

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }
