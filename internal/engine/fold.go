package engine

import (
	"cmp"
	"errors"
	"slices"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Where every cause for refusing an update can be tested beforehand, the database need not
// see a key's records one by one. They are judged here, and its row gets only their outcome.

// foldable reports whether that is so of the picked rows.
func foldable(rows *document.Rows, pick []int32) bool {
	st := keyed(store.Update, rows, pick)
	st.Table, st.Rows = rows.Plan.Table, &rows.Rows
	for _, guard := range st.Guards {
		for _, at := range guard.At {
			if !st.Columns[at].Type.Counted() || !slices.Contains(st.Set, store.Assignment{At: at}) {
				return false
			}
		}
	}
	return !st.AddAnyway && st.Foreseen()
}

// errUnfolded means that nothing was written, since the records cannot be folded after all.
var errUnfolded = errors.New("the records must be applied one by one")

// fold applies updates and upserts of foldable rows.
func (a *applier) fold(rows *document.Rows, steps [][]int32, identify identifier) error {
	pick := slices.Concat(steps...)
	slices.Sort(pick)
	st := keyed(store.Update, rows, pick)
	repeats, keys, err := gather(rows, pick, identify)
	if err != nil {
		return err
	}
	asked := pick
	if st.Guards == nil { // then one record can ask for its key
		asked = slices.DeleteFunc(slices.Clone(pick), func(row int32) bool { return repeats[row].first != row })
	}
	stored, err := a.run(rows, keyed(store.Find, rows, asked))
	if err != nil {
		return err
	}
	screened, all, err := a.sureRefusals(rows, st)
	if !all || err != nil {
		return cmp.Or(err, errUnfolded)
	}
	marks, refusals := map[int32]int32{}, map[int32]store.Refusal{}
	for _, hit := range stored.Hits {
		if _, twice := marks[hit.Row]; twice { // a key has several rows, which guards may tell apart
			return errUnfolded
		}
		repeats[hit.Row].stored, marks[hit.Row] = true, hit.Mark
	}
	for _, refusal := range screened {
		refusals[refusal.Row] = refusal
	}

	var missing []int32
	st.Pick = nil
	for _, row := range pick {
		key, mark := repeats[row], marks[row]
		if key.latest != store.NoRow {
			mark = markAfter(st.Guards, rows.Row(key.latest), rows.Row(row))
		}
		switch refusal, refused := refusals[row]; {
		case !key.stored:
			missing = append(missing, row)
		case mark > 0:
			a.settle(rows, row, document.Skipped, rows.Plan.Guards[mark-1].Skip)
		case refused:
			a.settle(rows, row, document.Rejected, rows.Explain(row, refusal))
		default:
			// The first to pass the guards is put to the database, which keeps other writers out from then on.
			if st.Guards != nil && key.latest == store.NoRow {
				st.Pick = append(st.Pick, row)
			} else if !key.merge(st.Set, rows.Columns, rows.Row(row)) {
				return errUnfolded
			}
			key.latest = row
			a.settle(rows, row, document.Updated, nil)
		}
	}
	merged, ok := updateOf(keys, st, rows)
	if !ok {
		return errUnfolded
	}
	st.Table, st.Rows = rows.Plan.Table, &rows.Rows
	for _, update := range []*store.Statement{st, merged} {
		if err := a.mustHit(update); err != nil {
			return err
		}
	}
	return a.applyMissing(rows, missing)
}

// markAfter is the mark of a Find for a row, once an earlier one has been stored.
func markAfter(guards []store.Guard, earlier, row []value.Value) int32 {
	return 1 + int32(slices.IndexFunc(guards, func(g store.Guard) bool {
		for _, at := range g.At {
			if order := earlier[at].Compare(row[at]); order != 0 {
				return order > 0
			}
		}
		return !g.OrEqual
	}))
}

// mustHit runs an update whose records have been counted as written. If that is wrong, fewer must be tried together.
func (a *applier) mustHit(st *store.Statement) error {
	if len(st.Pick) == 0 {
		return nil
	}
	result, err := a.tx.Run(a.ctx, st)
	if _, refused := errors.AsType[*store.Refusal](err); refused || err == nil && len(store.Without(st.Pick, result.Hits)) > 0 {
		return &failure{suspect: store.NoRow}
	}
	return err
}
