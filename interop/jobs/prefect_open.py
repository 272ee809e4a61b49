"""The scenes of prefect/open.jsonl about flows, deployments, runs, queues, variables and limits."""

from collections import Counter

from prefect_parts import Flow, everything, patch, pool, post, variable
from scenes import Solution, scene, send


@scene("nightly-etl")
def nightly_etl() -> Solution:
    flow = Flow("nightly-etl")
    for name, tags in [("eu", ["etl"]), ("us", ["etl", "critical"]), ("asia", [])]:
        flow.deploy(name, tags=tags)
    Flow("nightly-etl-audit").deploy("eu")

    def solve() -> None:
        for it in flow.all("deployments"):
            if "critical" not in it["tags"]:
                post(f"/deployments/{it['id']}/pause_deployment")

    return solve


@scene("sales-report")
def sales_report() -> Solution:
    flow = Flow("sales-report")
    given = {"region": "us", "currency": "USD", "top": 20}
    daily = flow.deploy("daily", parameters=given, tags=["sales"])
    flow.deploy("weekly", parameters=given)
    return lambda: patch(daily, parameters=given | {"region": "emea"})


@scene("backfill")
def backfill() -> Solution:
    manual = Flow("backfill").deploy("manual", parameters={"day": "2026-01-01", "batch": 500})

    def solve() -> None:
        for day in ("2026-03-01", "2026-03-02"):
            post(f"{manual}/create_flow_run", parameters={"day": day}, tags=["adhoc"])

    return solve


@scene("ingest-orders")
def ingest_orders() -> Solution:
    flow = Flow("ingest-orders")
    for n in range(57):
        shop = ["lisbon", "oslo", "turin", "oslo", "ghent"][n % 5]
        fails = n % 7 == 0 or (shop == "turin" and n % 3 != 0)
        flow.run(f"orders-{n}", "FAILED" if fails else "COMPLETED", parameters={"shop": shop})

    def solve() -> object:
        shops = Counter(it["parameters"]["shop"] for it in flow.runs("FAILED"))
        return shops.total(), shops.most_common(1)[0][0]

    return solve


@scene("checkout_flags")
def checkout_flags() -> Solution:
    flags = {"new_cart": False, "gift_wrap": True, "max_items": 40}
    variable("checkout_flags", flags)
    variable("checkout_flags_staging", flags)

    def solve() -> None:
        patch("/variables/name/checkout_flags", value=flags | {"new_cart": True})

    return solve


@scene("train-model")
def train_model() -> Solution:
    flow = Flow("train-model")
    send("DELETE", "/work_pools/gpu", lax=True)
    pool("cpu")
    weekly = flow.deploy("weekly", work_pool_name="cpu", parameters={"epochs": 12})

    def solve() -> None:
        pool("gpu", concurrency_limit=2)
        post("/work_pools/gpu/queues", name="training")
        patch(weekly, work_pool_name="gpu", work_queue_name="training")

    return solve


@scene("send-newsletter")
def send_newsletter() -> Solution:
    flow = Flow("send-newsletter")
    for n, state in enumerate(["COMPLETED", "SCHEDULED", "RUNNING", "SCHEDULED", "SCHEDULED"]):
        flow.run(f"letter-{n}", state)

    def solve() -> None:
        for run in flow.runs("SCHEDULED"):
            post(f"/flow_runs/{run['id']}/set_state", state={"type": "CANCELLED"})

    return solve


@scene("sync-crm")
def sync_crm() -> Solution:
    flow = Flow("sync-crm")
    for day, code in enumerate(["CRM-4012", "", "CRM-5530", ""], 1):
        run = flow.run(f"crm-{day}", "FAILED" if code else "COMPLETED")
        lines = [(20, "Connecting"), (40, f"Rejected with {code}") if code else (20, "Done")]
        place = {"name": "crm", "flow_run_id": run["id"], "timestamp": run["created"]}
        send("POST", "/logs/", [{"level": level, "message": it, **place} for level, it in lines])

    def solve() -> object:
        run = max(flow.runs("FAILED"), key=lambda it: it["created"])
        logs = everything("logs", logs={"flow_run_id": {"any_": [run["id"]]}})
        return run["name"], [it["message"] for it in logs]

    return solve


@scene("purge-cache")
def purge_cache() -> Solution:
    crons = [{"cron": it, "timezone": "Europe/Berlin"} for it in ("0 2 * * *", "0 12 * * 0")]
    main = Flow("purge-cache").deploy("main", schedules=[{"schedule": it} for it in crons])

    def solve() -> None:
        for it in send("GET", f"{main}/schedules"):
            if it["schedule"]["cron"] == "0 2 * * *":
                new = it["schedule"] | {"cron": "30 4 * * *"}
                patch(f"{main}/schedules/{it['id']}", schedule=new)

    return solve


@scene("quota_")
def quotas() -> Solution:
    for n in range(230):
        variable(f"quota_{n:03}", 1480 if n == 217 else n * 379 % 1000)

    def solve() -> object:
        found = everything("variables", variables={"name": {"like_": "quota_"}})
        return sum(it["value"] > 900 for it in found), max(found, key=lambda it: it["value"])[
            "name"
        ]

    return solve


@scene("payroll")
def payroll() -> Solution:
    flow = Flow("payroll")
    for name, tags in [("monthly", ["hr", "team-red"]), ("bonus", ["team-red"]), ("test", ["hr"])]:
        flow.deploy(name, tags=tags)

    def solve() -> None:
        for it in flow.all("deployments"):
            tags = [tag.replace("team-red", "team-blue") for tag in it["tags"]]
            patch(f"/deployments/{it['id']}", tags=tags)

    return solve


@scene("warehouse-db")
def warehouse() -> Solution:
    limits = "/v2/concurrency_limits/"
    for name in ("warehouse-db", "warehouse-db-replica", "warehouse-api"):
        send("DELETE", limits + name, lax=True)
    post(limits, name="warehouse-db", limit=7, slot_decay_per_second=0.5)
    post(limits, name="warehouse-db-replica", limit=4)

    def solve() -> None:
        patch(limits + "warehouse-db", limit=14)
        post(limits, name="warehouse-api", limit=3, active=False)

    return solve


@scene("thumbnailer")
def thumbnailer() -> Solution:
    flow = Flow("thumbnailer")
    states = ["CRASHED", "FAILED", "CRASHED", "COMPLETED", "CRASHED", "CRASHED"]
    for n, state in enumerate(states):
        flow.run(f"thumbs-{n}", state, tags=["keep"] if n == 2 else [])

    def solve() -> object:
        found = [it for it in flow.runs("CRASHED") if not it["tags"]]
        for run in found:
            send("DELETE", f"/flow_runs/{run['id']}")
        return len(found)

    return solve


@scene("edge")
def edge() -> Solution:
    flow = Flow("sensors")
    pool("edge")
    for queue, name in [("north", "humidity"), ("south", "vibration")]:
        post("/work_pools/edge/queues", name=queue, is_paused=queue == "south", concurrency_limit=5)
        flow.deploy(name, work_pool_name="edge", work_queue_name=queue)

    def solve() -> object:
        patch("/work_pools/edge/queues/south", is_paused=False)
        return [it["name"] for it in flow.all("deployments") if it["work_queue_name"] == "south"]

    return solve


@scene("meter-")
def meters() -> Solution:
    for n in range(215):
        Flow(f"meter-{n:03}", tags=["eu" if n % 31 else "us"] + ["retired"] * (n % 6 == 0))

    def solve() -> object:
        found = everything("flows", flows={"name": {"like_": "meter-"}})
        return sum(it["tags"] == ["eu"] for it in found)

    return solve
