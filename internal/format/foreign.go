package format

import (
	"errors"
	"regexp"
)

const archive = "it is a tar, 7z or RAR archive, or is compressed twice; unpack it first"

// foreign are the starts of files that people take for data, and that would pass for CSV.
var foreign = []struct {
	start   *regexp.Regexp
	refusal string
}{
	{regexp.MustCompile(`(?i)^\s*(<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(!doctype html|html)[\s>]`), "it is a web page; use the file that it links to, or save its table as CSV"},
	{regexp.MustCompile(`^%PDF-\d`), "it is a PDF document; export the data as CSV"},
	{regexp.MustCompile(`\x00ustar`), archive},
	{regexp.MustCompile(`^(?s:7z..\x27\x1c|Rar!\x1a|\x1f[^\x00-\x7f]\x08)`), archive},
	{regexp.MustCompile(`^(SQLite format 3\x00|Obj\x01|ARROW1\x00|PGDMP\x01)`), "it is a SQLite, Avro, Arrow or pg_dump file; export the data as CSV or Parquet"},
}

func refuseForeign(start []byte) error {
	for _, f := range foreign {
		if f.start.Match(start[:min(len(start), 512)]) {
			return errors.New(f.refusal)
		}
	}
	return nil
}
