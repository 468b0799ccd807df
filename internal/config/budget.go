package config

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// Budget is how many rejects a load may have.
type Budget struct {
	Given   bool
	Count   int64
	Percent string // of the whole file, instead of Count
}

// Of returns the budget for a file of so many records.
func (b Budget) Of(records int64) int64 {
	if b.Percent == "" {
		return b.Count
	}
	return decimal.RequireFromString(b.Percent).Mul(decimal.NewFromInt(records)).Shift(-2).IntPart()
}

func parseBudget(text string) (Budget, error) {
	if text == "unlimited" {
		return Budget{Given: true, Count: math.MaxInt64}, nil
	}
	if number, ok := strings.CutSuffix(text, "%"); ok {
		if percent, err := strconv.ParseFloat(number, 64); err == nil && percent >= 0 && percent <= 100 {
			return Budget{Given: true, Percent: decimal.NewFromFloat(percent).String()}, nil
		}
	} else if count, err := strconv.ParseInt(text, 10, 64); err == nil && count >= 0 {
		return Budget{Given: true, Count: count}, nil
	}
	return Budget{}, errors.New("give a count, a percentage such as 0.5%, or unlimited")
}
