#!/usr/bin/env bash
# The review's page in headless Chromium: its filter, its escaping, and that it loads nothing.
# With SCREENSHOTS set to a folder, pictures of each page are saved there, light and dark.
# shellcheck source=interop/lib.sh
source "$(dirname "$0")/../lib.sh"

command -v chromium >/dev/null || apt_install chromium
packages=$(npm_env playwright-core@1.64.1)

page() { "$TOOLFOLD" "${@:2}" --format html >"$WORK/$1.html" 2>"$WORK/log" || [ $? = 1 ] || { cat "$WORK/log"; false; }; }
cd "$ROOT"
page shop review specs/shop/toolfold.yaml
page github review "$(github_spec)"
page hostile review interop/review/hostile.yaml

cp -r specs/shop "$WORK/"
sed -i 's/Find orders, read/Look up orders, read/; /search: GET \/orders\/search/d' "$WORK/shop/toolfold.yaml"
page changes diff specs/shop/toolfold.yaml "$WORK/shop/toolfold.yaml"

# Node looks for packages beside the script.
cp interop/review/page.mjs "$WORK/"
ln -s "$packages/node_modules" "$WORK/"
CHROMIUM=$(command -v chromium) node "$WORK/page.mjs"
