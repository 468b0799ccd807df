# shellcheck shell=bash disable=SC2154
# A throwaway PgBouncer in transaction mode, in front of the throwaway PostgreSQL.

start_pgbouncer() {
	[[ -z ${ROWDOCK_TEST_PGBOUNCER-} ]] || return 0
	[[ ${ROWDOCK_TEST_POSTGRES-} =~ ://([^:@]+)(:([^@]*))?@([^:/]+):([0-9]+)/ ]] ||
		die "set ROWDOCK_TEST_PGBOUNCER, or give ROWDOCK_TEST_POSTGRES with a user, a host and a port"
	local user=${BASH_REMATCH[1]} password=${BASH_REMATCH[3]} target="host=${BASH_REMATCH[4]} port=${BASH_REMATCH[5]}" server port
	server=$(find_program pgbouncer pgbouncer)
	port=$(free_port)
	echo "\"$user\" \"$password\"" >"$work/pgbouncer.users"
	# Two connections are fewer than one load would like to have.
	cat >"$work/pgbouncer.ini" <<-END
		[databases]
		* = $target auth_user=$user
		[pgbouncer]
		listen_addr = 127.0.0.1
		listen_port = $port
		unix_socket_dir =
		auth_type = md5
		auth_file = $work/pgbouncer.users
		pool_mode = transaction
		default_pool_size = 2
		server_idle_timeout = 2
		pidfile = $work/pgbouncer.pid
		logfile = $work/pgbouncer.log
	END
	unprivileged "$server" -q "$work/pgbouncer.ini" >/dev/null 2>&1 &
	await_server $! "$work/pgbouncer.pid" "$work/pgbouncer.log"
	export ROWDOCK_TEST_PGBOUNCER="127.0.0.1:$port"
}

stop_pgbouncer() { kill_server "$work/pgbouncer.pid"; }
