package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A layout is a file format.
type layout struct {
	ending   string
	header   func(in input) string
	line     func(in input, r record) string
	whole    func(w io.Writer, in input) error // in place of header and line
	children int                               // order lines in each record
}

var (
	csvLayout       = layout{ending: ".csv", header: csvHeader, line: csvLine}
	csvWithOpLayout = layout{
		ending: ".csv",
		header: func(in input) string { return "op," + csvHeader(in) },
		line:   func(in input, r record) string { return r.op + "," + csvLine(in, r) },
	}
	jsonLayout = layout{ending: ".jsonl", line: jsonLine}
)

const linesPerOrder = 4

func nestedLayout(children int) layout {
	return layout{ending: fmt.Sprintf(".nested%d.jsonl", children), line: nestedLine, children: children}
}

// lineID gives the ids 1, 2, 3 and so on to the lines of the orders 1, 2, 3 and so on.
func (l layout) lineID(order, k int) int { return (order-1)*l.children + k + 1 }

func (in input) as(l layout) input {
	in.layout = l
	return in
}

func csvHeader(in input) string {
	names := make([]string, in.width())
	for i := range names {
		names[i] = in.shape.columns[i].name
	}
	return strings.Join(names, ",")
}

func csvLine(in input, r record) string {
	fields := make([]string, in.width())
	for i, v := range in.fields(r) {
		fields[i] = v.text
		if strings.ContainsAny(v.text, `,"`) {
			fields[i] = `"` + strings.ReplaceAll(v.text, `"`, `""`) + `"`
		}
	}
	return strings.Join(fields, ",")
}

func jsonLine(in input, r record) string {
	return "{" + members(in.shape, in.fields(r)) + "}"
}

func nestedLine(in input, r record) string {
	lines := make([]string, in.layout.children)
	for k := range lines {
		lines[k] = "{" + members(orderLine, orderLine.row(in.layout.lineID(r.id, k), r.version)) + "}"
	}
	return "{" + members(in.shape, in.fields(r)) + `,"lines":[` + strings.Join(lines, ",") + "]}"
}

func members(s shape, row []value) string {
	parts := make([]string, len(row))
	for i, v := range row {
		literal := v.text
		switch {
		case v == value{}:
			literal = "null"
		case !s.columns[i].kind.bare:
			literal = strconv.Quote(v.text) // the same as JSON for the characters that we draw
		}
		parts[i] = `"` + s.columns[i].name + `":` + literal
	}
	return strings.Join(parts, ",")
}

// file returns the input's path, after writing the file if it is not there.
func (in input) file() (string, error) {
	name := strings.NewReplacer(", ", "-", " ", "-", "%", "pc").Replace(in.name)
	path, err := filepath.Abs(filepath.Join(*dataDir, fmt.Sprintf("%s-%d%s", name, in.size, in.layout.ending)))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	// An interrupted run must not leave half a file for the next one to reuse.
	if err := in.write(path + ".part"); err != nil {
		return "", err
	}
	return path, os.Rename(path+".part", path)
}

func (in input) write(path string) error {
	if in.fileName != nil {
		return in.writeFolder(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f) // keeps its first error for Flush
	err = in.writeTo(w)
	// Sync now, or the kernel would write the file out during a timed run.
	return errors.Join(err, w.Flush(), f.Sync(), f.Close())
}

// smallFile is how many records each file in a folder has.
const smallFile = 10

// writeFolder gives each file a folder of its own, so that their names may be the same.
func (in input) writeFolder(path string) error {
	for n := range in.size / smallFile {
		part := in
		part.size, part.fileName, part.plan = smallFile, nil, func(i int) record { return in.plan(n*smallFile + i) }
		if err := part.write(filepath.Join(path, fmt.Sprintf("%06d", n), in.fileName(n)+in.layout.ending)); err != nil {
			return err
		}
	}
	return nil
}

// writeTo needs a writer that reports its first error when it is flushed or closed.
func (in input) writeTo(w io.Writer) error {
	if in.layout.whole != nil {
		return in.layout.whole(w, in)
	}
	if in.layout.header != nil {
		_, _ = io.WriteString(w, in.layout.header(in)+"\n")
	}
	for r := range in.records() {
		_, _ = io.WriteString(w, in.layout.line(in, r)+"\n")
	}
	return nil
}
