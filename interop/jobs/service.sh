# shellcheck shell=bash
# Sourced after lib.sh. `start_service gitea|prefect` starts one on loopback, unseeded, and sets
# JOBS_URL to its API and JOBS_SPEC to a copy of the spec that it serves.

start_service() {
  export JOBS_SPEC=$WORK/spec.json
  "start_$1"
}

start_gitea() {
  # shellcheck source=interop/gitea/start.sh
  source "$ROOT/interop/gitea/start.sh"
  # The seed makes accounts and acts as them. A model gets GITEA_TOKEN, which is no administrator's.
  "${gitea[@]}" admin user create --admin --username seeder --email seeder@example.invalid \
    --random-password --must-change-password=false >/dev/null
  SEED_TOKEN=$("${gitea[@]}" admin user generate-access-token --username seeder --scopes all --raw | tail -n1)
  cd "$WORK" || exit
  export SEED_TOKEN JOBS_URL=$GITEA_URL/api/v1
  curl -fsS -o "$JOBS_SPEC" "$GITEA_URL/swagger.v1.json"
}

# With no background services, nothing changes state but the model.
start_prefect() {
  local programs port
  programs=$(pip_env prefect==3.9.9)/bin
  port=$(free_port)
  cd "$WORK" || exit
  PREFECT_HOME=$WORK/prefect PREFECT_SERVER_ANALYTICS_ENABLED=false DO_NOT_TRACK=1 \
    "$programs/prefect" server start --host 127.0.0.1 --port "$port" --no-services --no-ui \
    >"$WORK/prefect.log" 2>&1 &
  on_exit "kill $!; wait $!"
  export JOBS_URL=http://127.0.0.1:$port/api
  await_url "$JOBS_URL/health"
  curl -fsS -o "$JOBS_SPEC" "$JOBS_URL/openapi.json"
}
