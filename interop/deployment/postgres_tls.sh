#!/usr/bin/env bash
# Connects to a real PostgreSQL with every sslmode, many kinds of certificate and the PG* variables.
# Each time toolfold must fare as psql does: refused, connected in the clear, or connected with TLS.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

start_postgres "log_connections = on"
unset "${!PG@}"
export HOME=$WORK/home PGUSER=toolfold PGPASSWORD=hunter2 PGDATABASE=postgres PGPORT=$DB_PORT
mkdir -p "$HOME/.postgresql"

# certify NAME COMMON_NAME ISSUER [EXTENSION...]: with no extension, OpenSSL before 3.2 makes version 1.
certify() {
  local signer=(-CA "$3.crt" -CAkey "$3.key") extensions=()
  [ "$1" != "$3" ] || signer=(-signkey "$1.key")
  [ $# = 3 ] || { printf '%s\n' "${@:4}" >extensions && extensions=(-extfile extensions); }
  openssl req -new -nodes -newkey "${KEY:-ec:curve.pem}" -subj "/CN=$2" -keyout "$1.key" -out request 2>/dev/null
  openssl x509 -req -in request -days "${DAYS:-2}" "${signer[@]}" "${extensions[@]}" -out "$1.crt" 2>/dev/null
  [ "$3" = root ] || [ "$1" = "$3" ] || cat "$3.crt" >>"$1.crt"
}
openssl ecparam -name prime256v1 -out curve.pem
authority=basicConstraints=critical,CA:TRUE
certify root root root $authority
certify impostor root impostor $authority
certify middle middle root $authority,pathlen:0
certify too_deep too_deep middle $authority
certify constrained constrained root $authority "nameConstraints=permitted;DNS:example.com"
certify client toolfold root

certify modern db root subjectAltName=DNS:localhost,IP:127.0.0.1
certify other_name localhost root subjectAltName=DNS:db.example.com
certify wildcard db root "subjectAltName=DNS:*.example.com"
certify common_name localhost root basicConstraints=CA:FALSE
certify common_wildcard "*.example.com" root
certify common_address 127.0.0.1 root subjectAltName=DNS:db.example.com
KEY=rsa:2048 certify version_1 localhost root
KEY=rsa:2048 certify self_signed localhost self_signed $authority
certify marked_as_authority localhost root $authority
certify chained localhost middle
DAYS=-1 certify expired localhost root
certify for_clients localhost root extendedKeyUsage=clientAuth
certify forged localhost impostor
certify by_a_leaf localhost common_name
certify by_version_1 localhost version_1
certify past_the_depth localhost too_deep
certify past_the_names db.example.org constrained

# serve CERTIFICATE|off [HBA_TYPE [METHOD]]
serve() {
  local loads
  serving=$*
  echo "${2:-host} all all 127.0.0.1/32 ${3:-scram-sha-256}" >data/pg_hba.conf
  if [ "$1" = off ]; then
    echo "ssl = off"
  else
    cat "$1.crt" >data/server.crt
    (umask 077 && cat "$1.key" >data/server.key && chown --reference data data/server.key)
    printf '%s\n' "ssl = on" "ssl_ca_file = '$PWD/root.crt'"
  fi >data/postgresql.auto.conf
  loads=$(grep -c SIGHUP log || true)
  $DB_CONTROL reload
  until [ "$(grep -c SIGHUP log)" -gt "$loads" ]; do sleep 0.02; done
}

verdict() {
  if ! env "$@" >said 2>&1; then
    echo refused
  else
    grep "connection authorized" log | tail -1 | grep -o "protocol=TLSv1\.." || echo clear
  fi
}

cases=0 faults=0 verdicts=
# compare URL [VARIABLE=VALUE...]: OURS names our verdict where it is meant to differ.
compare() {
  local theirs ours
  theirs=$(verdict "${@:2}" "$DB_BIN/psql" -Xwc "" "postgres://$1")
  ours=$(verdict "${@:2}" "$TOOLFOLD" ledger --state "postgres://$1")
  cases=$((cases + 1)) verdicts+="$theirs "
  if [ "$ours" != "${OURS:-$theirs}" ] || grep -q hunter2 said; then
    echo "$serving, $*: psql $theirs, toolfold $ours: $(cat said)" >&2
    faults=$((faults + 1))
  fi
}

for server in off "modern hostssl" "modern hostnossl" modern; do
  read -ra words <<<"$server"
  serve "${words[@]}"
  for mode in disable prefer require verify-ca verify-full nonsense; do
    compare localhost PGSSLMODE=$mode
    compare "localhost?sslmode=$mode" PGSSLMODE=disable PGSSLROOTCERT=root.crt
  done
  [ "$server" = modern ] || compare "localhost?sslmode=allow"
done

# Where libpq would go on with less protection than it could have, or was given the means for.
OURS=protocol=TLSv1.3 compare "localhost?sslmode=allow"
OURS=refused compare localhost PGSSLROOTCERT=impostor.crt
OURS=refused compare "localhost?sslmode=require&sslrootcert=missing.crt"

compare localhost PGSSLROOTCERT=system
compare localhost PGSSLROOTCERT=system SSL_CERT_FILE=root.crt
compare localhost PGCHANNELBINDING=require
compare localhost PGCHANNELBINDING=require PGSSLMODE=disable
compare localhost PGSSLNEGOTIATION=direct PGSSLMODE=require
compare "" PGHOSTADDR=127.0.0.1 PGSSLMODE=require
compare localhost PGPASSWORD=wrong
(umask 077 && echo "localhost:*:postgres:toolfold:hunter2" >"$HOME/.pgpass")
compare localhost PGPASSWORD=
printf '[ledger]\nhost=localhost\nsslmode=disable\n' >"$HOME/.pg_service.conf"
compare "" PGSERVICE=ledger PGSSLMODE=require
for root in root impostor; do
  cp $root.crt "$HOME/.postgresql/root.crt"
  compare localhost PGSSLMODE=require
  compare localhost PGSSLMODE=verify-full
done
rm "$HOME/.postgresql/root.crt"

serve modern hostssl cert
compare localhost PGSSLMODE=require
compare localhost PGSSLCERT=client.crt PGSSLKEY=client.key

for certificate in modern other_name wildcard common_name common_wildcard common_address version_1 \
  self_signed marked_as_authority chained expired for_clients forged by_a_leaf by_version_1 \
  past_the_depth past_the_names; do
  serve $certificate
  root=root.crt
  [ $certificate != self_signed ] || root=self_signed.crt
  compare localhost
  compare localhost PGSSLMODE=require PGSSLMAXPROTOCOLVERSION=TLSv1.2
  compare "localhost?sslmode=verify-ca&sslrootcert=$root"
  # The names are only compared: every connection goes to hostaddr.
  for host in localhost 127.0.0.1 db.example.com a.db.example.com db.example.org; do
    compare "$host?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert=$root"
  done
done

echo "$cases cases, $faults faults. The verdicts of psql:"
xargs -n1 <<<"$verdicts" | sort | uniq -c
[ $faults = 0 ] && [[ $verdicts == *clear* && $verdicts == *TLS* ]]
