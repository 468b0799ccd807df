package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rowdock/rowdock/internal/testbed"
)

// A gauge is something that must not grow with time.
type gauge struct {
	name    string
	slack   float64 // what it may grow by, beyond a tenth, since small numbers jump
	most    float64 // if set, what it may never exceed
	read    func() float64
	samples []float64
}

// quarter returns the median of a quarter of the samples, from 1.
func (g *gauge) quarter(n int) float64 {
	part := slices.Sorted(slices.Values(g.samples[(n-1)*len(g.samples)/4 : n*len(g.samples)/4]))
	return part[len(part)/2]
}

// verdict compares the last quarter with the second; the first is for warming up. What grows steadily from nothing more than doubles between them.
func (g *gauge) verdict() error {
	if early, late := g.quarter(2), g.quarter(4); late > 1.1*early+g.slack {
		return fmt.Errorf("%s grew from %.0f to %.0f", g.name, early, late)
	} else if peak := slices.Max(g.samples); g.most > 0 && peak > g.most {
		return fmt.Errorf("%s reached %.0f, above %.0f", g.name, peak, g.most)
	}
	return nil
}

const megabyte = 1 << 20

// watch takes samples until the soak's time is up.
func (s *soak) watch() []*gauge {
	var metrics string
	metric := func(name string, unit float64) func() float64 {
		return func() float64 {
			_, rest, _ := strings.Cut(metrics, "\n"+name+" ")
			number, _, _ := strings.Cut(rest, "\n")
			return testbed.The(strconv.ParseFloat(number, 64))(s) / unit
		}
	}
	gauges := []*gauge{
		{name: "resident memory, MB", slack: 8, read: metric("process_resident_memory_bytes", megabyte)},
		{name: "Go's heap goal, MB", slack: 10, read: metric("go_memstats_next_gc_bytes", megabyte)}, // twice what is live
		{name: "goroutines", slack: 8, read: metric("go_goroutines", 1)},
		{name: "open files and sockets", slack: 5, read: metric("process_open_fds", 1)},
		{name: "state folder, MB", slack: 2, read: func() float64 { return s.bytesIn("state") / megabyte }},
	}
	if s.cable != nil {
		gauges = append(gauges, &gauge{name: "database connections", slack: soakHandlers, most: soakHandlers, read: func() float64 {
			open, _ := s.cable.Connections()
			return float64(open)
		}})
	}
	// A table that is pruned follows the traffic, which may ebb. Its bound is three times what the lanes can send while a row is kept.
	// Rejects stay until someone deals with them, and the check counts those.
	lots := 3 * float64(s.keep()) / float64(brisk)
	gauges = append(gauges,
		s.rowsIn("seen", lots*(2+meanLot)), s.rowsIn("changes", lots), s.rowsIn("loads", lots/10+flawedFiles),
		s.rowsIn("positions", 0), s.rowsIn("modes", 0), s.rowsIn("feeds", 0), s.rowsIn("tables", 0))
	for ; time.Now().Before(s.until); s.sleep(max(s.length/400, time.Second/2)) {
		metrics = string(testbed.The(s.call(testbed.Patience, "GET", "/metrics", ""))(s))
		var line []float64
		for _, g := range gauges {
			g.samples = append(g.samples, g.read())
			line = append(line, g.samples[len(g.samples)-1])
		}
		s.log.Printf("gauges: %.0f", line)
	}
	return gauges
}

func (s *soak) rowsIn(table string, most float64) *gauge {
	return &gauge{name: "rows in rowdock_" + table, slack: most, most: most, read: func() (rows float64) {
		s.must(s.db.SQL.QueryRow("SELECT count(*) FROM rowdock_" + table).Scan(&rows))
		return rows
	}}
}

func (s *soak) bytesIn(folder string) (bytes float64) {
	for _, entry := range testbed.The(os.ReadDir(s.path(folder)))(s) {
		if info, err := entry.Info(); err == nil { // or it has just been renamed
			bytes += float64(info.Size())
		}
	}
	return bytes
}

// judge shows the gauges as a table, and gives their verdicts.
func (s *soak) judge(out io.Writer, gauges []*gauge) (err error) {
	if s.length < 8*s.keep() {
		fmt.Fprintf(out, "Growth is judged only in a soak of %s or more.\n", 8*s.keep())
		return nil
	}
	fmt.Fprint(out, "| Median | Second quarter | Last quarter | Peak |\n| --- | ---: | ---: | ---: |\n")
	for _, g := range gauges {
		fmt.Fprintf(out, "| %s | %.0f | %.0f | %.0f |\n", g.name, g.quarter(2), g.quarter(4), slices.Max(g.samples))
		err = errors.Join(err, g.verdict())
	}
	return err
}
