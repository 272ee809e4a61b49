#!/usr/bin/env bash
# `login` in Chromium against a Gitea whose refresh tokens work once, with a real keyring, and the
# device flow against oidc-provider.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

command -v chromium >/dev/null || apt_install chromium
apt_install dbus-daemon gnome-keyring
export GITEA_SETTINGS=$'[oauth2]\nINVALIDATE_REFRESH_TOKENS = true\nACCESS_TOKEN_EXPIRATION_TIME = 8'
# shellcheck source=interop/gitea/start.sh
source "$ROOT/interop/gitea/start.sh"
for person in ann bob; do
  "${gitea[@]}" admin user create --username $person --email $person@example.invalid \
    --password "$person-password" --must-change-password=false >/dev/null
done
cd "$WORK"
"$TOOLFOLD" init "$GITEA_URL/swagger.v1.json" --only '* /user' --only '* /user/repos' >/dev/null 2>&1

PATH=$(conda_env nodejs=24)/bin:$PATH
ln -s "$(npm_env oidc-provider@9.16.1 playwright-core@1.64.1 @modelcontextprotocol/client@2.6.0)/node_modules" .
cp "$ROOT"/interop/login/*.mjs .
CHROMIUM=$(command -v chromium)
export CHROMIUM XDG_DATA_HOME=$WORK/data XDG_RUNTIME_DIR=$WORK/run
mkdir -m 700 "$XDG_RUNTIME_DIR"
# A bus and a keyring of this run's own.
dbus-run-session -- bash -c 'echo -n secret | gnome-keyring-daemon --unlock --components=secrets >/dev/null &&
  node --test --test-concurrency=1 gitea.mjs device.mjs'
