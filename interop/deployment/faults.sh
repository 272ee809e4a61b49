#!/usr/bin/env bash
# The fault run over stdio: four processes on one SQLite file. The full form is `--writes 10000`.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

python3 "$ROOT/interop/deployment/faults.py" --state "$WORK/state.db" "$@"
