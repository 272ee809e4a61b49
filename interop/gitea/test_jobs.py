"""The jobs of specs/gitea/toolfold.yaml, each of which is one call."""

import os
import unittest
from typing import Any

from host import Host, connect
from mcp import Client, StdioServerParameters

REPO = "/repos/{owner}/{repo}"
TEXT = "Grüße\n$steps | halt\n"


async def job(action: str, **inputs: Any) -> Any:
    """Calls a server of its own, so that only the ledger connects one call with the next."""
    arguments = ["serve", os.environ["EXAMPLE_MAP"]]
    server = StdioServerParameters(
        command=os.environ["TOOLFOLD"], args=arguments, env=dict(os.environ)
    )
    async with Client(server) as client:
        result = await client.call_tool("write_repos", {"action": action, **inputs})
        return result.structured_content


async def new_repo(host: Host, name: str) -> dict[str, str]:
    await host.data("POST /user/repos", name=name, auto_init=True, default_branch="trunk")
    return {"owner": "tester", "repo": name}


async def readme(host: Host, repo: dict[str, str], ref: str) -> str:
    text: str = await host.data(
        f"GET {REPO}/raw/{{filepath}}", **repo, filepath="README.md", ref=ref
    )
    return text


class Jobs(unittest.IsolatedAsyncioTestCase):
    async def test_a_change_is_proposed_once(self) -> None:
        async with connect() as host:
            repo = await new_repo(host, "proposed")
            change = {
                **repo,
                "path": "README.md",
                "text": TEXT,
                "branch": "greet",
                "title": "Greet",
            }
            first, again = (
                await job("propose_change", **change),
                await job("propose_change", **change),
            )
            self.assertEqual(first["data"]["number"], 1)
            self.assertEqual((again["replayed"], again["data"]), (True, first["data"]))
            [pull] = await host.data(f"GET {REPO}/pulls", **repo, fields=["head.ref", "base.ref"])
            self.assertEqual((pull["head"]["ref"], pull["base"]["ref"]), ("greet", "trunk"))
            self.assertEqual(await readme(host, repo, "greet"), TEXT)
            self.assertNotEqual(await readme(host, repo, "trunk"), TEXT)

    async def test_a_refused_pull_request_is_resumed_without_another_commit(self) -> None:
        async with connect() as host:
            repo = await new_repo(host, "resumed")
            await host.data(f"PATCH {REPO}", **repo, has_pull_requests=False)
            change = {
                **repo,
                "path": "README.md",
                "text": TEXT,
                "branch": "greet",
                "title": "Greet",
            }
            self.assertEqual((await job("propose_change", **change))["done"], ["commit"])
            await host.data(f"PATCH {REPO}", **repo, has_pull_requests=True)
            self.assertEqual((await job("propose_change", **change))["data"]["number"], 1)
            self.assertEqual(len(await host.data(f"GET {REPO}/commits", **repo, sha="greet")), 2)

    async def test_a_file_is_changed_without_its_sha(self) -> None:
        async with connect() as host:
            repo = await new_repo(host, "changed")
            await job("update_file", **repo, filepath="README.md", content=TEXT, message="Greet")
            self.assertEqual(await readme(host, repo, "trunk"), TEXT)

    async def test_issues_are_closed_and_a_missing_one_is_told(self) -> None:
        async with connect() as host:
            repo = await new_repo(host, "closed")
            for title in ("One", "Two"):
                await host.data(f"POST {REPO}/issues", **repo, title=title)
            stopped = await job("close_issues", **repo, numbers=[1, 2, 3], body="Done")
            self.assertEqual(stopped["partly_done"], {"step": "comment", "items": 2, "of": 3})
            await host.data(f"POST {REPO}/issues", **repo, title="Three")
            # Gitea answers 500 to a comment on a missing issue, so that one is sent again on purpose.
            self.assertEqual(stopped["error"], "outcome_unknown")
            closed = await job(**stopped["repeat"]["arguments"])
            self.assertEqual([issue["state"] for issue in closed["data"]], ["closed"] * 3)
            self.assertEqual(len(await host.data(f"GET {REPO}/issues/comments", **repo)), 3)
