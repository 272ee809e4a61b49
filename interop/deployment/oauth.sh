#!/usr/bin/env bash
# A real authorization server and the official TypeScript client, against the resource server.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

PATH=$(conda_env nodejs=24)/bin:$PATH
packages=$(npm_env oidc-provider@9.16.1 @modelcontextprotocol/client@2.6.0)

ln -s "$packages/node_modules" "$WORK/node_modules"
cp "$ROOT/interop/deployment/oauth.mjs" "$WORK"
cd "$WORK"
MAP=$ROOT/interop/deployment/toolfold.yaml PORT=$(free_port) node oauth.mjs
