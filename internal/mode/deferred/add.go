package deferred

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/rowdock/rowdock/internal/message"
)

// The refusals of Add.
var (
	ErrFull     = errors.New("the deferred queue has reached max_deferred")
	ErrConflict = errors.New("another document with this id is deferred")
)

// addition is one request's messages, which are saved together or not at all.
type addition struct {
	source, typeName string
	messages         []*message.Message
	contents         [][]byte
	size, limit      int64
	err              error
}

// Add returns once the messages are safely on disk, unless the queue would then
// hold more than limit bytes. One whose id is in the queue is not saved again.
func (q *Queue) Add(source, typeName string, messages []*message.Message, limit int64) error {
	a := &addition{source: source, typeName: typeName, messages: messages, limit: limit}
	for _, m := range messages {
		content, err := json.Marshal(&m.Content)
		if err != nil {
			return err
		}
		a.contents, a.size = append(a.contents, content), a.size+int64(len(content)+len(m.Body))
	}
	q.adding.Submit(a)
	return a.err
}

func (q *Queue) commit(waiting []*addition) int {
	err := q.transact(func() error {
		var number, size int64
		err := q.each("SELECT last_number, (SELECT total(bytes) FROM totals) FROM queue", nil, func(row *sqlite3.Stmt) bool {
			number, size = max(row.ColumnInt64(0), time.Now().UnixMicro()), row.ColumnInt64(1)
			return false
		})
		for _, a := range waiting {
			if size+a.size > a.limit {
				a.err = ErrFull
			} else if err == nil {
				size += a.size
				err = q.insert(a, &number)
			}
		}
		if err != nil {
			return err
		}
		return q.each("UPDATE queue SET last_number = ?", func(s *sqlite3.Stmt) error { return s.BindInt64(1, number) }, nil)
	})
	for _, a := range waiting {
		if err != nil {
			a.err = err
		}
	}
	return len(waiting)
}

func (q *Queue) insert(a *addition, number *int64) error {
	for _, m := range a.messages {
		if m.ID == "" {
			continue
		}
		err := q.each("SELECT 1 FROM documents WHERE source = ? AND id = ? AND fingerprint <> ?", func(s *sqlite3.Stmt) error {
			return errors.Join(s.BindText(1, a.source), s.BindText(2, m.ID), s.BindInt64(3, m.Fingerprint))
		}, func(*sqlite3.Stmt) bool { a.err = ErrConflict; return false })
		if err != nil || a.err != nil {
			return err
		}
	}
	for i, m := range a.messages {
		*number++
		err := q.each("INSERT INTO documents VALUES (?, ?, ?, nullif(?, ''), ?, ?, coalesce(?, x'')) ON CONFLICT DO NOTHING", func(s *sqlite3.Stmt) error {
			return errors.Join(s.BindInt64(1, *number), s.BindText(2, a.source), s.BindText(3, a.typeName), s.BindText(4, m.ID),
				s.BindInt64(5, m.Fingerprint), s.BindRawText(6, a.contents[i]), s.BindBlob(7, m.Body))
		}, nil)
		if err != nil {
			return err
		}
	}
	return nil
}
