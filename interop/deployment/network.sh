#!/usr/bin/env bash
# A server reaches an API behind a private certificate authority, directly and through a proxy.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

apt_install openssl
cd "$WORK"
new_key=(-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2)
openssl req -x509 "${new_key[@]}" -subj /CN=authority -keyout ca.key -out ca.pem 2>/dev/null
openssl req -x509 "${new_key[@]}" -subj /CN=api -keyout api.key -out api.pem -CA ca.pem -CAkey ca.key \
  -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE 2>/dev/null

python3 "$ROOT/interop/deployment/network.py"
