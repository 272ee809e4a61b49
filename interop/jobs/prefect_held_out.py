"""The scenes of prefect/held-out.jsonl. Do not tune the product on them."""

from collections import Counter
from datetime import datetime, timedelta

from prefect_parts import Flow, everything, patch, pool, post
from scenes import Solution, scene, send


@scene("load-catalog")
def load_catalog() -> Solution:
    flow = Flow("load-catalog")
    runs = {it: flow.run(it, "FAILED")["id"] for it in ("spring-range", "spring-range-trial")}
    errors = ["Checksum mismatch", "Gateway timeout", "Unknown currency"]
    for name, count in [("spring-range", 250), ("spring-range-trial", 14)]:
        for n in range(count):
            error = errors[0 if n % 7 < 3 else 1 if n % 7 < 6 and n < 215 else 2]
            state = {"type": "FAILED", "message": error} if n % 12 else {"type": "COMPLETED"}
            task = {"name": f"page-{n}", "task_key": "load-page", "dynamic_key": str(n)}
            post("/task_runs/", flow_run_id=runs[name], state=state, **task)

    def solve() -> object:
        tasks = everything("task_runs", flow_runs={"id": {"any_": [runs["spring-range"]]}})
        failed = [it["state"]["message"] for it in tasks if it["state_type"] == "FAILED"]
        return Counter(failed).most_common(1)

    return solve


@scene("basement-rack")
def basement_rack() -> Solution:
    flows = [Flow("index-mail"), Flow("scan-post")]
    for name in ("basement-rack", "colo-rack"):
        pool(name)
    for where, name, limit in [
        ("basement-rack", "bulk", 3),
        ("basement-rack", "express", 8),
        ("basement-rack", "spare", 1),
        ("colo-rack", "express", 12),
    ]:
        post(f"/work_pools/{where}/queues", name=name, concurrency_limit=limit)
    for flow, name, queue in [
        (flows[0], "full", "bulk"),
        (flows[0], "hourly", "express"),
        (flows[1], "letters", "default"),
        (flows[1], "parcels", "bulk"),
    ]:
        place = {"work_pool_name": "basement-rack", "work_queue_name": queue}
        flow.deploy(name, parameters={"mode": name}, tags=["mailroom"], **place)

    def solve() -> None:
        there = {it["name"] for it in post("/work_pools/colo-rack/queues/filter")}
        for it in everything("deployments", work_pools={"name": {"any_": ["basement-rack"]}}):
            queue = it["work_queue_name"]
            if queue not in there:
                old = send("GET", f"/work_pools/basement-rack/queues/{queue}")
                limit = old["concurrency_limit"]
                post("/work_pools/colo-rack/queues", name=queue, concurrency_limit=limit)
                there.add(queue)
            patch(f"/deployments/{it['id']}", work_pool_name="colo-rack", work_queue_name=queue)
        patch("/work_pools/basement-rack", is_paused=True)

    return solve


@scene("store-digest")
def store_digest() -> Solution:
    flow = Flow("store-digest")
    pool("digest-runners")
    post("/work_pools/digest-runners/queues", name="mornings")
    for store, zone, cron, top in [
        ("dublin", "Europe/Dublin", "15 7 * * 1-6", 25),
        ("vienna", "Europe/Vienna", "0 9 * * 1-5", 10),
    ]:
        flow.deploy(
            store,
            entrypoint="digest.py:store_digest",
            parameters={"store": store, "top": top, "sections": ["sales", "stock"]},
            job_variables={"env": {"LOG_LEVEL": "WARNING"}},
            schedules=[{"schedule": {"cron": cron, "timezone": zone}}],
            tags=["retail"],
            work_pool_name="digest-runners",
            work_queue_name="mornings",
        )

    def solve() -> None:
        old = send("GET", "/deployments/name/store-digest/dublin")
        same = ("entrypoint", "job_variables", "tags", "work_pool_name", "work_queue_name")
        schedule = old["schedules"][0]["schedule"] | {"timezone": "America/Toronto"}
        flow.deploy(
            "toronto",
            parameters=old["parameters"] | {"store": "toronto"},
            schedules=[{"schedule": schedule}],
            **{key: old[key] for key in same},
        )

    return solve


@scene("transcode-video")
def transcode_video() -> Solution:
    flow = Flow("transcode-video")
    pool("encoders")
    for host in ("enc-1", "enc-12", "enc-2"):
        post("/work_pools/encoders/workers/heartbeat", name=host)
    for name, state, host in [
        ("advert", "RUNNING", "enc-1"),
        ("interview", "COMPLETED", "enc-1"),
        ("keynote", "RUNNING", "enc-12"),
        ("lecture", "RUNNING", "enc-2"),
        ("trailer", "RUNNING", "enc-1"),
        ("webinar", "FAILED", "enc-1"),
    ]:
        run = flow.run(name, state)
        patch(f"/flow_runs/{run['id']}", infrastructure_pid=f"{host}:{4100 + len(name)}")

    def solve() -> object:
        lost = [it for it in flow.runs("RUNNING") if it["infrastructure_pid"].startswith("enc-1:")]
        for it in lost:
            state = {"type": "CRASHED", "message": "Host lost power"}
            post(f"/flow_runs/{it['id']}/set_state", state=state)
        send("DELETE", "/work_pools/encoders/workers/enc-1")
        return [it["name"] for it in lost]

    return solve


@scene("settle-trades")
def settle_trades() -> Solution:
    flow = Flow("settle-trades")
    main = flow.deploy("main").split("/")[-1]

    def scheduled(time: str) -> object:
        return {"type": "SCHEDULED", "state_details": {"scheduled_time": time}}

    for market, time in [
        ("frankfurt", "2031-05-10T21:30:00Z"),
        ("london", "2031-05-10T22:15:00Z"),
        ("new-york", "2031-05-10T23:45:00Z"),
        ("sydney", "2031-05-11T00:30:00Z"),
        ("tokyo", "2031-05-11T01:20:00Z"),
        ("zurich", "2031-05-11T22:15:00Z"),
    ]:
        run = {"name": market, "parameters": {"market": market}, "state": scheduled(time)}
        post(f"/deployments/{main}/create_flow_run", **run)

    def solve() -> None:
        for it in flow.runs("SCHEDULED"):
            if "2031-05-10T22" <= it["next_scheduled_start_time"] < "2031-05-11T01":
                later = datetime.fromisoformat(it["next_scheduled_start_time"]) + timedelta(hours=3)
                post(f"/flow_runs/{it['id']}/set_state", state=scheduled(later.isoformat()))

    return solve
