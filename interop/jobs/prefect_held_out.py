"""The scenes of prefect/held-out.jsonl. Do not tune the product on them."""

from prefect_parts import Flow, everything, patch, pool, post
from scenes import Solution, scene, send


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
