#!/usr/bin/env bash
# With no Rust on the PATH, the wheel, the npm packages, the archive and a bundle, each installed
# from its file, serve a real Gitea to the official client. The bundle passes its official validator.
# The argument is a folder of packages; without one, those of the debug build are made.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

tools=$(pip_env maturin==1.17.3 uv==0.14.0)/bin
modules=$(npm_env @modelcontextprotocol/client@2.6.0 @anthropic-ai/mcpb@2.1.2)
PACKAGES=$(realpath "${1:-$WORK/packages}")
[ $# -gt 0 ] || PATH=$tools:$PATH "$ROOT/packaging/build.py" --dev --out "$PACKAGES"
# shellcheck source=interop/gitea/start.sh
source "$ROOT/interop/gitea/start.sh"

mkdir "$WORK/bin" "$WORK/user"
for program in node npm npx sh tar gzip realpath dirname; do ln -s "$(command -v "$program")" "$WORK/bin/"; done
ln -s "$tools/uv" "$tools/uvx" "$WORK/bin/"
# Node looks for packages beside the script.
cp "$ROOT/interop/packages/installs.mjs" "$ROOT/docs/tutorial.md" "$WORK/"
ln -s "$modules/node_modules" "$WORK/"
cd "$WORK/user"
env -i PATH="$WORK/bin" HOME="$PWD" PACKAGES="$PACKAGES" GITEA_URL="$GITEA_URL" GITEA_TOKEN="$GITEA_TOKEN" \
  UV_PYTHON="$tools/python" UV_OFFLINE=1 npm_config_offline=true npm_config_yes=true \
  node "$WORK/installs.mjs"
