package xlsx

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/rowdock/rowdock/internal/format/expansion"
	"github.com/rowdock/rowdock/internal/record"
)

// Limits on the parts that are read whole.
const maxIndexSize, maxIndexTokens = 64 << 20, 2_000_000

// open trusts a part's declared size, since zip refuses to read beyond it.
func (w *workbook) open(name string, limit uint64) (io.Reader, error) {
	f := w.parts[strings.ToLower(name)]
	switch {
	case f == nil:
		return nil, fmt.Errorf("not an xlsx workbook: it has no part %q; save it as .xlsx, or if it is a zip file of data, give it a name that ends in .zip", name)
	case f.UncompressedSize64 > limit:
		return nil, fmt.Errorf("the workbook's %s is larger than %s, which is the limit; save the sheet as CSV", name, record.Size(int(limit)))
	case f.UncompressedSize64 > expansion.Free && f.UncompressedSize64/expansion.MostTimes > f.CompressedSize64:
		return nil, fmt.Errorf("the workbook's %s expands more than %d times, which is the limit; save the sheet as CSV", name, expansion.MostTimes)
	}
	part, err := f.Open() // holds nothing that needs closing
	return metered{part, w.allowance}, err
}

// metered spends what it reads.
type metered struct {
	io.Reader
	allowance *expansion.Allowance
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	return n, cmp.Or(m.allowance.Spend(n), err)
}

// fewTokens bounds what a part is decoded into, which takes many times the memory of its tags.
type fewTokens struct {
	from *xml.Decoder
	read int
}

func (f *fewTokens) Token() (xml.Token, error) {
	if f.read++; f.read > maxIndexTokens {
		return nil, errors.New("it has too many elements")
	}
	return f.from.RawToken()
}

func (w *workbook) decode(name string, into any) error {
	part, err := w.open(name, maxIndexSize)
	if err != nil {
		return err
	}
	if err := xml.NewTokenDecoder(&fewTokens{from: xml.NewDecoder(part)}).Decode(into); err != nil {
		return fmt.Errorf("the workbook's %s cannot be read (%w); save it again as .xlsx", name, err)
	}
	return nil
}
