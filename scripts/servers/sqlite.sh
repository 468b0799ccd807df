# shellcheck shell=bash
# SQLite has no server, but the examples and the benchmark use its shell. The examples also use curl.

start_sqlite() { find_program sqlite3 sqlite3 >/dev/null && find_program curl curl >/dev/null; }

stop_sqlite() { :; }
