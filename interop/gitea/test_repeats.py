"""Writes that are asked for again on a real Gitea, after someone has undone them."""

import json
import os
import unittest
import urllib.request
from pathlib import Path
from typing import Any

from host import connect

REPO = "/repos/{owner}/{repo}"


def elsewhere(method: str, path: str, **body: Any) -> Any:
    """Asks Gitea directly, as someone whom the server does not see."""
    url = f"{os.environ['TOOLFOLD_BASE_URL']}{path}"
    headers = {
        "Authorization": f"token {os.environ['GITEA_TOKEN']}",
        "Content-Type": "application/json",
    }
    request = urllib.request.Request(url, json.dumps(body).encode(), headers, method=method)
    with urllib.request.urlopen(request) as reply:
        return json.loads(reply.read() or "null")


def new_repo(name: str) -> tuple[dict[str, str], str]:
    """The arguments that name it, and its path."""
    elsewhere("POST", "/user/repos", name=name, auto_init=True)
    return {"owner": "tester", "repo": name}, f"/repos/tester/{name}"


class Repeats(unittest.IsolatedAsyncioTestCase):
    async def test_an_issue_that_someone_reopened_is_closed_again(self) -> None:
        repo, path = new_repo("reopened")
        elsewhere("POST", f"{path}/issues", title="It leaks")
        async with connect() as host:
            for _ in range(2):
                elsewhere("PATCH", f"{path}/issues/1", state="open")
                await host.data(f"PATCH {REPO}/issues/{{index}}", **repo, index=1, state="closed")
                self.assertEqual(elsewhere("GET", f"{path}/issues/1")["state"], "closed")

    async def test_a_status_that_was_overruled_is_not_dropped(self) -> None:
        repo, path = new_repo("statuses")
        sha = elsewhere("GET", f"{path}/branches")[0]["commit"]["id"]
        async with connect() as host:
            *_, third = [
                await host.call(f"POST {REPO}/statuses/{{sha}}", **repo, sha=sha, state=state)
                for state in ("failure", "success", "failure")
            ]
            self.assertEqual(third["error"], "possible_duplicate")
            await host.follow(third["repeat"])
        self.assertEqual(elsewhere("GET", f"{path}/commits/{sha}/status")["state"], "failure")
        self.assertEqual(len(elsewhere("GET", f"{path}/statuses/{sha}")), 3)

    async def test_an_item_that_was_deleted_does_not_come_back_as_a_success(self) -> None:
        repo, path = new_repo("deleted")
        elsewhere("POST", f"{path}/issues", title="It stays")
        label, comment = {"name": "bug", "color": "#ee0701"}, {"index": 1, "body": "Here too"}
        # What makes an item, and where that item then is.
        creates: list[tuple[str, dict[str, Any], str]] = [
            (f"{REPO}/issues", {**repo, "title": "It goes"}, path + "/issues/{number}"),
            (f"{REPO}/labels", repo | label, path + "/labels/{id}"),
            (f"{REPO}/issues/{{index}}/comments", repo | comment, path + "/issues/comments/{id}"),
            (f"{REPO}/branches", {**repo, "new_branch_name": "b2"}, path + "/branches/{name}"),
            ("/user/repos", {"name": "short-lived"}, "/repos/{full_name}"),
        ]
        async with connect() as host:
            for collection, given, place in creates:
                first = await host.data(f"POST {collection}", **given)
                retry = await host.call(f"POST {collection}", **given)
                self.assertTrue(retry.get("replayed"), retry)

                elsewhere("DELETE", place.format_map(first))
                doubt = await host.call(f"POST {collection}", **given)
                self.assertIn("no longer there", doubt.get("message", ""), collection)
                second = (await host.follow(doubt["repeat"]))["data"]
                self.assertTrue(elsewhere("GET", place.format_map(second)))

    async def test_an_issue_that_the_caller_deleted_is_made_again_once(self) -> None:
        repo, path = new_repo("remade")
        async with connect() as host:
            await host.data(f"POST {REPO}/issues", **repo, title="It leaks")
            await host.data(f"DELETE {REPO}/issues/{{index}}", **repo, index=1)
            for _ in range(2):
                await host.data(f"POST {REPO}/issues", **repo, title="It leaks")
        self.assertEqual([issue["number"] for issue in elsewhere("GET", f"{path}/issues")], [2])

    async def test_a_new_token_is_not_in_the_ledger(self) -> None:
        async with connect() as host:
            given = {"name": "ci", "redirect_uris": ["http://127.0.0.1/back"]}
            made = await host.data("POST /user/applications/oauth2", **given)
            state = Path(os.environ["TOOLFOLD_STATE"])
            stored = b"".join(file.read_bytes() for file in state.parent.glob(f"{state.name}*"))
        self.assertNotIn(made["client_secret"].encode(), stored)
