"""The scenes of prefect/open.jsonl about automations, blocks, pool defaults and runs' results."""

from prefect_parts import Flow, everything, patch, pool, post
from scenes import Solution, scene, send


@scene("halt-flaky-feed")
def flaky_feed() -> Solution:
    both = ["halt-flaky-feed", "halt-flaky-feed-staging"]
    for old in everything("automations", automations={"name": {"any_": both}}):
        send("DELETE", f"/automations/{old['id']}")
    paths = []
    for name, tag in zip(both, ["feed", "feed-staging"], strict=True):
        trigger = {
            "type": "event",
            "posture": "Reactive",
            "match": {"prefect.resource.id": "prefect.flow-run.*"},
            "match_related": {"prefect.resource.id": f"prefect.tag.{tag}"},
            "expect": ["prefect.flow-run.Failed"],
            "threshold": 1,
        }
        actions = [{"type": "pause-deployment", "source": "inferred"}]
        new = post(
            "/automations/", name=name, description="Ask Ines", trigger=trigger, actions=actions
        )
        paths.append(f"/automations/{new['id']}")

    def solve() -> None:
        old = send("GET", paths[0])
        new = {key: old[key] for key in ("name", "description", "enabled", "trigger", "actions")}
        new["trigger"]["expect"].append("prefect.flow-run.Crashed")
        new["trigger"] |= {"threshold": 3, "within": 600}
        send("PUT", paths[0], new)
        patch(paths[1], enabled=False)

    return solve


@scene("archive-prod")
def archive() -> Solution:
    if old := send("GET", "/block_types/slug/cold-store", lax=True):
        send("DELETE", f"/block_types/{old['id']}")
    kind = post("/block_types/", name="Cold Store", slug="cold-store")["id"]
    types = {"bucket": "string", "region": "string", "keep_days": "integer", "compress": "boolean"}
    properties = {name: {"type": it} for name, it in types.items()}
    fields = {"title": "ColdStore", "type": "object", "properties": properties}
    schema = post("/block_schemas/", block_type_id=kind, fields=fields)["id"]
    ids = {"block_type_id": kind, "block_schema_id": schema}
    data = {"bucket": "acme-archive", "region": "eu-north-1", "keep_days": 30, "compress": True}
    prod = post("/block_documents/", name="archive-prod", data=data, **ids)["id"]
    post("/block_documents/", name="archive-prod-us", data=data | {"region": "us-east-2"}, **ids)

    def solve() -> None:
        patch(f"/block_documents/{prod}", data={"keep_days": 90})
        copy = data | {"bucket": "acme-scratch", "keep_days": 7}
        post("/block_documents/", name="archive-test", data=copy, **ids)

    return solve


@scene("delivery-check")
def deliveries() -> Solution:
    keys = ["delivery-check", "delivery-check-trial"]
    for old in everything("artifacts", artifacts={"key": {"any_": keys}}):
        send("DELETE", f"/artifacts/{old['id']}")
    for n in range(265):
        rejected = 2 + n % 11 if n % 5 == 3 else 0
        data = {"supplier": ["nordic", "iberia", "baltic"][n % 3], "rejected": rejected}
        post("/artifacts/", key=keys[0], type="result", data=data)
    post("/artifacts/", key=keys[1], type="result", data={"supplier": "nordic", "rejected": 500})

    def solve() -> object:
        found = everything("artifacts", artifacts={"key": {"any_": keys[:1]}})
        return sum(it["data"]["rejected"] for it in found if it["data"]["supplier"] == "nordic")

    return solve


@scene("close-books")
def close_books() -> Solution:
    flow = Flow("close-books")
    main = flow.deploy("main", parameters={"country": "Spain", "strict": True})
    for n, (country, strict, state) in enumerate(
        [
            ("Norway", True, "FAILED"),
            ("Chile", False, "FAILED"),
            ("Spain", True, "COMPLETED"),
            ("Kenya", True, "FAILED"),
            ("Norway", True, "COMPLETED"),
            ("Kenya", True, "FAILED"),
        ]
    ):
        given = {"country": country, "strict": strict}
        flow.run(f"books-{n}", state, parameters=given, deployment_id=main.split("/")[-1])

    def solve() -> object:
        done = {it["parameters"]["country"] for it in flow.runs("COMPLETED")}
        failed = {it["parameters"]["country"]: it["parameters"] for it in flow.runs("FAILED")}
        for country in failed.keys() - done:
            post(f"{main}/create_flow_run", parameters=failed[country])
        return failed.keys() - done

    return solve


@scene("render-farm")
def render_farm() -> Solution:
    flow = Flow("render-scenes")
    variables = {
        "image": {"type": "string", "default": "studio:1.7"},
        "cpus": {"type": "integer", "default": 2},
    }
    template = {
        "job_configuration": {"image": "{{ image }}", "cpus": "{{ cpus }}"},
        "variables": {"type": "object", "properties": variables},
    }
    for name in ("render-farm", "render-farm-test"):
        pool(name, base_job_template=template, concurrency_limit=6)
    for name, where, overrides in [
        ("film", "render-farm", {"image": "studio:1.8", "cpus": 16}),
        ("legacy", "render-farm", {"image": "studio:1.2"}),
        ("preview", "render-farm-test", {"image": "studio:1.8"}),
        ("stills", "render-farm", {"image": "studio:1.8"}),
    ]:
        flow.deploy(name, work_pool_name=where, job_variables=overrides)

    def solve() -> None:
        new = send("GET", "/work_pools/render-farm")["base_job_template"]
        new["variables"]["properties"]["image"]["default"] = "studio:1.9"
        patch("/work_pools/render-farm", base_job_template=new)
        for it in everything("deployments", work_pools={"name": {"any_": ["render-farm"]}}):
            if it["job_variables"].pop("image") == "studio:1.8":
                patch(f"/deployments/{it['id']}", job_variables=it["job_variables"])

    return solve
