package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/source/file"
	"github.com/rowdock/rowdock/internal/store"
)

// summary is how a load ended.
type summary struct {
	file.Report
	loader *file.Loader
	took   time.Duration
	err    error
	flags  string // that lead another command to the same ledger
}

func (s summary) open() (count int64) {
	for _, group := range s.Open {
		count += group.Count
	}
	return count
}

func counts(t ledger.Tally) string {
	text := fmt.Sprintf("%s read, %s written, %s rejected", humanize.Comma(t.Read), humanize.Comma(t.Written), humanize.Comma(t.Rejected))
	if t.Skipped > 0 {
		text += ", " + humanize.Comma(t.Skipped) + " skipped"
	}
	return text
}

func (s summary) String() string {
	settings := &s.loader.Settings
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }

	if s.Columns != nil {
		verb := map[[2]bool]string{{true, false}: "Created", {true, true}: "Would create", {false, false}: "Added to", {false, true}: "Would add to"}
		add("%s %s: %s", verb[[2]bool{s.Created, settings.DryRun}], s.Target, store.Join(s.Columns, ", ", func(c *store.Column) string {
			return c.Name + " " + s.loader.Pool.Dialect().TypeName(c.Type)
		}))
	}
	route := s.loader.Input.Path + " → " + s.Target
	switch {
	case s.AlreadyLoaded:
		add("%s: already loaded at %s, so nothing was written now; that load has %s", route, instant(s.LatestAt), counts(s.Tally))
	case s.Read == 0 && s.Removed == 0:
		add("%s: no records, so there is nothing to do", route)
	case s.err != nil:
		add("%s: unfinished, with %s so far", route, counts(s.Tally))
	default:
		add("%s: %s in %.1f s", route, counts(s.Tally), s.took.Seconds())
	}
	lines = append(lines, causeLines(s.Open, s.Skips)...)
	switch {
	case s.ResumedAfter > 0:
		add("Resumed after %s.", counted(s.ResumedAfter, "record"))
	case s.AppendedTo > 0:
		add("Its first %s had been loaded before.", counted(s.AppendedTo, "record"))
	case settings.Refreshes() && s.err == nil:
		add("They replace %s.", counted(s.Removed, "row"))
	}
	lines = append(lines, s.Notes...)
	if add("Database: %s", s.loader.Pool); settings.DryRun {
		add("This was a dry run: nothing was changed.")
	} else if s.Open != nil {
		add("See them with: rowdock rejects list --table %s%s", shellWord(s.Target), s.flags)
	}
	return strings.Join(lines, "\n")
}

// mostCauses keeps a summary short.
const mostCauses = 10

// causeLines lists one load's rejects and skips by cause, in columns.
func causeLines(groups []ledger.Group, skips ledger.Skips) (lines []string) {
	var rows [][3]string
	for _, g := range groups[:min(len(groups), mostCauses)] {
		rows = append(rows, [3]string{humanize.Comma(g.Count), g.Cause, fmt.Sprintf("first at line %d", g.FirstLine)})
	}
	for _, reason := range slices.Sorted(maps.Keys(skips)) {
		rows = append(rows, [3]string{humanize.Comma(skips[reason]), "skipped: " + reason})
	}
	var countWidth, causeWidth int
	for _, row := range rows {
		if countWidth = max(countWidth, len(row[0])); row[2] != "" {
			causeWidth = max(causeWidth, len([]rune(row[1])))
		}
	}
	for _, row := range rows {
		lines = append(lines, strings.TrimRight(fmt.Sprintf("  %*s  %-*s  %s", countWidth, row[0], causeWidth, row[1], row[2]), " "))
	}
	if len(groups) > mostCauses {
		lines = append(lines, "  and "+counted(int64(len(groups)-mostCauses), "more cause"))
	}
	return lines
}

type loadObject struct {
	File     string `json:"file"`
	Database string `json:"database"`
	Table    string `json:"table"`
	Load     int64  `json:"load,omitempty"`
	LoadID   int64  `json:"load_id,omitempty"`
	ledger.Tally
	OpenRejects   int64   `json:"open_rejects"`
	AlreadyLoaded bool    `json:"already_loaded"`
	Finished      bool    `json:"finished"`
	Created       bool    `json:"created_table"`
	DryRun        bool    `json:"dry_run"`
	Seconds       float64 `json:"seconds"`
	Error         string  `json:"error,omitempty"`
}

func (s summary) object() loadObject {
	o := loadObject{
		File: s.loader.Input.Path, Database: s.loader.Pool.String(), Table: s.Target, Load: s.ID, LoadID: s.LoadID,
		Tally: s.Tally, OpenRejects: s.open(), AlreadyLoaded: s.AlreadyLoaded, Finished: s.err == nil,
		Created: s.Created, DryRun: s.loader.Settings.DryRun, Seconds: s.took.Round(time.Millisecond).Seconds(),
	}
	if s.err != nil {
		o.Error = s.err.Error()
	}
	return o
}
