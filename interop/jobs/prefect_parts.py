"""The parts from which the Prefect scenes are built. Each replaces any of its name."""

from typing import Any

from scenes import send


def post(path: str, /, **body: object) -> Any:
    return send("POST", path, body)


def patch(path: str, /, **body: object) -> Any:
    return send("PATCH", path, body)


def everything(kind: str, **filters: object) -> list[Any]:
    items: list[Any] = []
    while page := post(f"/{kind}/filter", offset=len(items), **filters):
        items += page
    return items


def remove(kind: str, name: str) -> None:
    if found := send("GET", f"/{kind}/name/{name}", lax=True):
        send("DELETE", f"/{kind}/{found['id']}")


def variable(name: str, value: object) -> None:
    remove("variables", name)
    post("/variables/", name=name, value=value)


def pool(name: str, **more: object) -> None:
    send("DELETE", f"/work_pools/{name}", lax=True)
    post("/work_pools/", name=name, type="process", **more)


class Flow:
    def __init__(self, name: str, **more: object) -> None:
        remove("flows", name)
        self.id = post("/flows/", name=name, **more)["id"]

    def deploy(self, name: str, **more: object) -> str:
        """Returns the deployment's path."""
        return f"/deployments/{post('/deployments/', name=name, flow_id=self.id, **more)['id']}"

    def run(self, name: str, state: str, **more: object) -> Any:
        return post("/flow_runs/", name=name, flow_id=self.id, state={"type": state}, **more)

    def all(self, kind: str) -> list[Any]:
        return everything(kind, flows={"id": {"any_": [self.id]}})

    def runs(self, state: str) -> list[Any]:
        return [it for it in self.all("flow_runs") if it["state_type"] == state]
