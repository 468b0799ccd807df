package document

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// AppendJSON appends record i as a JSON object. Text that is not UTF-8 stays so.
func AppendJSON(dst []byte, in *record.Batch, i int) []byte {
	quote := func(text []byte) {
		if quoted, err := jsontext.AppendQuote(dst, text); err == nil {
			dst = quoted
		} else {
			dst = append(quoted[:len(quoted)-1], 0xff, '"')
		}
	}
	dst = append(dst, '{')
	for n, f := range in.FieldsOf(i) {
		if n > 0 {
			dst = append(dst, ',')
		}
		quote([]byte(in.Names[f.Name]))
		dst = append(dst, ':')
		switch text := in.Text(f); {
		case f.Form == value.Nothing || f.Form == value.Bare && len(text) == 0:
			dst = append(dst, "null"...)
		case f.Form == value.Binary:
			quote((&value.Type{Kind: value.Bytes}).AppendText(nil, value.OfBytes(text)))
		case f.Form.Untyped() || f.Form == value.String:
			quote(text)
		default:
			dst = append(dst, text...)
		}
	}
	return append(dst, '}')
}
