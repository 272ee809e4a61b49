#!/usr/bin/env bash
# The official TypeScript clients against the notes server and the example API behind it.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

packages=$(npm_env @modelcontextprotocol/client@2.6.0 @modelcontextprotocol/sdk@1.32.3)
SERVER=$(build_crate "$ROOT/generated/notes")
start_notes_api

# Node looks for packages beside the script.
cp "$ROOT/interop/clients/typescript.mjs" "$WORK/"
ln -s "$packages/node_modules" "$WORK/"
export SERVER TOOLFOLD_STATE=$WORK/state.db
node "$WORK/typescript.mjs"
