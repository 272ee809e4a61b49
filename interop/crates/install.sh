#!/usr/bin/env bash
# Installs toolfold outside the checkout, from a git URL and from its packages. Each install must
# generate the same crate, which must build; a build script must be able to use the library.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"
cd "$WORK"
cp -r "$ROOT/specs/notes" .

git clone --quiet "$ROOT" repository
# Cargo takes a git checkout for unchanging, and would install what an earlier run compiled.
(cd repository && cargo clean --quiet -p toolfold -p toolfold-runtime)
cargo install --quiet --debug --locked --root from-git --git "file://$WORK/repository" toolfold

(cd repository && cargo package --quiet --workspace --locked --no-verify)
mkdir packages
for package in "$CARGO_TARGET_DIR"/package/toolfold*.crate; do tar xzf "$package" -m -C packages; done
mv packages/toolfold-runtime-* runtime
mv packages/toolfold-* generator
# The runtime is not in the registry yet, and a patch stands in for it.
patch="patch.crates-io.toolfold-runtime.path='$WORK/runtime'"
(cd generator && cargo metadata --config "$patch" --format-version 1 >/dev/null)
cargo install --quiet --debug --locked --root from-package --path generator --config "$patch"
rm -rf repository

for install in from-git from-package; do
  "$install/bin/toolfold" generate notes/toolfold.yaml --out "$install/server"
  "$(build_crate "$install/server")" --version
done
diff -r from-git/server from-package/server

mkdir -p scripted/src
cp from-git/server/src/hooks.rs scripted/src/
cp generator/Cargo.lock scripted/
cat >scripted/Cargo.toml <<TOML
[package]
name = "scripted"
edition = "2024"
[dependencies]
toolfold-runtime = { version = "*", default-features = false }
[build-dependencies]
toolfold = { path = "../generator", default-features = false }
TOML
cat >scripted/build.rs <<'RUST'
fn main() -> Result<(), Box<dyn std::error::Error>> {
    toolfold::Generator::new("../notes/toolfold.yaml").generate_module(std::env::var("OUT_DIR")?)?;
    Ok(())
}
RUST
cat >scripted/src/main.rs <<'RUST'
mod hooks;
include!(concat!(env!("OUT_DIR"), "/tools.rs"));
fn main() -> std::process::ExitCode {
    toolfold_runtime::run(&tools::SERVER, hooks::Hooks)
}
RUST
# It compiles every dependency twice, for the script and for the server, so it runs on request.
[ "${1:-}" != --build-script ] || crate_cargo scripted run --quiet --config "$patch" -- --version
