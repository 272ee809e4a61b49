#!/usr/bin/env bash
# From the spec that a real Gitea serves to a compiled crate, driven by the official Python client.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=interop/gitea/start.sh
source "$ROOT/interop/gitea/start.sh"
python=$(pip_env mcp==2.4.1)/bin/python

generate_crate "$GITEA_URL/swagger.v1.json" "$WORK/server"
SERVER=$(build_crate "$WORK/server")
"$TOOLFOLD" inspect "$WORK/server/toolfold.yaml" --format json >"$WORK/surface.json"

mkdir "$WORK/example"
cp "$ROOT/specs/gitea/toolfold.yaml" "$WORK/example/"
curl -fsS -o "$WORK/example/swagger.json" "$GITEA_URL/swagger.v1.json"

export SERVER SURFACE=$WORK/surface.json EXAMPLE_MAP=$WORK/example/toolfold.yaml
export TOOLFOLD_BASE_URL=$GITEA_URL/api/v1 TOOLFOLD_STATE=$WORK/state.db
"$python" -m unittest discover -v -s "$ROOT/interop/gitea"
