#!/usr/bin/env bash
# Installs the clients, then runs a command with no network but loopback and an empty environment, so that no client
# finds an account or reaches its vendor. Every process that the command started ends with it.
set -euo pipefail
programs="$(dirname "$0")/programs"
PATH="$PATH:/usr/sbin:/sbin"

if ! cmp -s "$programs/package-lock.json" "$programs/node_modules/.installed"; then
  npm ci --prefix "$programs" --ignore-scripts --no-audit --no-fund
  cp "$programs/package-lock.json" "$programs/node_modules/.installed"
fi
command -v ip > /dev/null || node --import tsx -e "import('./e2e/support/apt.ts').then((apt) => apt.aptInstall('iproute2'))"

exec unshare --map-root-user --net --pid --fork --mount-proc --kill-child \
  env -i PATH="$PATH" sh -c 'ip link set lo up && "$@"' sh "$@"
