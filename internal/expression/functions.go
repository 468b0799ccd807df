package expression

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// The values in an expression are nil, bool, string, decimal.Decimal, field and lists of them.

// field is a record's value, which stays as it was spelled until it is used.
type field struct {
	text []byte
	form value.Form
}

type function struct {
	least, most int
	call        func(args []any) (any, error)
}

// quotientDigits is how many digits after the point a division keeps.
const quotientDigits = 20

var errZero = errors.New("division by zero")

var functions = map[string]function{
	"#field": {2, 2, func(args []any) (any, error) {
		text, form := args[0].(Record).Lookup(args[1].(string))
		if form == value.Nothing || form == value.Bare && len(text) == 0 {
			return nil, nil
		}
		return field{text, form}, nil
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
		list, ok := args[1].([]any)
		if !ok {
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
	"#matches":    textual(2, func(s []string) (any, error) { return regexp.MatchString(s[1], s[0]) }),
	"lower":       textual(1, func(s []string) (any, error) { return strings.ToLower(s[0]), nil }),
	"upper":       textual(1, func(s []string) (any, error) { return strings.ToUpper(s[0]), nil }),
	"trim":        textual(1, func(s []string) (any, error) { return strings.TrimSpace(s[0]), nil }),
	"string":      textual(1, func(s []string) (any, error) { return s[0], nil }),
	"replace":     textual(3, func(s []string) (any, error) { return strings.ReplaceAll(s[0], s[1], s[2]), nil }),
	"len":         textual(1, func(s []string) (any, error) { return decimal.NewFromInt(int64(utf8.RuneCountInString(s[0]))), nil }),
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
	return strict(n, n, func(v any) (string, error) {
		if s := text(v); utf8.ValidString(s) {
			return s, nil
		}
		return "", errors.New("a field is not valid UTF-8")
	}, f)
}

func dividing(f func(a, b decimal.Decimal) decimal.Decimal) function {
	return numeric(2, 2, func(n []decimal.Decimal) (any, error) {
		if n[1].IsZero() {
			return nil, errZero
		}
		return f(n[0], n[1]), nil
	})
}

// ordering compares as numbers what can only be, or both can be, and the rest as text.
func ordering(holds func(order int) bool) function {
	return strict(2, 2, func(v any) (any, error) { return v, nil }, func(args []any) (any, error) {
		a, errA := number(args[0])
		b, errB := number(args[1])
		if err := cmp.Or(errA, errB); err == nil || isNumber(args[0]) || isNumber(args[1]) {
			return holds(a.Cmp(b)), err
		}
		return holds(strings.Compare(text(args[0]), text(args[1]))), nil
	})
}

func equal(a, b any) (bool, error) {
	_, boolA := a.(bool)
	_, boolB := b.(bool)
	switch {
	case a == nil || b == nil:
		return a == nil && b == nil, nil
	case boolA || boolB:
		x, errA := truth(a)
		y, errB := truth(b)
		return x == y, cmp.Or(errA, errB)
	case isNumber(a) || isNumber(b):
		x, errA := number(a)
		y, errB := number(b)
		return x.Equal(y), cmp.Or(errA, errB)
	}
	return text(a) == text(b), nil
}

func isNumber(v any) bool {
	_, computed := v.(decimal.Decimal)
	f, _ := v.(field)
	return computed || f.form == value.Number
}

func text(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case field:
		return string(v.text)
	case decimal.Decimal:
		return v.StringFixed(max(0, -v.Exponent()))
	}
	return fmt.Sprint(v)
}

var (
	numbers = value.NewParser(value.Type{Kind: value.Decimal}, value.Reading{})
	truths  = value.NewParser(value.Type{Kind: value.Bool}, value.Reading{})
)

func parse(p *value.Parser, v any) (value.Value, error) {
	spelled := []byte(strings.TrimSpace(text(v)))
	parsed, fault := p.Parse(&value.Scratch{}, spelled, value.String)
	if fault != nil {
		return parsed, fmt.Errorf("%s %s", record.Quote(spelled), fault.Phrase)
	}
	return parsed, nil
}

func number(v any) (decimal.Decimal, error) {
	if n, ok := v.(decimal.Decimal); ok {
		return n, nil
	}
	parsed, err := parse(numbers, v)
	if err != nil {
		return decimal.Zero, err
	}
	return decimal.NewFromString(string(parsed.Bytes()))
}

func truth(v any) (bool, error) {
	if b, ok := v.(bool); ok || v == nil {
		return b, nil
	}
	parsed, err := parse(truths, v)
	return parsed.Int() == 1, err
}
