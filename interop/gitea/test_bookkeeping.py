"""What the proposer adds to Gitea's bare spec saves the model a call each."""

import unittest

from host import connect
from test_repeats import elsewhere, new_repo

REPO = "/repos/{owner}/{repo}"
FILE = REPO + "/contents/{filepath}"


class Bookkeeping(unittest.IsolatedAsyncioTestCase):
    async def test_an_issue_takes_its_labels_and_milestone_by_name(self) -> None:
        repo, path = new_repo("named")
        for name in ("bug", "docs", "urgent"):
            elsewhere("POST", f"{path}/labels", name=name, color="#ee0701")
        for title in ("1.0", "2.0"):
            elsewhere("POST", f"{path}/milestones", title=title)
        async with connect() as host:
            given = {"title": "It leaks", "labels": ["bug", "urgent"], "milestone": "2.0"}
            await host.data(f"POST {REPO}/issues", **repo, **given)
        issue = elsewhere("GET", f"{path}/issues/1")
        self.assertEqual([label["name"] for label in issue["labels"]], ["bug", "urgent"])
        self.assertEqual(issue["milestone"]["title"], "2.0")

    async def test_a_file_is_read_as_text_and_changed_without_its_sha(self) -> None:
        repo, _ = new_repo("texts")
        file = {**repo, "filepath": "docs/note.txt"}
        async with connect() as host:
            await host.data(f"POST {FILE}", **file, content="Grüße\n")
            self.assertEqual((await host.data(f"GET {FILE}", **file))["content"], "Grüße\n")
            await host.data(f"PUT {FILE}", **file, content="Zweite Fassung\n")
            raw = await host.data(f"GET {REPO}/raw/{{filepath}}", **file)
        self.assertEqual(raw, "Zweite Fassung\n")
