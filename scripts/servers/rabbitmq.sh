# shellcheck shell=bash disable=SC2154
# A throwaway RabbitMQ. It starts in the background, since that takes longer
# than building the tests; they wait for it.

start_rabbitmq() {
	[[ -z ${ROWDOCK_TEST_RABBITMQ-} ]] || return 0
	local server home=$work/rabbitmq port
	server=$(find_program rabbitmq-server rabbitmq-server)
	command -v kcat >/dev/null || install_packages kcat # the Kafka tests' outside producer
	# Debian's command is a wrapper that insists on the system's own instance.
	[[ ! -x /usr/lib/rabbitmq/bin/rabbitmq-server ]] || server=/usr/lib/rabbitmq/bin/rabbitmq-server
	port=$(free_port)
	unprivileged mkdir "$home"
	echo "listeners.tcp.default = 127.0.0.1:$port" >"$home/rabbitmq.conf"
	echo "[]." >"$home/plugins"

	# With a port mapper of its own, nothing outlives it and nothing listens beyond the loopback.
	rabbitmq_mapper=$(free_port)
	rabbitmq_command=(env HOME="$home" ERL_EPMD_PORT="$rabbitmq_mapper" ERL_EPMD_ADDRESS=127.0.0.1
		RABBITMQ_NODENAME="rowdock$port@localhost" RABBITMQ_DIST_PORT="$(free_port)"
		RABBITMQ_CONFIG_FILE="$home/rabbitmq.conf" RABBITMQ_CONF_ENV_FILE="$home/none" RABBITMQ_ENABLED_PLUGINS_FILE="$home/plugins"
		RABBITMQ_MNESIA_BASE="$home/data" RABBITMQ_LOG_BASE="$home" RABBITMQ_PID_FILE="$home/pid"
		RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS="-kernel inet_dist_use_interface {127,0,0,1}"
		"$server")
	launch_rabbitmq
	export ROWDOCK_TEST_RABBITMQ="amqp://guest:guest@127.0.0.1:$port/"
}

launch_rabbitmq() {
	unprivileged "${rabbitmq_command[@]}" >"$work/rabbitmq.log" 2>&1 &
	rabbitmq_process=$!
}

crash_rabbitmq() {
	[[ -n ${rabbitmq_process-} ]] || return 0
	await_server "$rabbitmq_process" "$work/rabbitmq/pid" "$work/rabbitmq.log"
	kill_server "$work/rabbitmq/pid"
	wait "$rabbitmq_process" 2>/dev/null || true
	rabbitmq_process=
}

stop_rabbitmq() {
	[[ -n ${rabbitmq_mapper-} ]] || return 0
	crash_rabbitmq
	epmd -port "$rabbitmq_mapper" -kill >/dev/null
}
