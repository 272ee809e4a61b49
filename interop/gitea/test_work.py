"""Everyday work on a real Gitea, in both protocol eras."""

import unittest

from host import connect

ISSUES = "/repos/{owner}/{repo}/issues"


class Work(unittest.IsolatedAsyncioTestCase):
    async def test_legacy_client(self) -> None:
        await self.work("legacy", "2025-11-25")

    async def test_modern_client(self) -> None:
        await self.work("auto", "2026-07-28")

    async def work(self, mode: str, version: str) -> None:
        repo = {"owner": "tester", "repo": f"work-{mode}"}
        async with connect(mode) as host:
            self.assertEqual(host.client.protocol_version, version)
            self.assertLessEqual(len((await host.client.list_tools()).tools), 12)
            created = await host.data("POST /user/repos", name=repo["repo"])
            self.assertEqual(created["full_name"], f"tester/work-{mode}")

            first = await host.call(f"POST {ISSUES}", **repo, title="It leaks")
            again = await host.call(f"POST {ISSUES}", **repo, title="It leaks")
            self.assertTrue(again["replayed"])
            self.assertEqual(again["data"], first["data"])
            listed = await host.data(f"GET {ISSUES}", **repo)
            self.assertEqual([issue["title"] for issue in listed], ["It leaks"])

            issue = {**repo, "index": first["data"]["number"]}
            await host.data(f"POST {ISSUES}/{{index}}/comments", **issue, body="Here too")
            comments = await host.data(f"GET {ISSUES}/{{index}}/comments", **issue)
            self.assertEqual([comment["body"] for comment in comments], ["Here too"])

            await host.data(f"PATCH {ISSUES}/{{index}}", **issue, title="It drips", state="closed")
            edited = await host.data(f"GET {ISSUES}/{{index}}", **issue)
            self.assertEqual((edited["title"], edited["state"]), ("It drips", "closed"))

            await host.data(f"DELETE {ISSUES}/{{index}}", **issue)
            self.assertEqual(await host.data(f"GET {ISSUES}", **repo, state="all"), [])
            await host.data("DELETE /repos/{owner}/{repo}", **repo)
            gone = await host.call("GET /repos/{owner}/{repo}", **repo)
            self.assertEqual(gone["error"], "not_found")
