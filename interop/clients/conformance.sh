#!/usr/bin/env bash
# The official conformance suite, for a protocol of each era. The scenarios named here are those
# that apply to a server of tools; the others need prompts, resources or the suite's own tools.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

PATH=$(conda_env nodejs=24)/bin:$PATH
suite=$(npm_env @modelcontextprotocol/conformance@0.2.0-alpha.12)/node_modules/.bin/conformance

port=$(free_port)
"$TOOLFOLD" serve "$ROOT/interop/deployment/toolfold.yaml" --http "$port" --state "$WORK/state.db" \
  --base-url "http://127.0.0.1:$port/no-api" 2>"$WORK/log" &
on_exit "kill $!"
await_url "http://127.0.0.1:$port/readyz"

# conforms VERSION SCENARIO...
conforms() {
  local scenario
  for scenario in "${@:2}"; do
    "$suite" server --url "http://127.0.0.1:$port/mcp" --spec-version "$1" --scenario "$scenario" \
      --expected-failures "$ROOT/interop/clients/expected-failures.yaml" >"$WORK/out" 2>&1 ||
      { cat "$WORK/out" && return 1; }
    echo "$1 $scenario: $(grep Passed: "$WORK/out")"
  done
}

conforms 2025-11-25 server-initialize server-session-lifecycle ping tools-list \
  server-sse-multiple-streams dns-rebinding-protection
conforms 2026-07-28 server-stateless tools-list caching http-header-validation \
  server-sse-multiple-streams dns-rebinding-protection
