#!/usr/bin/env bash
# The release workflow is sound, and the Rust code passes `cargo check` for Windows and macOS.
# Nothing is linked or run, and the dependencies' C is not compiled: that takes each system's SDK.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"
cd "$ROOT"

linter=$(conda_env actionlint shellcheck)
PATH=$linter/bin:$PATH actionlint .github/workflows/*.yml

rust=$(conda_env rust=1.96.0 rust-std-{aarch64-apple-darwin,x86_64-pc-windows-msvc}=1.96.0)
# Stands in for the C compiler and the archiver, whose output a check never reads.
cat >"$CACHE/no-c" <<'SH'
#!/bin/sh
for word; do
  case $word in
    -out:*) : >"${word#-out:}" ;;
    *.a) : >"$word" ;;
  esac
done
SH
chmod +x "$CACHE/no-c"
PATH=$rust/bin:$PATH TARGET_CC=$CACHE/no-c TARGET_CXX=$CACHE/no-c TARGET_AR=$CACHE/no-c \
  cargo check --quiet --locked --workspace --target-dir "$CARGO_TARGET_DIR/platforms" \
  --target aarch64-apple-darwin --target x86_64-pc-windows-msvc
