// Package expansion limits how much a workbook or a Parquet file may unpack to.
package expansion

import "fmt"

// Real files expand about ten times.
const (
	MostTimes = 200
	Free      = 100 << 20 // bytes, to which any file may expand
)

// ErrTooMuch ends the reading of a message that has used up its allowance.
var ErrTooMuch = fmt.Errorf("it expands to more than %d times its size, which is the limit for a message; send it in parts, or load it as a file", MostTimes)

// Allowance is how many more bytes a reader may unpack or spell out. A nil one has no end.
type Allowance struct{ left int64 }

// Allow returns the allowance for an input of so many bytes.
func Allow(size int64) *Allowance { return &Allowance{max(Free, MostTimes*size)} }

// Spend takes some bytes from the allowance.
func (a *Allowance) Spend(bytes int) error {
	if a == nil {
		return nil
	}
	if a.left -= int64(bytes); a.left < 0 {
		return ErrTooMuch
	}
	return nil
}
