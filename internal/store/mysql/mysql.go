// Package mysql writes to MySQL 8.0.32 and MariaDB 10.11, and later. It needs no
// temporary table, and sets all that it relies on in its own sessions.
package mysql

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"runtime"
	"strings"

	client "github.com/go-sql-driver/mysql"

	"github.com/rowdock/rowdock/internal/store"
)

// Store is a MySQL or MariaDB database.
type Store struct {
	config    *client.Config
	connector driver.Connector
	infile    bool
}

// Open reads a mysql:// URL.
func Open(url string) (*Store, error) {
	config, infile, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	config.MultiStatements, config.ClientFoundRows = true, true
	config.MaxAllowedPacket = 1 << 30 // the server's own limit is checked before sending
	config.Logger = &client.NopLogger{}
	connector, err := client.NewConnector(config)
	return &Store{config, connector, infile}, err
}

func (s *Store) String() string {
	c := s.config
	if c.Net == "unix" {
		return fmt.Sprintf("mysql://%s@/%s?socket=%s", c.User, c.DBName, c.Addr)
	}
	return fmt.Sprintf("mysql://%s@%s/%s", c.User, c.Addr, c.DBName)
}

// settings undo whatever a server's configuration could do to values, results and messages.
// Without autocommit, nothing that follows a hidden end of the transaction can commit by itself.
const settings = `SET NAMES utf8mb4;
	SET sql_mode = 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',
		autocommit = 0, completion_type = 0, time_zone = '+00:00', lc_messages = 'en_US',
		foreign_key_checks = 1, unique_checks = 1 /*M! , check_constraint_checks = 1 */,
		sql_safe_updates = 0, sql_auto_is_null = 0, sql_big_selects = 1, sql_quote_show_create = 1,
		sql_select_limit = 18446744073709551615, max_sort_length = 16384;
	SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
	SELECT version(), current_user(), @@local_infile, @@max_allowed_packet, @@lower_case_table_names, @@auto_increment_increment, @@innodb_page_size`

// Connect opens a connection.
func (s *Store) Connect(ctx context.Context) (store.Conn, error) {
	greeting, cancel := context.WithTimeout(ctx, s.config.Timeout)
	defer cancel()
	opened, err := s.connector.Connect(greeting)
	c := &conn{database: s.config.DBName, role: s.config.User, infile: s.infile, maxPacket: s.config.MaxAllowedPacket}
	if err != nil {
		return nil, c.classify(cmp.Or(ctx.Err(), err), "")
	}
	c.session = opened.(session)
	rows, err := c.query(ctx, settings)
	if err == nil {
		err = c.learn(rows[0])
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// learn keeps the answer to settings.
func (c *conn) learn(row store.Row) error {
	version := string(row[0])
	c.role = string(row[1])
	c.mariaDB, c.infile, c.foldsNames = strings.Contains(version, "MariaDB"), c.infile && row.Int(2) == 1, row.Int(4) != 0
	c.maxPacket, c.idStep, c.pageSize = int(row.Int(3)), row.Int(5), int(row.Int(6))

	var major, minor, patch int
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch) // a version of another form counts as too old
	if release := major*10000 + minor*100 + patch; release < 80032 || c.mariaDB && release < 101100 {
		return fmt.Errorf("the server's version is %s; Rowdock needs MySQL 8.0.32 or MariaDB 10.11, or later", version)
	}
	return nil
}

// Dialect describes MySQL and MariaDB alike.
func (s *Store) Dialect() store.Dialect {
	d := dialect
	d.Schema, d.Cascades = s.config.DBName, cascades
	return d
}

var dialect = store.Dialect{
	Quote:      quote,
	TypeName:   typeName,
	SerialKey:  "bigint AUTO_INCREMENT PRIMARY KEY",
	MaxName:    64,
	ListTables: "SELECT table_name FROM information_schema.tables WHERE table_schema = database() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')",
	// Each server reads one of the two comments. Other collations ignore case, or spaces at the end.
	TableOptions: " ENGINE = InnoDB ROW_FORMAT = DYNAMIC COLLATE /*M! utf8mb4_nopad_bin */ /*!80017 utf8mb4_0900_bin */",
	Roles:        roles,
	MaxKey:       768,
	DDLCommits:   true,
	Writers:      min(runtime.GOMAXPROCS(0)+1, 4), // one is mostly waiting for its turn or its commit
	BatchBytes:   2 << 20,
}

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
