package expression

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"
)

type function struct {
	least, most int
	call        func(args []any) (any, error)
}

// quotientDigits is how many digits after the point a division keeps.
const quotientDigits = 20

var errZero = errors.New("division by zero")

var functions = map[string]function{
	"#field": {2, 2, func(args []any) (any, error) {
		r := args[1].(*reader)
		return r.field(args[0].(Record).Lookup(r.path)), nil
	}},
	"#same":  {1, 1, func(args []any) (any, error) { return args[0], nil }},
	"#truth": {1, 1, func(args []any) (any, error) { return truth(args[0]) }},

	"#+": numeric(2, 2, func(n []decimal.Decimal) (any, error) { return n[0].Add(n[1]), nil }),
	"#-": numeric(2, 2, func(n []decimal.Decimal) (any, error) { return n[0].Sub(n[1]), nil }),
	"#*": numeric(2, 2, func(n []decimal.Decimal) (any, error) { return n[0].Mul(n[1]), nil }),
	"#/": dividing(func(a, b decimal.Decimal) decimal.Decimal {
		return decimal.RequireFromString(a.DivRound(b, quotientDigits).String()) // without spare zeros
	}),
	"#%": dividing(decimal.Decimal.Mod),

	"#==": {2, 2, func(args []any) (any, error) { return equal(args[0], args[1]) }},
	"#!=": {2, 2, func(args []any) (any, error) { same, err := equal(args[0], args[1]); return !same, err }},
	"#<":  ordering(func(order int) bool { return order < 0 }),
	"#<=": ordering(func(order int) bool { return order <= 0 }),
	"#>":  ordering(func(order int) bool { return order > 0 }),
	"#>=": ordering(func(order int) bool { return order >= 0 }),
	"#in": {2, 2, func(args []any) (any, error) {
		list, ok := items(args[1])
		if !ok && args[1] != nil {
			return nil, errors.New("in needs a list after it, such as [1, 2]")
		}
		for _, item := range list {
			if same, err := equal(args[0], item); same || err != nil {
				return same, err
			}
		}
		return false, nil
	}},

	"#contains":   textual(2, func(s []string) (any, error) { return strings.Contains(s[0], s[1]), nil }),
	"#startsWith": textual(2, func(s []string) (any, error) { return strings.HasPrefix(s[0], s[1]), nil }),
	"#endsWith":   textual(2, func(s []string) (any, error) { return strings.HasSuffix(s[0], s[1]), nil }),
	"#matches": {2, 2, func(args []any) (any, error) {
		if args[0] == nil {
			return nil, nil
		}
		return args[1].(*regexp.Regexp).MatchString(text(args[0])), nil
	}},
	"lower":   textual(1, func(s []string) (any, error) { return strings.ToLower(s[0]), nil }),
	"upper":   textual(1, func(s []string) (any, error) { return strings.ToUpper(s[0]), nil }),
	"trim":    textual(1, func(s []string) (any, error) { return strings.TrimSpace(s[0]), nil }),
	"string":  textual(1, func(s []string) (any, error) { return s[0], nil }),
	"replace": textual(3, func(s []string) (any, error) { return strings.ReplaceAll(s[0], s[1], s[2]), nil }),
	"len": strict(1, 1, asItIs, func(args []any) (any, error) {
		if list, ok := items(args[0]); ok {
			return decimal.NewFromInt(int64(len(list))), nil
		}
		return decimal.NewFromInt(int64(utf8.RuneCountInString(text(args[0])))), nil
	}),
	"substr": strict(2, 3, asItIs, substr),
	"concat": {1, 100, func(args []any) (any, error) {
		var joined strings.Builder
		for _, arg := range args {
			joined.WriteString(text(arg))
		}
		return joined.String(), nil
	}},

	"abs":   numeric(1, 1, func(n []decimal.Decimal) (any, error) { return n[0].Abs(), nil }),
	"ceil":  numeric(1, 1, func(n []decimal.Decimal) (any, error) { return n[0].Ceil(), nil }),
	"floor": numeric(1, 1, func(n []decimal.Decimal) (any, error) { return n[0].Floor(), nil }),
	"min":   numeric(2, 100, func(n []decimal.Decimal) (any, error) { return decimal.Min(n[0], n[1:]...), nil }),
	"max":   numeric(2, 100, func(n []decimal.Decimal) (any, error) { return decimal.Max(n[0], n[1:]...), nil }),
	"round": numeric(1, 2, func(n []decimal.Decimal) (any, error) {
		places := append(n, decimal.Zero)[1].IntPart()
		return n[0].Round(int32(min(max(places, -1000), 1000))), nil
	}),
}

// strict makes a function that converts its arguments, and gives nil if one is nil.
func strict[T any](least, most int, convert func(any) (T, error), f func([]T) (any, error)) function {
	return function{least, most, func(args []any) (result any, err error) {
		converted := make([]T, len(args))
		for i, arg := range args {
			if arg == nil {
				return nil, nil
			}
			if converted[i], err = convert(arg); err != nil {
				return nil, err
			}
		}
		return f(converted)
	}}
}

func numeric(least, most int, f func([]decimal.Decimal) (any, error)) function {
	return strict(least, most, number, f)
}

func textual(n int, f func([]string) (any, error)) function {
	return strict(n, n, validText, f)
}

func dividing(f func(a, b decimal.Decimal) decimal.Decimal) function {
	return numeric(2, 2, func(n []decimal.Decimal) (any, error) {
		if n[1].IsZero() {
			return nil, errZero
		}
		return f(n[0], n[1]), nil
	})
}

func asItIs(v any) (any, error) { return v, nil }

// substr takes characters as SQL's does: from a position counted from 1, so many or all.
func substr(args []any) (any, error) {
	whole, err := validText(args[0])
	letters := []rune(whole)
	for i, arg := range args[1:] {
		n, errNumber := number(arg)
		if i == 0 {
			n = n.Sub(decimal.NewFromInt(1))
		}
		if err = cmp.Or(err, errNumber); err != nil || n.IsNegative() || !n.IsInteger() {
			return nil, cmp.Or(err, errors.New("substr needs a position of 1 or more, and a whole number of characters"))
		}
		if count := decimal.Min(n, decimal.NewFromInt(int64(len(letters)))).IntPart(); i == 0 {
			letters = letters[count:]
		} else {
			letters = letters[:count]
		}
	}
	return string(letters), nil
}
