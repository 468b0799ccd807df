package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// report lays out the targets, and then the jobs behind them, as Markdown.
func report(targets []target, jobs []*job) string {
	lines := []string{
		fmt.Sprintf("%d rows; the median of %d runs; %d cores, %s/%s.", *rows, *runs, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH),
		"",
		header("Work", "Figure", "Must reach", "Aim", "Result"),
	}
	for _, t := range targets {
		figure, result := t.judge()
		lines = append(lines, tableRow(t.name, figure, t.limit(t.must), t.limit(t.aim), result))
	}
	lines = append(lines, "", header("Work", "Tool", "Median", "Range", "Rows a second", "Peak memory"))
	for _, j := range jobs {
		lines = append(lines, j.tableRow())
	}
	return strings.Join(lines, "\n") + "\n"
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
