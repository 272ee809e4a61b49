"""Compiled crates behave as `serve` does, and run their hooks."""

import os
import tempfile
import unittest
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

Call = tuple[str, dict[str, Any]]
BINARIES = Path(os.environ["CARGO_TARGET_DIR"], "debug")
SPECS = Path(__file__).parents[2] / "specs"


async def transcript(command: list[str | Path], calls: list[Call]) -> tuple[Any, list[Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        env = {**os.environ, "TOOLFOLD_STATE": f"{scratch}/state.db"}
        program, *args = map(str, command)
        async with Client(StdioServerParameters(command=program, args=args, env=env)) as client:
            listing = await client.list_tools()
            return listing, [await client.call_tool(*call) for call in calls]


class Servers(unittest.IsolatedAsyncioTestCase):
    async def same(self, binary: str, source: Path, calls: list[Call]) -> list[Any]:
        compiled = await transcript([BINARIES / binary], calls)
        self.assertEqual(
            compiled, await transcript([os.environ["TOOLFOLD"], "serve", source], calls)
        )
        return [result.structured_content for result in compiled[1]]

    async def test_resident_tools_match_serve(self) -> None:
        create = ("write_notes", {"action": "create", "title": "Parity"})
        _, [created] = await transcript([BINARIES / "notes-mcp"], [create])
        note = created.structured_content["data"]["id"]
        results = await self.same("notes-mcp", SPECS / "notes/toolfold.yaml", [
            ("write_notes", {"action": "update", "note_id": note, "text": "same"}),
            ("read_notes", {"action": "list", "contains": "parity"}),
            ("read_notes", {"action": "get", "note_id": 999}),
            ("read_notes", {"action": "lst"}),
        ])  # fmt: skip
        errors = [result.get("error") for result in results]
        self.assertEqual(errors, [None, None, "not_found", "invalid_arguments"])

    async def test_on_demand_actions_match_serve(self) -> None:
        source = Path(os.environ["WORKSPACE"], "small/toolfold.yaml")
        search = ("list_capabilities", {"query": "list the invoices"})
        [found] = await self.same("small-shop", source, [search])
        self.assertEqual(found["data"][0]["operation"], "GET /invoices")
        dispatch = ("call_read", {"action": "list_invoices", "arguments": {"limit": "many"}})
        [refused] = await self.same("small-shop", source, [dispatch])
        self.assertEqual(refused["error"], "invalid_arguments")

    async def test_hooks_run(self) -> None:
        hooked = [BINARIES / "hooked-notes"]
        _, [created] = await transcript(
            hooked, [("write_notes", {"action": "create", "title": "H"})]
        )
        note = {"note_id": created.structured_content["data"]["id"]}
        _, results = await transcript(hooked, [
            ("delete_notes", {"action": "delete", **note}),
            ("read_notes", {"action": "get", **note}),
            ("ping", {}),
        ])  # fmt: skip
        deleted, read, pinged = (result.structured_content for result in results)
        self.assertEqual(
            (deleted["error"], read["data"], pinged["data"]), ("forbidden", "signed", "pong")
        )

    async def test_hooks_run_on_a_job_and_on_its_steps(self) -> None:
        hooked = [BINARIES / "hooked-notes"]
        _, [created] = await transcript(
            hooked, [("write_notes", {"action": "create", "title": "J"})]
        )
        inputs = {"note": created.structured_content["data"]["id"], "title": "Other"}
        _, results = await transcript(
            hooked, [("call_write", {"action": "copy_note", **inputs})] * 2
        )
        first, again = (result.structured_content for result in results)
        self.assertEqual(first, {"data": ["signed", "Copy", "signed", "archived by a job"]})
        self.assertEqual((again["replayed"], again["data"]), (True, first["data"]))
