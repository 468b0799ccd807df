package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/rowdock/rowdock/internal/record"
)

// Limits on what a workbook may expand to. Real sheets shrink to about a tenth.
const (
	maxExpansion = 200       // times the compressed size,
	freeSize     = 100 << 20 // once a part is this large
	maxIndexSize = 64 << 20  // for the parts that are read whole
)

type workbook struct {
	parts    map[string]*zip.File // by name in lower case
	sheets   []sheet
	from1904 bool
	strings  string // the part's name
	styles   []style
}

type sheet struct {
	name, part string
	hidden     bool
}

type relationships struct {
	All []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:"Type,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
}

// find returns the part of a type, and with an id if one is given, that a part in folder refers to.
func (r relationships) find(folder, kind, id string) string {
	for _, one := range r.All {
		if path.Base(one.Type) == kind && (id == "" || one.ID == id) {
			if strings.HasPrefix(one.Target, "/") {
				return one.Target[1:]
			}
			return path.Join(folder, one.Target)
		}
	}
	return ""
}

func openWorkbook(r io.ReaderAt, size int64) (*workbook, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked
		return nil, fmt.Errorf("not a whole xlsx workbook (%w); if it is cut off, fetch it again, and if it is an .xls file or has a password, save it as plain .xlsx", err)
	}
	w := &workbook{parts: map[string]*zip.File{}}
	for _, f := range archive.File {
		w.parts[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
	}

	var top, links relationships
	if err := w.decode("_rels/.rels", &top); err != nil {
		return nil, err
	}
	main := top.find("", "officeDocument", "")
	folder, name := path.Split(main)
	var book struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			ID    string `xml:"id,attr"`
			State string `xml:"state,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := w.decode(main, &book); err != nil {
		return nil, err
	}
	if err := w.decode(folder+"_rels/"+name+".rels", &links); err != nil {
		return nil, err
	}
	for _, s := range book.Sheets {
		if part := links.find(folder, "worksheet", s.ID); part != "" { // else a chart
			w.sheets = append(w.sheets, sheet{s.Name, part, s.State != "" && s.State != "visible"})
		}
	}
	if len(w.sheets) == 0 {
		return nil, errors.New("the workbook has no sheet with cells; save it again as .xlsx")
	}
	w.from1904, w.strings = book.Properties.From1904, links.find(folder, "sharedStrings", "")
	return w, w.readStyles(links.find(folder, "styles", ""))
}

// open trusts a part's declared size, since zip refuses to read beyond it.
func (w *workbook) open(name string, limit uint64) (io.ReadCloser, error) {
	f := w.parts[strings.ToLower(name)]
	switch {
	case f == nil:
		return nil, fmt.Errorf("not an xlsx workbook: it has no part %q; save it as .xlsx, or if it is a zip file of data, give it a name that ends in .zip", name)
	case f.UncompressedSize64 > limit:
		return nil, fmt.Errorf("the workbook's %s is larger than %s, which is the limit; save the sheet as CSV", name, record.Size(int(limit)))
	case f.UncompressedSize64 > freeSize && f.UncompressedSize64/maxExpansion > f.CompressedSize64:
		return nil, fmt.Errorf("the workbook's %s expands more than %d times, which is the limit; save the sheet as CSV", name, maxExpansion)
	}
	return f.Open()
}

func (w *workbook) decode(name string, into any) error {
	part, err := w.open(name, maxIndexSize)
	if err != nil {
		return err
	}
	defer part.Close()
	if err := xml.NewDecoder(part).Decode(into); err != nil {
		return fmt.Errorf("the workbook's %s cannot be read (%w); save it again as .xlsx", name, err)
	}
	return nil
}
