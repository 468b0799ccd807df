# shellcheck shell=bash
# SQLite has no server, but the examples and the benchmark use its shell.

start_sqlite() { find_program sqlite3 sqlite3 >/dev/null; }

stop_sqlite() { :; }
