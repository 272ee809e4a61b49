"""One call answers a question about a long list on a real Gitea."""

import unittest
from collections import Counter

from host import connect
from test_repeats import elsewhere, new_repo

LABELS = ("bug", "docs", "feature", "question")
BY_LABEL = "[.[].labels[].name] | group_by(.) | map({(.[0]): length}) | add"


class Questions(unittest.IsolatedAsyncioTestCase):
    async def test_open_issues_are_counted_by_label(self) -> None:
        repo, path = new_repo("counted")
        ids = {
            name: elsewhere("POST", f"{path}/labels", name=name, color="#ee0701")["id"]
            for name in LABELS
        }
        expected: Counter[str] = Counter()
        for number in range(330):
            names = [name for step, name in enumerate(LABELS, 2) if number % step == 0]
            closed = number % 11 == 0
            labels = [ids[name] for name in names]
            elsewhere("POST", f"{path}/issues", title=f"No. {number}", labels=labels, closed=closed)
            expected.update([] if closed else names)

        async with connect() as host:
            result = await host.raw(
                "GET /repos/{owner}/{repo}/issues",
                **repo,
                state="open",
                all_pages=True,
                jq=BY_LABEL,
            )
        self.assertEqual(result.structured_content, {"data": expected})
        # A token is at least one byte.
        self.assertLess(sum(len(block.text.encode()) for block in result.content), 200)
