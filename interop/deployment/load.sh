#!/usr/bin/env bash
# 256 clients at once over HTTP. The full form, which also judges memory, is `--seconds 60`.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

apt_install procps
ulimit -n "$(ulimit -Hn)"
python3 "$ROOT/interop/deployment/load.py" "$WORK" "$@"
