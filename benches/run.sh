#!/usr/bin/env bash
# Measures toolfold beside its peers, all in one run, and prints the table of docs/benchmarks.md.
# Arguments name the measures to take: generate start memory overhead writes rebuild cold replies.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../interop/lib.sh"

# This measure needs no peers, and comes out about the same in a debug build.
if [[ $# = 0 || " $* " = *" replies "* ]]; then
  [ -x "$TOOLFOLD" ] || (cd "$ROOT" && cargo build --quiet)
  TOOLFOLD=$TOOLFOLD python3 "$ROOT/benches/replies.py"
  [ "$*" != replies ] || exit 0
fi

with_cargo() { cargo install --quiet --root "$1" --target-dir "$CACHE/peer-target" "$2"; }
with_gitea_spec() (
  # shellcheck source=interop/gitea/start.sh
  source "$ROOT/interop/gitea/start.sh"
  mkdir -p "$1" && curl -fsS -o "$1/swagger.json" "$GITEA_URL/swagger.v1.json"
  kill $!
)

PYTHON_PEERS=$(pip_env fastmcp==4.2.10)
NODE_PEERS=$(npm_env openapi-mcp-generator@4.0.1 @ivotoby/openapi-mcp-server@1.16.1 swagger2openapi@7.0.8)
# This peer takes minutes to compile, and only two measures have it.
RUST_PEER=
if [[ $# = 0 || " $* " =~ " "(start|memory)" " ]]; then
  RUST_PEER=$(cached with_cargo rmcp-openapi-server@0.32.1)
fi
cp "$(github_spec)" "$WORK/github.json"
# The peers do not read Swagger 2.0, so all are given the same conversion.
"$NODE_PEERS/node_modules/.bin/swagger2openapi" --patch --warnOnly \
  -o "$WORK/gitea.json" "$(cached with_gitea_spec gitea)/swagger.json"

(cd "$ROOT" && cargo build --quiet --release)
TOOLFOLD=$CARGO_TARGET_DIR/release/toolfold
# A server is measured as it is shipped. Its link takes minutes, and only these measures run one.
if [[ $# = 0 || " $* " =~ " "(start|memory|overhead|writes)" " ]]; then
  for api in gitea github; do
    generate_crate "$WORK/$api.json" "$WORK/$api" --name "$api" >/dev/null 2>&1
    crate_cargo "$WORK/$api" build --quiet --profile dist
  done
fi

export ROOT WORK PYTHON_PEERS NODE_PEERS RUST_PEER
python3 "$ROOT/benches/peers/main.py" "$@"
