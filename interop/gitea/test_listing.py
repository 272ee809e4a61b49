"""A change goes from a new repository to a merge, with nothing but what the listing shows."""

import asyncio
import unittest
from typing import Any

from host import ROUTES, Host, connect

REPO = "/repos/{owner}/{repo}"


class Listing(unittest.IsolatedAsyncioTestCase):
    async def listed(self, host: Host, operation: str, **given: Any) -> Any:
        """Calls an action that is resident with these arguments listed, or else named."""
        route = ROUTES[operation]
        tool = next(it for it in (await host.client.list_tools()).tools if it.name == route["tool"])
        if route["resident"]:
            names = {key.split(":", 1)[-1]: name for key, name in route["arguments"].items()}
            self.assertLessEqual({names[it] for it in given}, set(tool.input_schema["properties"]))
        else:
            self.assertIn(route["select"]["action"], tool.description.split())
            # A named action that is called with no arguments tells them.
            answer = await host.call(operation)
            for name in given:
                self.assertIn(name.lower(), answer["message"])
        # Gitea refuses a merge while it looks for conflicts, which it may begin anew at any time.
        for _ in range(300):
            envelope = await host.call(operation, **given)
            if "try again later" not in envelope.get("message", ""):
                break
            await asyncio.sleep(0.2)
        self.assertNotIn("error", envelope, operation)
        return envelope["data"]

    async def test_from_repository_to_merge(self) -> None:
        repo = {"owner": "tester", "repo": "listed"}
        text = "Hello\n"
        async with connect() as host:
            await self.listed(host, "POST /user/repos", name="listed")
            file = f"POST {REPO}/contents/{{filepath}}"
            await self.listed(host, file, **repo, filepath="README.md", content=text)
            await self.listed(host, f"POST {REPO}/branches", **repo, new_branch_name="topic")
            await self.listed(host, file, **repo, filepath="a.txt", content=text, branch="topic")
            await self.listed(host, f"POST {REPO}/issues", **repo, title="Add a file")
            pull = await self.listed(
                host, f"POST {REPO}/pulls", **repo, title="Add it", head="topic", base="main"
            )
            merge = f"POST {REPO}/pulls/{{index}}/merge"
            await self.listed(host, merge, **repo, index=pull["number"], Do="merge")
            await self.listed(host, f"DELETE {REPO}/branches/{{branch}}", **repo, branch="topic")

            branches = await host.data(f"GET {REPO}/branches", **repo)
            self.assertEqual([branch["name"] for branch in branches], ["main"])
            merged = await host.data(f"GET {REPO}/contents/{{filepath}}", **repo, filepath="a.txt")
            self.assertEqual(merged["size"], 6)
