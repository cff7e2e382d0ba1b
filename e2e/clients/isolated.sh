#!/usr/bin/env bash
# Installs the clients, then runs a command with no network but loopback.
set -euo pipefail
programs="$(dirname "$0")/programs"

if ! cmp -s "$programs/package-lock.json" "$programs/node_modules/.installed"; then
  npm ci --prefix "$programs" --ignore-scripts --no-audit --no-fund
  cp "$programs/package-lock.json" "$programs/node_modules/.installed"
fi

exec bash "$(dirname "$0")/../support/isolated.sh" "$@"
