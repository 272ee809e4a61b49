#!/usr/bin/env bash
# Usage: check.sh gitea|prefect
# Every job fails on the untouched seed, and passes after its reference solution.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=interop/jobs/service.sh
source "$ROOT/interop/jobs/service.sh"
start_service "$1"
python3 "$ROOT/interop/jobs/check.py" "$1"
