package value

import "iter"

// Unparsed makes a stand-in for the field at [start, end) of some text, which ParseColumn replaces.
func Unparsed(start, end uint32, form Form) Value {
	if form == Nothing {
		end = start // so that no usual spelling fits
	}
	return Value{&marks[firstForm+int(form)], int64(start) | int64(end)<<32}
}

func (v Value) isUnparsed() bool { return v.mark()-firstForm <= uintptr(Binary) }

func (v Value) in(text []byte) []byte { return text[uint32(v.num):uint32(v.num>>32)] }

// Column is every Stride-th of some cells. Converting them together spares most of the work for each.
type Column struct {
	Cells   []Value
	Stride  int
	Text    []byte // of those that are Unparsed
	NotNull bool
	Refuse  func(row int) // is told of each cell that has a fault
}

// unparsed yields each such cell with its text.
func (c *Column) unparsed() iter.Seq2[*Value, []byte] {
	return func(yield func(*Value, []byte) bool) {
		for i, cells, stride, text := 0, c.Cells, c.Stride, c.Text; uint(i) < uint(len(cells)); i += stride {
			if cell := &cells[i]; cell.isUnparsed() && !yield(cell, cell.in(text)) {
				return
			}
		}
	}
}

// ParseColumn is Parse for each of a column's unparsed cells.
func (p *Parser) ParseColumn(s *Scratch, c *Column) {
	if p.usual != nil && p.usual(p, s, c) && p.typ.Vet == nil {
		return
	}
	for i, cells, stride := 0, c.Cells, c.Stride; i < len(cells); i += stride {
		var fault *Fault
		if v := cells[i]; v.isUnparsed() {
			cells[i], fault = p.Parse(s, v.in(c.Text), Form(v.mark()-firstForm))
		} else if p.typ.Vet != nil && v.Present() {
			fault = p.typ.Vet(v)
		} else {
			continue
		}
		if fault != nil || c.NotNull && !cells[i].Present() {
			c.Refuse(i / stride)
		}
	}
}
