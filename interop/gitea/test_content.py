"""Files, long lists and errors on a real Gitea."""

import base64
import json
import os
import random
import unittest
import urllib.request
from typing import Any

from host import Host, connect

REPO = "/repos/{owner}/{repo}"
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def encoded(content: bytes) -> str:
    return base64.b64encode(content).decode()


def download(url: str) -> bytes:
    """Fetches an attachment, for which Gitea's API has no operation."""
    token = {"Authorization": f"token {os.environ['GITEA_TOKEN']}"}
    with urllib.request.urlopen(urllib.request.Request(url, headers=token)) as reply:
        return reply.read()


async def new_repo(host: Host, name: str) -> dict[str, str]:
    await host.data("POST /user/repos", name=name, auto_init=True)
    return {"owner": "tester", "repo": name}


async def pages(host: Host, envelope: Any) -> list[Any]:
    """An answer and all that its `more.next` leads to."""
    found = [envelope]
    while step := found[-1].get("more", {}).get("next"):
        found.append(await host.follow(step))
    return found


class Content(unittest.IsolatedAsyncioTestCase):
    async def test_an_attachment_comes_back_byte_for_byte(self) -> None:
        content = random.Random(1).randbytes(70_001)
        async with connect() as host:
            repo = await new_repo(host, "attachments")
            await host.data(f"POST {REPO}/issues", **repo, title="With a file")
            upload = {"base64": encoded(content), "filename": "grün.zip"}
            asset = await host.data(
                f"POST {REPO}/issues/{{index}}/assets", **repo, index=1, attachment=upload
            )
        self.assertEqual(asset["name"], "grün.zip")
        self.assertEqual(download(asset["browser_download_url"]), content)

    async def test_nested_files_are_read_as_text_image_or_bytes(self) -> None:
        text, blob = 'grün\r\n50% "done"\n', random.Random(2).randbytes(50_000)
        files = {
            "docs/a b/#1.txt": text,
            "img/dot.png": {"base64": PNG},
            "bin/x": {"base64": encoded(blob)},
        }
        raw = f"GET {REPO}/raw/{{filepath}}"
        async with connect() as host:
            repo = await new_repo(host, "files")
            for path, content in files.items():
                await host.data(
                    f"POST {REPO}/contents/{{filepath}}", **repo, filepath=path, content=content
                )
            self.assertEqual(await host.data(raw, **repo, filepath="docs/a b/#1.txt"), text)

            blocks = (await host.raw(raw, **repo, filepath="img/dot.png")).content
            images = [(block.mime_type, block.data) for block in blocks if block.type == "image"]
            self.assertEqual(images, [("image/png", PNG)])

            parts = await pages(host, await host.call(raw, **repo, filepath="bin/x"))
            self.assertEqual("".join(part["data"]["base64"] for part in parts), encoded(blob))

    async def test_next_yields_every_issue_exactly_once(self) -> None:
        async with connect() as host:
            repo = await new_repo(host, "many")
            for number in range(120):
                await host.data(f"POST {REPO}/issues", **repo, title=f"Issue {number}")
            for given in ({}, {"limit": 100}, {"fields": ["*"]}, {"fields": ["number"]}):
                found = await pages(host, await host.call(f"GET {REPO}/issues", **repo, **given))
                numbers = [issue["number"] for page in found for issue in page["data"]]
                self.assertEqual(sorted(numbers), list(range(1, 121)), given)
                self.assertEqual(found[0]["more"]["total"], 120)
                self.assertEqual("omitted" in found[0], "fields" not in given)
                for page in found:
                    text = json.dumps(page, separators=(",", ":"), ensure_ascii=False)
                    self.assertLessEqual(len(text.encode()), 20_000)

    async def test_not_found_leads_to_what_exists(self) -> None:
        async with connect() as host:
            repo = await new_repo(host, "sparse")
            await host.data(f"POST {REPO}/issues", **repo, title="The only one")
            missing = await host.call(f"GET {REPO}/issues/{{index}}", **repo, index=99)
            self.assertEqual(missing["error"], "not_found")
            listed = await host.follow(missing["next"])
            self.assertEqual([issue["title"] for issue in listed["data"]], ["The only one"])
