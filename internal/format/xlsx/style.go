package xlsx

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/rowdock/rowdock/internal/value"
)

// style is what a cell's number stands for, which only its display format tells.
type style uint8

const (
	number style = iota
	date
	dateAndTime
	clock
	elapsed
)

func (w *workbook) readStyles(part string) error {
	if w.parts[strings.ToLower(part)] == nil {
		return nil
	}
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats []format `xml:"numFmts>numFmt"`
		Cells   []format `xml:"cellXfs>xf"`
	}
	if err := w.decode(part, &styles); err != nil {
		return err
	}
	custom := map[int]style{}
	for _, f := range styles.Formats {
		custom[f.ID] = styleOf(f.Code)
	}
	for _, f := range styles.Cells {
		s, ok := custom[f.ID]
		if !ok {
			s = builtIn(f.ID)
		}
		w.styles = append(w.styles, s)
	}
	return nil
}

func builtIn(id int) style {
	switch {
	case id == 22 || id == 77:
		return dateAndTime
	case id == 46 || id == 79:
		return elapsed
	case 18 <= id && id <= 21, id == 32, id == 33, id == 45, id == 47, id == 75, id == 76, id == 78, id == 80:
		return clock
	case 14 <= id && id <= 17, 27 <= id && id <= 36, 50 <= id && id <= 58, 71 <= id && id <= 81:
		return date
	}
	return number
}

var (
	elapsedCode = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	literals    = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p`)
)

func styleOf(code string) style {
	code = strings.ToLower(code)
	if elapsedCode.MatchString(code) {
		return elapsed
	}
	code, _, _ = strings.Cut(literals.ReplaceAllString(code, ""), ";")
	timed := strings.ContainsAny(code, "hs")
	switch {
	case strings.Contains(code, "#") || strings.Contains(code, "0") && !strings.Contains(code, "s.0"):
		return number
	case timed && strings.ContainsAny(code, "yd"):
		return dateAndTime
	case timed:
		return clock
	case strings.ContainsAny(code, "ymd"):
		return date
	}
	return number
}

// lastDay is 31 December 9999.
const lastDay = 2958465

// appendTime spells a count of days in ISO 8601, with all that is stored, whatever is shown.
func (s style) appendTime(dst []byte, days float64, from1904 bool) []byte {
	const timeOfDay = "15:04:05.999"
	t := value.ExcelTime(days, from1904)
	length := time.Duration(math.Round(days*24*3600*1000)) * time.Millisecond
	switch {
	case s == elapsed && days < 1e5, s == clock && days < 1:
		return time.Time{}.Add(length).AppendFormat(fmt.Appendf(dst, "%02d:", length/time.Hour), "04:05.999")
	case days < 1 && !from1904: // a time, in a cell that would show a day before the first
		return t.AppendFormat(dst, timeOfDay)
	case int(days) == 60 && !from1904:
		return append(dst, "1900-02-29"...) // which no date column takes
	case s == date && t.Equal(t.Truncate(24*time.Hour)):
		return t.AppendFormat(dst, time.DateOnly)
	}
	return t.AppendFormat(dst, time.DateOnly+" "+timeOfDay)
}
