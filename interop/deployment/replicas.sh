#!/usr/bin/env bash
# A real PostgreSQL, over verified TLS: the store's and the ledger's own tests, and the fault run on
# two HTTP replicas. The full form is `--writes 10000`.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

db=$WORK/db
mkdir "$db"
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost \
  -keyout "$db/server.key" -out "$db/server.crt" 2>/dev/null
start_postgres "ssl = on" "ssl_cert_file = '$db/server.crt'" "ssl_key_file = '$db/server.key'"
printf '#!/bin/sh\ncd / && %s stop && sleep 1 && %s start\n' "$DB_CONTROL" "$DB_CONTROL" >"$WORK/outage"
chmod +x "$WORK/outage"

state="postgres://toolfold:hunter2@localhost:$DB_PORT/postgres?sslmode=verify-full&sslrootcert=$db/server.crt"
(cd "$ROOT" && TOOLFOLD_TEST_POSTGRES=$state cargo test --quiet --lib -- --test-threads 4 store:: ledger::)
python3 "$ROOT/interop/deployment/faults.py" --http --servers 2 --state "$state" --outage "$WORK/outage" "$@"
