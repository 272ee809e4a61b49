#!/usr/bin/env bash
# A real PostgreSQL that takes only TLS: the store's and the ledger's own tests, the TLS modes,
# and the fault run on two HTTP replicas. The full form is `--writes 10000`.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/lib.sh"

bin=$(conda_env postgresql=17)/bin
port=$(free_port)
db=$WORK/db
mkdir "$db"
cd "$db"

certify() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "$@" 2>/dev/null; }
certify -subj /CN=authority -keyout ca.key -out ca.pem
certify -subj /CN=stranger -keyout stranger.key -out stranger.pem
certify -subj /CN=localhost -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
  -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE
echo hunter2 >password

# PostgreSQL refuses to run as root.
as_owner=()
if [ "$(id -u)" = 0 ]; then
  chown -R nobody "$db"
  as_owner=(runuser -u nobody --)
fi
# The usual rounds of hashing make each login of a debug build slow.
"${as_owner[@]}" "$bin/initdb" -D data -U toolfold --pwfile password -A scram-sha-256 \
  -c scram_iterations=1 --no-sync >/dev/null
echo "hostssl all all 127.0.0.1/32 scram-sha-256" >data/pg_hba.conf
cat >>data/postgresql.conf <<END
listen_addresses = '127.0.0.1'
port = $port
unix_socket_directories = ''
ssl = on
ssl_cert_file = '$db/server.pem'
ssl_key_file = '$db/server.key'
END
control="${as_owner[*]} $bin/pg_ctl -D $db/data -l $db/log -s -w -t 120 -m immediate"
on_exit "$control stop"
$control start
printf '#!/bin/sh\ncd / && %s stop && sleep 1 && %s start\n' "$control" "$control" >"$WORK/outage"
chmod +x "$WORK/outage"

url() { echo "postgres://toolfold:hunter2@$1:$port/postgres?$2"; }
connects() { "$TOOLFOLD" ledger --state "$(url "$@")" >/dev/null; }
is_refused() {
  local said
  if said=$(connects "$1" "$2" 2>&1) || [[ $said != *"$3"* || $said == *hunter2* ]]; then
    echo "$1 with $2 should fail with '$3', but said: $said" >&2
    return 1
  fi
}
verified="sslmode=verify-full&sslrootcert=$db/ca.pem"
connects localhost "$verified"
connects 127.0.0.1 "sslmode=verify-ca&sslrootcert=$db/ca.pem"
connects 127.0.0.1 sslmode=require
is_refused 127.0.0.1 "$verified" "not valid for name"
is_refused localhost "sslmode=require&sslrootcert=$db/stranger.pem" UnknownIssuer
is_refused localhost sslmode=verify-full UnknownIssuer
is_refused localhost sslmode=disable "no encryption"

state=$(url localhost "$verified")
(cd "$ROOT" && TOOLFOLD_TEST_POSTGRES=$state cargo test --quiet --lib -- --test-threads 4 store:: ledger::)
python3 "$ROOT/interop/team/faults.py" --http --servers 2 --state "$state" --outage "$WORK/outage" "$@"
