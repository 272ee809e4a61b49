# shellcheck shell=bash
# Sourced after lib.sh: starts a Gitea on loopback, and sets GITEA_URL and GITEA_TOKEN.
# GITEA_SETTINGS adds sections to its app.ini.

programs=$(conda_env gitea)
port=$(free_port)
home=$WORK/gitea
mkdir -p "$home"

# Gitea refuses to run as root, and writes the secrets that it makes back into its settings.
account=$(id -un)
as_account=()
if [ "$(id -u)" = 0 ]; then
  account=nobody
  as_account=(setpriv --reuid "$account" --regid "$(id -g "$account")" --clear-groups)
fi
cat >"$home/app.ini" <<INI
RUN_USER = $account
[database]
DB_TYPE = sqlite3
PATH = $home/gitea.db
SQLITE_JOURNAL_MODE = WAL
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = $port
ROOT_URL = http://127.0.0.1:$port/
DISABLE_SSH = true
OFFLINE_MODE = true
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
${GITEA_SETTINGS:-}
INI
chown -R "$account" "$home"
gitea=("${as_account[@]}" env -i HOME="$home" USER="$account" PATH="$programs/bin:/usr/bin:/bin"
  gitea --work-path "$home" --config "$home/app.ini")

cd "$home" || exit
"${gitea[@]}" migrate >/dev/null
"${gitea[@]}" admin user create --username tester --email tester@example.invalid \
  --random-password --must-change-password=false >/dev/null
GITEA_TOKEN=$("${gitea[@]}" admin user generate-access-token --username tester --scopes all --raw | tail -n1)
"${gitea[@]}" web >"$WORK/gitea.log" 2>&1 &
on_exit "kill $!; wait $!"
export GITEA_TOKEN GITEA_URL=http://127.0.0.1:$port
await_url "$GITEA_URL/api/healthz"
