#!/usr/bin/env bash
# `eval --live` against a real Gitea: a scripted model finishes one job, and fails one done wrong.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=interop/jobs/service.sh
source "$ROOT/interop/jobs/service.sh"
start_service gitea
python3 "$ROOT/interop/jobs/scripted.py"
