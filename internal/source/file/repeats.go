package file

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// checkRepeatedKeys refuses a file whose second record for a key would be taken
// for done already, because the first has stamped the row.
func (a *attempt) checkRepeatedKeys(ctx context.Context) error {
	if a.plan.LoadID() == nil || a.Settings.RecordColumn != "" || a.plan.Key == nil ||
		a.Settings.OpField == "" && (a.Settings.Op == document.Insert || a.Settings.Op == document.InsertNew || a.Settings.Op == document.Delete) {
		return nil
	}
	var hashes []uint64
	if err := a.eachKey(ctx, func(hash uint64, _ int64) { hashes = append(hashes, hash) }); err != nil {
		return err
	}
	slices.Sort(hashes)
	for i := 1; i < len(hashes); i++ {
		if hashes[i] != hashes[i-1] {
			continue
		}
		var lines []int64
		err := a.eachKey(ctx, func(hash uint64, line int64) {
			if hash == hashes[i] && len(lines) < 2 {
				lines = append(lines, line)
			}
		})
		return cmp.Or(err, document.Mistaken("", "lines %s have the same key (%s), and a load id alone cannot tell which of them is done; "+
			"add a column for the record's number, and name it with --record-column",
			store.Join(lines, " and ", func(line int64) string { return fmt.Sprint(line) }), store.Names(a.plan.Key)))
	}
	return nil
}

// eachKey passes over the load's records. Keys that the database may find equal have one hash.
func (a *attempt) eachKey(ctx context.Context, visit func(hash uint64, line int64)) error {
	reader, err := a.Input.Records(ctx, a.Settings.Reading)
	if err != nil {
		return err
	}
	if a.extends != nil || a.resume != nil {
		if _, err := newWalker(reader).to(ctx, a.load.Records-a.load.Read); err != nil {
			return err
		}
	}
	b := document.Batch{Origin: document.Origin{Source: a.load.Source, Load: a.load.ID, LoadID: a.load.LoadID}}
	loose := collate.New(language.Und, collate.Loose)
	var buffer collate.Buffer
	var key []byte
	for {
		if err := cmp.Or(ctx.Err(), reader.Read(&b.In, record.Limit{Records: 4096, Bytes: 256 << 10})); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		a.plan.Convert(&b)
		positions, _ := b.Rows.Positions(a.plan.Key)
		for i, outcome := range b.Outcomes {
			if outcome.Status != document.Pending {
				continue
			}
			key = key[:0]
			whole := true
			for _, at := range positions {
				c, v := b.Rows.Columns[at], b.Rows.Row(int32(i))[at]
				if whole = whole && v.Present(); c.Inexact {
					buffer.Reset()
					key = append(append(key, loose.Key(&buffer, bytes.TrimRight(v.Bytes(), " "))...), 0, 0, 0)
				} else {
					key = c.Type.AppendKey(key, v)
				}
			}
			if whole {
				visit(xxh3.Hash(key), b.In.Records[i].Line)
			}
		}
	}
}
