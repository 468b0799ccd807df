package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/ncruces/go-sqlite3"
	"github.com/shopspring/decimal"

	"github.com/rowdock/rowdock/internal/value"
)

// exactNumber reads a number that is known to survive as an int64 or a float64.
func exactNumber(text []byte) (whole int64, f float64, isWhole bool) {
	if f, short := value.ShortFloat(text); short {
		return int64(f), f, f == math.Trunc(f)
	}
	digits, fraction, _ := bytes.Cut(text, []byte("."))
	if len(bytes.TrimLeft(fraction, "0")) == 0 {
		if whole, err := strconv.ParseInt(string(digits), 10, 64); err == nil {
			return whole, 0, true
		}
	}
	f, _ = strconv.ParseFloat(string(text), 64)
	return 0, f, false
}

// addFunction adds exactly. SQLite's own + rounds decimals through floats, and
// turns a whole number that overflows into one.
const addFunction = "rowdock_add"

// errSum starts the messages by which classify knows the function's errors.
var errSum = errors.New("the sum cannot be stored")

func (w *writer) sum(at int, a, b string) string {
	t := w.Columns[at].Type
	return fmt.Sprintf("%s(%s, %s, %d, %d)", addFunction, a, b, t.Kind, t.Precision-t.Scale)
}

// add takes two values, their column's kind, and the most digits before the point if that is limited.
func add(ctx sqlite3.Context, args ...sqlite3.Value) {
	a, b, kind, digits := args[0], args[1], value.Kind(args[2].Int()), args[3].Int()
	if a.Type() == sqlite3.NULL || b.Type() == sqlite3.NULL {
		return
	}
	if a.Type() == sqlite3.INTEGER && b.Type() == sqlite3.INTEGER && digits <= 0 {
		if sum := a.Int64() + b.Int64(); (sum > a.Int64()) == (b.Int64() > 0) {
			ctx.ResultInt64(sum)
			return
		}
	}
	x, errA := decimalOf(a)
	y, errB := decimalOf(b)
	sum := x.Add(y)
	f := sum.InexactFloat64()
	switch {
	case errA != nil || errB != nil:
		ctx.ResultError(fmt.Errorf("%w: a value is not a number", errSum))
	case kind == value.Text:
		ctx.ResultText(sum.StringFixed(max(0, -sum.Exponent())))
	case digits > 0 && sum.Abs().Cmp(decimal.New(1, int32(digits))) >= 0:
		ctx.ResultError(fmt.Errorf("%w: it is out of the column's range", errSum))
	case sum.IsInteger() && sum.BigInt().IsInt64():
		ctx.ResultInt64(sum.IntPart())
	case kind == value.Float || kind != value.Int && decimal.NewFromFloat(f).Equal(sum):
		ctx.ResultFloat(f)
	default:
		ctx.ResultError(fmt.Errorf("%w: it has too many digits", errSum))
	}
}

func decimalOf(v sqlite3.Value) (decimal.Decimal, error) {
	if v.Type() == sqlite3.FLOAT {
		return decimal.NewFromString(strconv.FormatFloat(v.Float(), 'f', -1, 64))
	}
	if _, fault := decimals.Parse(&value.Scratch{}, v.RawText(), value.String); fault != nil {
		return decimal.Zero, errSum // such as an exponent that would fill the memory
	}
	return decimal.NewFromString(v.Text())
}

var decimals = value.NewParser(value.Type{Kind: value.Decimal}, value.Reading{})
