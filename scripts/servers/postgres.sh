# shellcheck shell=bash disable=SC2154
# A throwaway PostgreSQL for with-servers, which provides $work and $durable.

# find_postgres: prints the directory of the server's programs, if there is one.
find_postgres() {
	local initdb
	# Debian keeps them off the PATH, in a directory for each version.
	initdb=$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1) ||
		initdb=$(command -v initdb) || return
	dirname "$initdb"
}

start_postgres() {
	[[ -z ${ROWDOCK_TEST_POSTGRES-} ]] || return 0
	if ! postgres_bin=${ROWDOCK_POSTGRES_BIN:-$(find_postgres)}; then
		install_packages postgresql
		postgres_bin=$(find_postgres)
	fi

	local port
	port=$(free_port)
	postgres_settings="-p $port -k $work -c listen_addresses=127.0.0.1 -c max_connections=200"
	if $durable; then
		# Room enough that no checkpoint falls inside one load.
		postgres_settings+=" -c shared_buffers=1GB -c max_wal_size=8GB -c checkpoint_timeout=1h"
	else
		postgres_settings+=" -c fsync=off -c full_page_writes=off"
	fi

	unprivileged "$postgres_bin/initdb" -D "$work/postgres" -U postgres -A trust -E UTF8 --locale=C --no-sync >/dev/null
	launch_postgres
	# Only an administrator may make temporary tables, so a test with another role shows that none is needed.
	"$postgres_bin/psql" -X -q -h 127.0.0.1 -p "$port" -U postgres -c 'REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC'
	export ROWDOCK_TEST_POSTGRES="postgres://postgres@127.0.0.1:$port/postgres?sslmode=disable"
}

launch_postgres() {
	unprivileged "$postgres_bin/pg_ctl" -D "$work/postgres" -l "$work/postgres.log" -o "$postgres_settings" -s -w start ||
		die "PostgreSQL did not start: $(cat "$work/postgres.log")"
}

crash_postgres() {
	kill -STOP "$(head -n 1 "$work/postgres/postmaster.pid")" # so that it starts no more children
	kill_server "$work/postgres/postmaster.pid"
	rm "$work"/.s.PGSQL.*.lock # its process counts as alive until somebody reaps it
}

stop_postgres() {
	[[ -f $work/postgres/postmaster.pid ]] || return 0
	unprivileged "$postgres_bin/pg_ctl" -D "$work/postgres" -m immediate -s -w stop
}
