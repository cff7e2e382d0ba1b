#!/usr/bin/env bash
# Runs a command with no network but loopback and an empty environment, so that no program finds an account or reaches
# its vendor. Every process that the command started ends with it.
set -euo pipefail
PATH="$PATH:/usr/sbin:/sbin"

command -v ip > /dev/null || node --import tsx -e "import('./e2e/support/apt.ts').then((apt) => apt.aptInstall('iproute2'))"

exec unshare --map-root-user --net --pid --fork --mount-proc --kill-child \
  env -i PATH="$PATH" sh -c 'ip link set lo up && "$@"' sh "$@"
