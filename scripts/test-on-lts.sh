#!/usr/bin/env bash
# Runs `npm test` on the newest long-term-support Node, installed from conda-forge into .cache/.
set -euo pipefail
cd "$(dirname "$0")/.."

LTS=26
prefix="$PWD/.cache/node$LTS"
[ -x "$prefix/bin/node" ] || micromamba create -y -q -p "$prefix" -c conda-forge "nodejs=$LTS"
export PATH="$prefix/bin:$PATH"
node --version
npm test
