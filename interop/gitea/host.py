"""A host for the generated server, on the official Python client."""

import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import CallToolResult

ROUTES = {r["operation"]: r for r in json.loads(Path(os.environ["SURFACE"]).read_text())["routes"]}


class Host:
    def __init__(self, client: Client) -> None:
        self.client = client

    async def raw(self, operation: str, **given: Any) -> CallToolResult:
        """Calls whatever reaches `operation`. Arguments go by the API's names."""
        route = ROUTES[operation]
        names = {key.split(":", 1)[-1]: name for key, name in route["arguments"].items()}
        arguments = {names.get(key, key): value for key, value in given.items()}
        if route["nest"]:
            arguments = {route["nest"]: arguments}
        return await self.client.call_tool(route["tool"], {**route["select"], **arguments})

    async def call(self, operation: str, **given: Any) -> Any:
        """The envelope, of a success or of an error."""
        return (await self.raw(operation, **given)).structured_content

    async def data(self, operation: str, **given: Any) -> Any:
        envelope = await self.call(operation, **given)
        if "error" in envelope:
            raise AssertionError(f"{operation}: {envelope}")
        return envelope["data"]

    async def follow(self, call: Any) -> Any:
        return (await self.client.call_tool(call["tool"], call["arguments"])).structured_content


@asynccontextmanager
async def connect(mode: str = "auto") -> AsyncIterator[Host]:
    server = StdioServerParameters(command=os.environ["SERVER"], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        yield Host(client)
