#!/bin/sh
# Installs Chromium for the browser tests, unless the system has it. $1 is the venv's bin folder.
for name in chromium chromium-browser google-chrome; do
    command -v "$name" >/dev/null && exit 0
done

echo "Installing Chromium for the browser tests."
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq &&
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium &&
        exit 0
fi
"$1/playwright" install chromium ||
    echo "Chromium could not be installed, so the browser tests will be SKIPPED. To run them," \
        "install it with the system's package manager."
