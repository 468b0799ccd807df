# shellcheck shell=bash
# The console's tests start the browser themselves. Nothing but the tests needs it.

start_chromium() {
	[[ -z ${ROWDOCK_TEST_REQUIRE-} ]] || command -v chromedriver >/dev/null ||
		install_packages --no-install-recommends chromium-driver chromium-sandbox fonts-liberation
}

stop_chromium() { :; }
