#!/usr/bin/env bash
# Usage: corpus.sh SPEC...
# Generates a crate from each spec and fails unless rustfmt, clippy and the compiler accept it.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

for spec in "$@"; do
  rm -rf "$WORK/server"
  generate_crate "$spec" "$WORK/server" --name corpus 2>"$WORK/log" >/dev/null || { cat "$WORK/log"; exit 1; }
  crate_cargo "$WORK/server" fmt --check
  crate_cargo "$WORK/server" clippy --quiet -- -D warnings
  "$(build_crate "$WORK/server")" --version
done
echo "$# crates compile without warnings"
