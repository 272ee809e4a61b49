#!/usr/bin/env bash
# A tuned map follows GitHub's API from one release to another, and its crate still compiles.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

python3 "$ROOT/interop/specs/releases.py" "$(github_spec 22.0.0)" "$(github_spec 24.0.0)" "$WORK"
generate_crate "$WORK/new/toolfold.yaml" "$WORK/server" >/dev/null
"$TOOLFOLD" diff "$WORK/server" "$WORK/new/toolfold.yaml" 2>/dev/null | grep "No changes"
build_crate "$WORK/server"
