"""The parts from which the Gitea scenes are built."""

import base64
import functools
import secrets
import time
from collections.abc import Iterable
from typing import Any

from scenes import send

STAFF = ["alice", "bob", "carol", "dave"]
OUTSIDERS = ["erin", "frank"]
README = {"README.md": "# Read me\n"}


def encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def pages(path: str) -> list[Any]:
    items: list[Any] = []
    separator = "&" if "?" in path else "?"
    while len(items) % 50 == 0:
        page = send("GET", f"{path}{separator}limit=50&page={len(items) // 50 + 1}")
        if not page:
            break
        items += page
    return items


def names(items: Iterable[Any] | None, key: str = "name") -> list[str]:
    return [it[key] for it in items or []]


@functools.cache
def organisation(name: str) -> None:
    """An organisation in all of whose repositories the staff may write."""
    if send("GET", f"/orgs/{name}", lax=True):
        return
    for user in STAFF + OUTSIDERS:
        if not send("GET", f"/users/{user}", lax=True):
            account = {"username": user, "email": f"{user}@example.invalid"}
            login = {"password": secrets.token_hex(12), "must_change_password": False}
            send("POST", "/admin/users", account | login, "seeder")
    send("POST", "/orgs", {"username": name})
    units = [f"repo.{it}" for it in ("code", "issues", "pulls", "releases", "wiki")]
    rights = {"units_map": dict.fromkeys(units, "write"), "includes_all_repositories": True}
    team = send("POST", f"/orgs/{name}/teams", {"name": "staff", "permission": "write", **rights})
    for user in STAFF:
        send("PUT", f"/teams/{team['id']}/members/{user}")


class Repo:
    """A new repository, in place of any of that name."""

    def __init__(self, name: str, labels: str = "", files: dict[str, str] | None = None) -> None:
        owner, short = name.split("/")
        organisation(owner)
        self.path = f"/repos/{name}"
        send("DELETE", self.path, lax=True)
        send("POST", f"/orgs/{owner}/repos", {"name": short, "default_branch": "main"})
        self.labels: dict[str, int] = {}
        self.milestones: dict[str, int] = {}
        for label in labels.split():
            self.label(label)
        if files:
            new = [
                {"operation": "create", "path": path, "content": encoded(text)}
                for path, text in files.items()
            ]
            self.post("/contents", files=new, message="Start")

    def get(self, path: str) -> Any:
        return send("GET", self.path + path)

    def post(self, path: str, /, user: str = "", **body: object) -> Any:
        return send("POST", self.path + path, body, user)

    def put(self, path: str, /, user: str = "", **body: object) -> Any:
        return send("PUT", self.path + path, body, user)

    def patch(self, path: str, /, **body: object) -> Any:
        return send("PATCH", self.path + path, body)

    def delete(self, path: str, /, **body: object) -> Any:
        return send("DELETE", self.path + path, body or None)

    def label(self, name: str) -> None:
        self.labels[name] = self.post("/labels", name=name, color="#3366aa")["id"]

    def milestone(self, title: str, **more: object) -> None:
        self.milestones[title] = self.post("/milestones", "", title=title, **more)["id"]

    def issue(self, title: str, labels: str = "", to: str = "", due: str = "", **more: Any) -> None:
        """`to` has the assignees, and `due` the milestone."""
        ids = [self.labels[it] for it in labels.split()]
        more |= {"assignees": to.split(), "milestone": self.milestones.get(due, 0)}
        self.post("/issues", title=title, labels=ids, **more)

    def issues(self, query: str = "state=open") -> list[Any]:
        return pages(f"{self.path}/issues?type=issues&{query}")

    def edit(self, issue: Any, **changes: object) -> None:
        self.patch(f"/issues/{issue['number']}", **changes)

    def read(self, path: str) -> str:
        return base64.b64decode(self.get(f"/contents/{path}")["content"]).decode()

    def replace(self, path: str, old: str, new: str, **more: Any) -> None:
        content = encoded(self.read(path).replace(old, new))
        self.put(
            f"/contents/{path}", sha=self.get(f"/contents/{path}")["sha"], content=content, **more
        )

    def pull(self, title: str, branch: str, path: str, user: str = "alice") -> None:
        """A pull request that adds one file."""
        self.post(f"/contents/{path}", user, content=encoded(f"{title}\n"), new_branch=branch)
        self.post("/pulls", user, title=title, head=branch, base="main")

    def merge(self, number: int, style: str = "merge", **more: object) -> None:
        # Gitea refuses until it has checked the request for conflicts.
        for _ in range(120):
            try:
                self.post(f"/pulls/{number}/merge", "", Do=style, **more)
                return
            except RuntimeError as error:
                if ": 405" not in str(error):
                    raise
                time.sleep(0.5)
        raise RuntimeError(f"{self.path}: pull request {number} cannot be merged")
