# shellcheck shell=bash disable=SC2154
# A throwaway MariaDB or MySQL for with-servers, which provides $work, $durable and $crashable.

start_mysql() {
	[[ -z ${ROWDOCK_TEST_MYSQL-} ]] || return 0
	local server=${ROWDOCK_MYSQL_SERVER:-$(find_program mariadbd mariadb-server)} log=$work/mysql.log port
	port=$(free_port)
	# A server that starts empties its tmpdir, which crashes any other that shares it.
	local settings=(--no-defaults --datadir="$work/mysql" --tmpdir="$work" --log-error="$log")
	if $durable; then
		settings+=(--innodb-buffer-pool-size=1G --loose-innodb-log-file-size=1G --loose-innodb-redo-log-capacity=1G)
	else
		# The laxest mode, and a zone far from UTC: neither may matter.
		settings+=(--innodb-flush-log-at-trx-commit=0 --innodb-doublewrite=0 --innodb-file-per-table=0 --loose-debug-no-sync
			--performance-schema=0 --sql-mode= --default-time-zone=+05:45)
		! $crashable || settings+=(--innodb-flush-log-at-trx-commit=2) # a commit outlives the process
	fi

	if [[ $("$server" --version) == *MariaDB* ]]; then
		unprivileged mariadb-install-db "${settings[@]}" --auth-root-authentication-method=normal --skip-test-db
	else
		unprivileged "$server" "${settings[@]}" --initialize-insecure
	fi >/dev/null || die "$server did not make its data directory: $(cat "$log")"
	mysql_command=("$server" "${settings[@]}" --bind-address=127.0.0.1 --port="$port" --socket="$work/mysql.sock"
		--pid-file="$work/mysql.pid" --max-connections=300 --skip-log-bin --loose-mysqlx=0)
	launch_mysql
	export ROWDOCK_TEST_MYSQL="mysql://root@127.0.0.1:$port/mysql"
}

launch_mysql() {
	unprivileged "${mysql_command[@]}" >/dev/null 2>&1 &
	await_server $! "$work/mysql.pid" "$work/mysql.log"
}

crash_mysql() { kill_server "$work/mysql.pid"; }

stop_mysql() { crash_mysql; }
