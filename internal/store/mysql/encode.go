package mysql

import (
	"bytes"
	"database/sql/driver"
	"encoding/binary"
	"encoding/hex"
	"strconv"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// escapes holds what stands for each byte that cannot stand for itself.
type escapes [256]string

var (
	inLiteral = &escapes{0: `\0`, '\'': `\'`, '\\': `\\`}
	inFile    = &escapes{0: `\0`, '\t': `\t`, '\n': `\n`, '\\': `\\`}
	// inJSON is for a string in a JSON document that is itself in a literal.
	inJSON = func() *escapes {
		e := &escapes{'\'': `\'`, '"': `\\"`, '\\': `\\\\`}
		for c := range byte(' ') {
			e[c] = `\\u00` + hex.EncodeToString([]byte{c})
		}
		return e
	}()
)

func (e *escapes) append(dst, text []byte) []byte {
	start, from := 0, 0
	for from+8 <= len(text) && harmless(binary.LittleEndian.Uint64(text[from:])) {
		from += 8
	}
	for i := from; i < len(text); i++ {
		if escape := e[text[i]]; escape != "" {
			dst, start = append(append(dst, text[start:i]...), escape...), i+1
		}
	}
	return append(dst, text[start:]...)
}

// harmless reports whether none of eight bytes is a control character, a quote or a backslash.
func harmless(word uint64) bool {
	const each = 0x0101010101010101
	below := func(word, limit uint64) uint64 { return (word - each*limit) &^ word }
	return (below(word, ' ')|below(word^each*'\'', 1)|below(word^each*'"', 1)|below(word^each*'\\', 1))&(each<<7) == 0
}

// appendValue spells a present value as the server reads it. Bytes are in hexadecimal.
func (e *escapes) appendValue(dst []byte, t *value.Type, v value.Value) []byte {
	switch t.Kind {
	case value.Int, value.Bool:
		return strconv.AppendInt(dst, v.Int(), 10)
	case value.Float: // the server reads a double, also for a float; the exponent keeps a literal from being a decimal
		return strconv.AppendFloat(dst, v.Float(), 'e', -1, 64)
	case value.Bytes:
		return hex.AppendEncode(dst, v.Bytes())
	case value.Instant: // the session's zone is UTC
		return bytes.TrimSuffix(t.AppendText(dst, v), []byte("Z"))
	case value.Decimal, value.Date, value.Time, value.Timestamp, value.UUID:
		return t.AppendText(dst, v)
	}
	return e.append(dst, v.Bytes())
}

func appendLiteral(dst []byte, t *value.Type, v value.Value) []byte {
	switch {
	case !v.Present():
		return append(dst, "NULL"...)
	case t.Numeric() || t.Kind == value.Bool:
		return inLiteral.appendValue(dst, t, v)
	case t.Kind == value.Bytes:
		return append(inLiteral.append(append(dst, "_binary'"...), v.Bytes()), '\'')
	}
	return append(inLiteral.appendValue(append(dst, '\''), t, v), '\'')
}

func literal(text string) string {
	return string(appendLiteral(nil, &value.Type{}, value.OfString(text)))
}

// parameter is an argument of a prepared statement.
func parameter(arg store.Arg) driver.Value {
	switch {
	case !arg.Value.Present():
		return nil
	case arg.Kind == value.Int || arg.Kind == value.Bool:
		return arg.Value.Int()
	case arg.Kind == value.Float:
		return arg.Value.Float()
	case arg.Kind == value.Bytes:
		return append([]byte{}, arg.Value.Bytes()...)
	}
	return string(new(escapes).appendValue(nil, &value.Type{Kind: arg.Kind}, arg.Value))
}
