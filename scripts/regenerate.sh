#!/usr/bin/env bash
# Brings the lock that generated crates start with, the map's schema and the crates in generated/, up to date.
# Run it after changing the runtime's dependencies, a template, the map's keys, or what a map folds into.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../interop/lib.sh"
cd "$ROOT"

# Cargo prunes the workspace's lock to what a generated crate needs, and keeps its versions.
cargo build --quiet
generate_crate specs/notes/toolfold.yaml "$WORK/server" --name server >/dev/null
cp Cargo.lock "$WORK/server/"
crate_cargo "$WORK/server" metadata --format-version 1 >/dev/null
cmp -s "$WORK/server/Cargo.lock" templates/crate/dependencies.lock ||
  cp "$WORK/server/Cargo.lock" templates/crate/dependencies.lock

cargo run --quiet -- schema >schema/map.schema.json
for map in specs/*/toolfold.yaml; do
  # A map that is shipped without its spec has no crate.
  [ -e "$(dirname "$map")/openapi.yaml" ] || continue
  crate=generated/$(basename "$(dirname "$map")")
  rm -rf "$crate"
  generate_crate "$map" "$crate" >/dev/null
done
