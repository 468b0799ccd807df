package sqlite

import (
	"iter"
	"slices"
	"sync"
	"unsafe"

	"github.com/ncruces/go-sqlite3"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// arguments are values in the four kinds that SQLite has.
type arguments struct {
	list []store.Arg
	text []byte // of those that had to be spelled
}

func (a *arguments) reset() { a.list, a.text = a.list[:0], a.text[:0] }

func (a *arguments) add(t *value.Type, v value.Value) {
	kind := t.Kind
	switch {
	case !v.Present() || kind == value.Int || kind == value.Float || kind == value.Bytes || kind == value.Text:
	case kind == value.Bool:
		kind = value.Int
	case kind == value.Decimal && t.ViaFloat, kind == value.Any && v.IsNumber():
		if whole, f, isWhole := exactNumber(v.Bytes()); isWhole {
			kind, v = value.Int, value.OfInt(whole)
		} else {
			kind, v = value.Float, value.OfFloat(f)
		}
	default:
		start := len(a.text)
		a.text = t.AppendText(a.text, v)
		kind, v = value.Text, value.OfBytes(a.text[start:])
	}
	a.list = append(a.list, store.Arg{Kind: kind, Value: v})
}

// bind gives a statement its arguments, which last until it is called again.
func (c *conn) bind(stmt *sqlite3.Stmt, args []store.Arg) (err error) {
	loan := c.shelf.lend(stmt)
	for i := 0; i < len(args) && err == nil; i++ {
		switch v, kind := args[i].Value, args[i].Kind; {
		case !v.Present():
			err = stmt.BindNull(i + 1)
		case kind == value.Int:
			err = stmt.BindInt64(i+1, v.Int())
		case kind == value.Float:
			err = stmt.BindFloat(i+1, v.Float())
		case kind == value.Text && loan.bindText(i+1, v.Bytes()):
		case kind == value.Text: // SQLite copies it at once, and BindRawText would copy it before that
			err = stmt.BindText(i+1, unsafe.String(unsafe.SliceData(v.Bytes()), len(v.Bytes())))
		case len(v.Bytes()) == 0: // BindBlob could take it for NULL
			err = stmt.BindZeroBlob(i+1, 0)
		default:
			err = stmt.BindBlob(i+1, v.Bytes())
		}
	}
	return err
}

// spell refills a with the parameters of some rows.
func (w *writer) spell(a *arguments, rows []int32) {
	a.reset()
	for _, row := range rows {
		values := w.Row(row)
		for _, p := range w.params {
			switch v := values[p.at]; {
			case !p.isAbsent:
				a.add(&w.Columns[p.at].Type, v)
			case v.Absent():
				a.list = append(a.list, store.Int(1))
			default:
				a.list = append(a.list, store.Int(0))
			}
		}
	}
}

// valuesAhead is enough work to be worth handing to another goroutine.
const valuesAhead = 32768

// groups yields the picked rows, so many at a time, with their parameters. The thread
// that runs SQLite sets the pace of a load, so another spells the next rows meanwhile.
func (w *writer) groups(size int) iter.Seq2[[]int32, []store.Arg] {
	return func(yield func([]int32, []store.Arg) bool) {
		parts := slices.Collect(slices.Chunk(w.Pick, size*(1+valuesAhead/(1+size*len(w.params)))))
		var spelling sync.WaitGroup
		defer spelling.Wait()
		w.spell(&w.spelled[0], parts[0])
		for n, part := range parts {
			if spelling.Wait(); n+1 < len(parts) {
				spelling.Go(func() { w.spell(&w.spelled[(n+1)%2], parts[n+1]) })
			}
			args := w.spelled[n%2].list
			for rows := range slices.Chunk(part, size) {
				used := len(rows) * len(w.params)
				if !yield(rows, args[:used]) {
					return
				}
				args = args[used:]
			}
		}
	}
}
