package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rowdock/rowdock/internal/document"
)

// parsed makes a setter from a parser and the place of its result.
func parsed[S, T any](parse func(string) (T, error), field func(*S) *T) func(*S, string) error {
	return func(l *S, text string) (err error) {
		*field(l), err = parse(text)
		return err
	}
}

func text[S any](field func(*S) *string) func(*S, string) error {
	return parsed(func(s string) (string, error) { return s, nil }, field)
}

func onOff[S any](field func(*S) *bool) func(*S, string) error {
	return parsed(func(s string) (bool, error) {
		on, err := strconv.ParseBool(s)
		if err != nil {
			err = errors.New("give true or false")
		}
		return on, err
	}, field)
}

func oneOf[S any, T ~string](choices []T, field func(*S) *T) func(*S, string) error {
	return parsed(func(s string) (T, error) {
		if choice := T(strings.ToLower(s)); slices.Contains(choices, choice) {
			return choice, nil
		}
		return "", errors.New("give one of " + choicesOf(choices, ", "))
	}, field)
}

func choicesOf[T ~string](choices []T, separator string) string {
	var names []string
	for _, choice := range choices {
		names = append(names, string(choice))
	}
	return strings.Join(names, separator)
}

func positive[S any, T int | int64](field func(*S) *T) func(*S, string) error {
	return parsed(func(s string) (T, error) {
		n, err := strconv.ParseInt(s, 10, 64)
		if err != nil || n < 1 {
			return 0, errors.New("give a whole number, 1 or more")
		}
		return T(n), nil
	}, field)
}

// ParseDuration reads a time span such as 200ms, 5m or 90d.
func ParseDuration(s string) (time.Duration, error) {
	unit := time.Duration(1)
	if days, ok := strings.CutSuffix(s, "d"); ok {
		s, unit = days+"h", 24
	}
	d, err := time.ParseDuration(s)
	if err != nil || d < 0 || d > math.MaxInt64/unit {
		return 0, errors.New("give a time span such as 200ms, 5m or 90d, of up to 290 years")
	}
	return d * unit, nil
}

func size[S any](most uint64, field func(*S) *int) func(*S, string) error {
	return parsed(func(s string) (int, error) {
		n, err := humanize.ParseBytes(s)
		if err != nil || n < 1 || n > most {
			return 0, fmt.Errorf("give a size such as 64MiB, up to %s", humanize.IBytes(most))
		}
		return int(n), nil
	}, field)
}

// names makes the setter of a list, which may be given with commas or repeatedly.
func names[S any](field func(*S) *[]string) func(*S, string) error {
	return func(l *S, text string) error {
		for name := range strings.SplitSeq(text, ",") {
			if name = strings.TrimSpace(name); !slices.Contains(*field(l), name) {
				*field(l) = append(slices.Clip(*field(l)), name)
			}
		}
		return nil
	}
}

// pairs makes the setter of COLUMN=SOMETHING. A later one for the same column wins.
func pairs(columnAlone bool, field func(*Load) *[]document.Pair) func(*Load, string) error {
	return func(l *Load, text string) error {
		column, with, found := strings.Cut(text, "=")
		if column = strings.TrimSpace(column); column == "" || !found && !columnAlone {
			return errors.New("give a column, then = and what it gets")
		}
		others := slices.DeleteFunc(slices.Clone(*field(l)), func(p document.Pair) bool { return p.Column == column })
		*field(l) = append(others, document.Pair{Column: column, With: with})
		return nil
	}
}
