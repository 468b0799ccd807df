package main

import (
	"compress/gzip"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

var (
	arrayLayout = enclosed(".json", "[", "]", func(in input, r record) string {
		if r.id == in.size {
			return jsonLine(in, r)
		}
		return jsonLine(in, r) + ","
	})
	xmlLayout   = enclosed(".xml", `<?xml version="1.0"?><orders>`, "</orders>", xmlLine)
	fixedLayout = layout{ending: ".txt", line: fixedLine}

	gzipLayout = compressed(".csv.gz", func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil })
	zstdLayout = compressed(".csv.zst", func(w io.Writer) (io.WriteCloser, error) {
		return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(2<<20)) // the zstd command's window
	})
)

func enclosed(ending, before, after string, line func(input, record) string) layout {
	lines := layout{header: func(input) string { return before }, line: line}
	return layout{ending: ending, whole: func(w io.Writer, in input) error {
		err := in.as(lines).writeTo(w)
		_, _ = io.WriteString(w, after)
		return err
	}}
}

func compressed(ending string, open func(io.Writer) (io.WriteCloser, error)) layout {
	return layout{ending: ending, whole: func(w io.Writer, in input) error {
		packer, err := open(w)
		if err != nil {
			return err
		}
		return errors.Join(in.as(csvLayout).writeTo(packer), packer.Close())
	}}
}

func xmlLine(in input, r record) string {
	var b strings.Builder
	for i, v := range in.fields(r) {
		if v != (value{}) {
			fmt.Fprintf(&b, "<%s>%s</%[1]s>", in.shape.columns[i].name, html.EscapeString(v.text))
		}
	}
	return "<order>" + b.String() + "</order>"
}

// mixedWidths fit the values of the mixed shape.
var mixedWidths = []int{9, 4, 18, 7, 20, 10, 5, 36, 8}

func fixedLine(in input, r record) string {
	var b strings.Builder
	for i, v := range in.fields(r) {
		fmt.Fprintf(&b, "%-*s", mixedWidths[i], v.text)
	}
	return b.String()
}

var rowdockFixed = tool{"rowdock", binary, func(s setting) ([]string, error) {
	fields := "name,width\n"
	for i, c := range mixed.columns {
		fields += fmt.Sprintf("%s,%d\n", c.name, mixedWidths[i])
	}
	path, err := s.write("layout.csv", fields)
	if err != nil {
		return nil, err
	}
	return rowdock("--layout", path).args(s)
}}
