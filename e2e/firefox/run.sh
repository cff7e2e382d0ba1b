#!/usr/bin/env bash
# Installs Debian's Firefox ESR and a Playwright that can drive it, then runs the specs with no network but loopback.
set -euo pipefail
here="$(dirname "$0")"

npm ci --prefix "$here" --ignore-scripts --no-audit --no-fund
command -v firefox-esr > /dev/null || node --import tsx -e "import('./e2e/support/apt.ts').then((apt) => apt.aptInstall('firefox-esr'))"

exec bash "$here/../support/isolated.sh" node "$here/node_modules/@playwright/test/cli.js" test --config "$here" "$@"
