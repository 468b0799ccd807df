package mysql

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	client "github.com/go-sql-driver/mysql"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// Errors go by number, since SQLSTATE tells little here. The session has their messages in English.
const (
	databaseDenied = 1044
	noDatabase     = 1049
	noColumn       = 1054
	duplicate      = 1062
	rowTooLarge    = 1118
	tableDenied    = 1142
	columnDenied   = 1143
	noTable        = 1146
	outOfRange     = 1264
	tableChanged   = 1412
	noPartition    = 1526
	signal         = 1644
)

var (
	// After some of these the server has undone the whole transaction, and carries on without a word.
	conflicts = []uint16{
		1020, 1180, 1205, 1213, 1305, 1317, 1615, 1637, 1969, 3024, 3101, // locks, certification, an interrupt
		1050, 1060, // another process is creating the same table or column
	}
	// After these only a new connection can help: to a server that is back, or to the new primary.
	outages = []uint16{
		1021, 1026, 1030, 1037, 1040, 1041, 1047, 1053, 1114, 1135, 1152, 1158, 1159, 1160, 1161, 1184, 1203, 1226, 1927, 4031,
		1290, 1792, 1836, // read-only
	}
	badValues = []uint16{1261, 1262, 1263, outOfRange, 1265, 1292, 1300, 1365, 1366, 1367, 1406, 1411, 1416, 1441, 1690}
	// Beyond 1900, a number has one meaning in MySQL and another in MariaDB.
	badValuesInMySQL   = []uint16{3037, 3140, 3141, 3146, 3156, 3157, 3643, 3751, 3752, 3854, 3903, 3904, 3907, 3988}
	badValuesInMariaDB = []uint16{1916, 1918, 1977}
)

var errNoInfile = errors.New("LOAD DATA LOCAL is turned off")

func is(err error, numbers ...uint16) bool {
	e, ok := errors.AsType[*client.MySQLError](err)
	return ok && slices.Contains(numbers, e.Number)
}

// classify says what to do about the error of some SQL.
func (c *conn) classify(err error, sql string) error {
	e, fromServer := errors.AsType[*client.MySQLError](err)
	switch {
	case errors.Is(err, context.Canceled): // a pending savepoint may not have been set
		c.lost = err
		return err
	case err == nil || errors.Is(err, client.ErrNoTLS) || untrusted(err):
		return err
	case errors.Is(err, client.ErrInvalidConn):
		return c.transient(errors.New("the connection to the database was lost"), true)
	case !fromServer:
		return c.transient(err, true)
	case string(e.SQLState[:]) == "45000" || e.Number == signal:
		return new(store.TriggerRefusal(e.Message))
	case is(err, conflicts...):
		return c.transient(err, false)
	case is(err, outages...) && (!c.readOnly || e.Number != 1792):
		return c.transient(err, true)
	case is(err, 1148, 3948, 4166) && strings.HasPrefix(sql, "LOAD DATA"):
		return errNoInfile
	case is(err, databaseDenied, tableDenied, columnDenied):
		return c.denied(e, sql)
	case is(err, noColumn, tableChanged) && c.running != nil:
		return fmt.Errorf("%w: %w", store.ErrSchemaChanged, err)
	case e.Number == noPartition:
		return fmt.Errorf("%w. Create that partition", err)
	case is(err, 167, 1467) || c.outOfIDs(e.Number, e.Message):
		return fmt.Errorf("%w; the AUTO_INCREMENT column has run out of values, so widen it", err)
	}
	if refusal, ok := c.refusal(e.Number, e.Message); ok {
		return &refusal
	}
	return err
}

func (c *conn) transient(err error, spent bool) error {
	c.lost, c.spent = store.Transient{Err: err}, c.spent || spent
	return c.lost
}

func untrusted(err error) bool {
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	_, unknown := errors.AsType[x509.UnknownAuthorityError](err)
	return unverified || unknown
}

var (
	keyName        = regexp.MustCompile(`(?s).* for key '(.*)'$`)
	columnName     = regexp.MustCompile(`^(?:Column|Field) '(.*)' `)
	constraintName = regexp.MustCompile("CONSTRAINT (`(?:[^`]|``)*`)|^Check constraint ('.*') is")
	rowNumber      = regexp.MustCompile(` at row (\d+)$`)
)

// find returns the group of a pattern that matched, if any did.
func find(pattern *regexp.Regexp, message string) string {
	if groups := pattern.FindStringSubmatch(message); groups != nil {
		return strings.Join(groups[1:], "")
	}
	return ""
}

// table is the one being written, as far as it is known.
func (c *conn) table() *store.Table {
	if c.running == nil {
		return &store.Table{}
	}
	return c.running.Table
}

// clashing returns the key that a message about a duplicate names. MySQL puts the table's name before it.
func (c *conn) clashing(message string) *store.Key {
	name := strings.TrimPrefix(find(keyName, message), c.table().Name.Table+".")
	for _, key := range c.table().Keys {
		if slices.Contains(key.Names, name) {
			return key
		}
	}
	return nil
}

// outOfIDs reports whether an insert clashed in an id that it left to the server. MySQL repeats the last one.
func (c *conn) outOfIDs(number uint16, message string) bool {
	key, st := c.clashing(message), c.running
	if number != duplicate || key == nil || st.Verb != store.Insert || len(key.Columns) != 1 || !key.Columns[0].Serial || c.mariaDB {
		return false
	}
	at := slices.Index(st.Columns, key.Columns[0])
	return at < 0 || !slices.ContainsFunc(st.Pick, func(row int32) bool { return st.Row(row)[at].Present() })
}

// refusal reads an error or a warning that is a row's fault. Its Row is the row's place in its statement, for blame.
func (c *conn) refusal(code uint16, message string) (refusal store.Refusal, ok bool) {
	switch {
	case code == 1048 || code == 1364:
		return store.NullRefusal(find(columnName, message)), true
	case code == duplicate || code == 1586:
		key := c.clashing(message)
		if key == nil {
			return store.Refused(record.Duplicate, "", "", message), true
		}
		if refusal = key.Refusal(); c.mariaDB && c.table().Triggers { // it may be a key of the same name in a trigger's table
			refusal.Message = message
		}
		return refusal, true
	case code == 3819 && !c.mariaDB || code == 4025 && c.mariaDB:
		name := unquote(find(constraintName, message))
		for _, check := range c.table().Checks {
			if check.Name == name {
				return check.Refusal(), true
			}
		}
		return store.Refused(record.Check, "", "", message), true
	case slices.Contains([]uint16{1216, 1217, 1451, 1452, 1761, 1762}, code):
		name := unquote(find(constraintName, message))
		for _, ref := range c.table().References {
			if ref.Name == name && code == 1452 {
				return ref.Refusal(), true
			}
		}
		cause := strings.Join(strings.Fields("foreign key "+name+" failed"), " ")
		return store.Refusal{Fault: record.Fault{Code: record.ForeignKey, Cause: cause, Message: cause + ": " + message}, Row: store.NoRow}, true
	case code == rowTooLarge && c.running != nil:
		return store.Refused("too_large", "", "", message), true
	case slices.Contains(badValues, code), slices.Contains(badValuesInMySQL, code) && !c.mariaDB, slices.Contains(badValuesInMariaDB, code) && c.mariaDB:
		refusal = store.Refused("type", "", "", rowNumber.ReplaceAllString(message, ""))
		row, _ := strconv.Atoi(find(rowNumber, message)) // without one, this makes NoRow
		refusal.Row = int32(row) - 1
		return refusal, true
	}
	return refusal, false
}
