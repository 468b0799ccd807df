package xlsx

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/rowdock/rowdock/internal/format/expansion"
)

const maxSheets = 5000

type workbook struct {
	allowance *expansion.Allowance
	parts     map[string]*zip.File // by name in lower case
	sheets    []sheet
	from1904  bool
	strings   string // the part's name
	styles    []style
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
		if (id == "" || one.ID == id) && path.Base(one.Type) == kind {
			if strings.HasPrefix(one.Target, "/") {
				return one.Target[1:]
			}
			return path.Join(folder, one.Target)
		}
	}
	return ""
}

func openWorkbook(r io.ReaderAt, size int64, allowance *expansion.Allowance) (*workbook, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked
		return nil, fmt.Errorf("not a whole xlsx workbook (%w); if it is cut off, fetch it again, and if it is an .xls file or has a password, save it as plain .xlsx", err)
	}
	w := &workbook{allowance: allowance, parts: map[string]*zip.File{}}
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
	if len(book.Sheets) > maxSheets || len(links.All) > 2*maxSheets {
		return nil, fmt.Errorf("the workbook has more than %d sheets, which is the limit; save the one to load by itself", maxSheets)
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
