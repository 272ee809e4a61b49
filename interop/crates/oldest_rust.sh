#!/usr/bin/env bash
# Type-checks both packages and their tests with the oldest Rust that they promise to build on.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"
cd "$ROOT"

oldest=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
rust=$(conda_env "rust=$oldest")
export PATH=$rust/bin:$PATH CARGO_TARGET_DIR=$CARGO_TARGET_DIR/oldest
cargo --version
cargo check --quiet --locked --workspace --all-targets
