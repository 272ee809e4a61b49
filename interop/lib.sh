# shellcheck shell=bash
# What the interop scripts share: a scratch folder, installers and a place to build crates.
#
#   TOOLFOLD        the binary under test (default: the debug build)
#   TOOLFOLD_CACHE  where installed programs are kept between runs

set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$ROOT/target}
TOOLFOLD=$(realpath -m "${TOOLFOLD:-$CARGO_TARGET_DIR/debug/toolfold}")
export TOOLFOLD NO_PROXY=127.0.0.1,localhost no_proxy=127.0.0.1,localhost PYTHONDONTWRITEBYTECODE=1

# Servers that refuse to run as root must be able to reach both folders.
CACHE=${TOOLFOLD_CACHE:-${TMPDIR:-/tmp}/toolfold-cache}
WORK=$(mktemp -d)
mkdir -p "$CACHE"
chmod 755 "$WORK"
export TOOLFOLD_LOGINS=$WORK/logins

EXIT_STEPS=()
finish() {
  local step
  for step in "${EXIT_STEPS[@]}"; do eval "$step" >/dev/null 2>&1 || true; done
  rm -rf "$WORK"
}
trap finish EXIT

# on_exit COMMAND: runs when the script ends, latest first.
on_exit() { EXIT_STEPS=("$1" "${EXIT_STEPS[@]}"); }

free_port() {
  python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# await_url URL: waits up to two minutes for a loopback server to answer with a success.
await_url() {
  for _ in $(seq 480); do
    curl -fs -o /dev/null "$1" && return
    sleep 0.25
  done
  echo "$1 did not come up" >&2
  return 1
}

# cached INSTALLER PACKAGE...: installs once into a folder named after the packages, and prints it.
cached() {
  local folder
  folder=$CACHE/$1-$(echo "${*:2}" | cksum | cut -d' ' -f1)
  (
    flock 9
    [ -e "$folder.done" ] || { rm -rf "$folder" && "$1" "$folder" "${@:2}" && touch "$folder.done"; }
  ) 9>"$folder.lock" >&2 || return
  echo "$folder"
}
with_conda() { micromamba create -q -y -p "$1" --override-channels -c conda-forge "${@:2}"; }
with_pip() { python3 -m venv "$1" && "$1/bin/pip" install -q --disable-pip-version-check "${@:2}"; }
with_npm() { mkdir -p "$1" && npm install --silent --no-audit --no-fund --prefix "$1" "${@:2}"; }

# Each prints the folder that holds the packages: `python=$(pip_env mcp==2.4.1)/bin/python`.
conda_env() { cached with_conda "$@"; }
pip_env() { cached with_pip "$@"; }
npm_env() { cached with_npm "$@"; }

# apt_install PACKAGE...: installs those of Debian's packages that are missing.
apt_install() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# github_spec [VERSION]: prints the path of GitHub's description, from npm's @octokit/openapi.
github_spec() { echo "$(cached with_github_spec "${1:-24.0.0}")/api.github.com.json"; }
with_github_spec() {
  mkdir -p "$1" && (cd "$1" && npm pack --silent "@octokit/openapi@$2" &&
    tar xzf ./*.tgz --strip-components=2 package/generated/api.github.com.json && rm ./*.tgz)
}

# generate_crate SOURCE DIR: generates a crate on this checkout's runtime, so all share its build.
generate_crate() { "$TOOLFOLD" generate "$1" --out "$2" --runtime-path "$ROOT/runtime" "${@:3}"; }

# crate_cargo DIR COMMAND...: runs cargo in a generated crate, with the shared target folder.
crate_cargo() { (cd "$1" && CARGO_PROFILE_DEV_DEBUG=false cargo "${@:2}"); }

# build_crate DIR: builds a generated crate, fails on any warning, and prints its binary's path.
build_crate() {
  crate_cargo "$1" build --quiet --message-format json >"$WORK/build.json" || true
  python3 "$ROOT/interop/built.py" <"$WORK/build.json"
}

# start_notes_api: starts the example API, and points servers at it.
start_notes_api() {
  local port
  port=$(free_port)
  [ -n "${NOTES_API:-}" ] || (cd "$ROOT" && cargo build --quiet --example notes_api)
  "${NOTES_API:-$CARGO_TARGET_DIR/debug/examples/notes_api}" "$port" >/dev/null &
  on_exit "kill $!"
  export TOOLFOLD_BASE_URL=http://127.0.0.1:$port
  await_url "$TOOLFOLD_BASE_URL/notes"
}

# start_postgres [SETTING...]: starts a server on loopback for the user toolfold, whose password is
# hunter2, and enters its folder. Sets DB_BIN, DB_PORT and DB_CONTROL, which runs pg_ctl.
start_postgres() {
  local as_owner=()
  DB_BIN=$(conda_env postgresql=17)/bin
  DB_PORT=$(free_port)
  mkdir -p "$WORK/db"
  cd "$WORK/db"
  echo hunter2 >password
  # PostgreSQL refuses to run as root.
  if [ "$(id -u)" = 0 ]; then
    chown -R nobody .
    as_owner=(runuser -u nobody --)
  fi
  # The usual rounds of hashing make each login of a debug build slow.
  "${as_owner[@]}" "$DB_BIN/initdb" -D data -U toolfold --pwfile password -A scram-sha-256 \
    -c scram_iterations=1 --no-sync >/dev/null
  printf '%s\n' "listen_addresses = '127.0.0.1'" "port = $DB_PORT" "unix_socket_directories = ''" "$@" \
    >>data/postgresql.conf
  DB_CONTROL="${as_owner[*]} $DB_BIN/pg_ctl -D $PWD/data -l $PWD/log -s -w -t 120 -m immediate"
  on_exit "$DB_CONTROL stop"
  $DB_CONTROL start
}
