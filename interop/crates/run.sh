#!/usr/bin/env bash
# Generated crates as their users meet them: outside this checkout, several in one workspace,
# under rustfmt and clippy, on the locked dependencies, and with hooks.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"
python=$(pip_env mcp==2.4.1)/bin/python

for crate in "$ROOT"/generated/*/; do
  crate_cargo "$crate" build --quiet --locked
  crate_cargo "$crate" fmt --check
done

export WORKSPACE=$WORK/theirs
mkdir "$WORKSPACE"
cd "$WORKSPACE"
"$TOOLFOLD" generate "$ROOT/specs/shop/openapi.yaml" --out small --name small-shop --max-tokens 900
cp -r "$ROOT/specs/notes" "$WORK/notes"
cat "$ROOT/interop/crates/job.yaml" >>"$WORK/notes/toolfold.yaml"
"$TOOLFOLD" generate "$WORK/notes/toolfold.yaml" --out hooked --name hooked-notes
generate_crate "$ROOT/interop/crates/awkward.yaml" awkward
generate_crate "$ROOT/interop/crates/awkward.yaml" unfolded --unfolded --name unfolded
cp "$ROOT/interop/crates/hooks.rs" hooked/src/
crate_cargo small metadata --locked --format-version 1 >/dev/null
crate_cargo awkward clippy --quiet --all-targets -- -D warnings
crate_cargo unfolded clippy --quiet --all-targets -- -D warnings
crate_cargo awkward fmt --check

printf '[workspace]\nmembers = ["small", "hooked"]\nresolver = "3"\n' >Cargo.toml
cp small/Cargo.lock .
cargo fmt --all --check
crate_cargo . clippy --quiet --workspace --all-targets -- -D warnings
crate_cargo . build --quiet --workspace
crate_cargo small clippy --quiet --no-default-features -- -D warnings

start_notes_api
"$python" -m unittest discover -v -s "$ROOT/interop/crates"
