package format

import (
	"fmt"
	"io"

	"github.com/rowdock/rowdock/internal/format/fixed"
	"github.com/rowdock/rowdock/internal/record"
)

// ReadLayout reads the fields of fixed-width records from a table, such as a CSV file or a sheet.
func ReadLayout(r io.Reader, name string) ([]fixed.Field, error) {
	const maxRow = 1 << 20
	reader, err := Open(r, name, Options{MaxRecordSize: maxRow})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	var fields fixed.Fields
	for b := new(record.Batch); ; {
		if err := reader.Read(b, record.Limit{Records: 1, Bytes: maxRow}); err == io.EOF {
			return fields, fields.Check()
		} else if err != nil {
			return nil, err
		}
		if err := fields.Add(b); err != nil {
			return nil, fmt.Errorf("line %d: %w", b.Records[0].Line, err)
		}
	}
}
