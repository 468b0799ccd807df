package expression

import (
	"cmp"
	"strings"
)

// ordering compares as numbers or as times what can only be, or both can be, and the rest as text.
func ordering(holds func(order int) bool) function {
	return strict(2, 2, asItIs, func(args []any) (any, error) {
		a, b := args[0], args[1]
		x, errA := number(a)
		y, errB := number(b)
		if !isTime(a) && !isTime(b) && (isNumber(a) || isNumber(b) || mayBe(errA) && mayBe(errB)) {
			return holds(x.Cmp(y)), cmp.Or(errA, errB)
		}
		s, errA := moment(a)
		t, errB := moment(b)
		if isTime(a) || isTime(b) || mayBe(errA) && mayBe(errB) {
			return holds(s.Compare(t)), cmp.Or(errA, errB)
		}
		return holds(strings.Compare(text(a), text(b))), nil
	})
}

// equal compares two fields as text, so that the codes 007 and 7 differ.
func equal(a, b any) (bool, error) {
	switch {
	case a == nil || b == nil:
		return a == nil && b == nil, nil
	case is[bool](a) || is[bool](b):
		x, errA := truth(a)
		y, errB := truth(b)
		return x == y, cmp.Or(errA, errB)
	case isTime(a) || isTime(b):
		s, errA := moment(a)
		t, errB := moment(b)
		if mayBe(errA) && mayBe(errB) {
			return s.Equal(t), cmp.Or(errA, errB)
		}
	case isNumber(a) || isNumber(b):
		x, errA := number(a)
		y, errB := number(b)
		// A field that should be a number and is none makes a reject. Other text just differs.
		if err := cmp.Or(errA, errB); err == nil || !is[string](a) && !is[string](b) {
			return x.Equal(y), err
		}
	}
	return text(a) == text(b), nil
}
