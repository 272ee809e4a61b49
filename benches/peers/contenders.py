"""How each contender is generated, built and started."""

import json
import os
import re
import subprocess
from functools import cache
from pathlib import Path

from sessions import Json, Server

ROOT, WORK = Path(os.environ["ROOT"]), Path(os.environ["WORK"])
TOOLFOLD = os.environ["TOOLFOLD"]
NODE_PROGRAMS = Path(os.environ["NODE_PEERS"], "node_modules/.bin")
ON_THIS_RUNTIME = ("--runtime-path", ROOT / "runtime")
REPOSITORY = {"owner": "octo", "repo": "hello"}
FASTMCP = """
import json, sys, httpx2
from fastmcp import FastMCP
spec, client = json.load(open(sys.argv[1])), httpx2.AsyncClient(base_url=sys.argv[2])
FastMCP.from_openapi(spec, client=client, validate_output=False).run(show_banner=False)
"""


def run(*command: object, cwd: Path = WORK) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{words} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def generate_peer(api: str, out: Path, url: str) -> None:
    generator = NODE_PROGRAMS / "openapi-mcp-generator"
    run(generator, "--input", f"{api}.json", "--output", out, "--base-url", url, "--force")


def toolfold_call(api: str, operation: str, arguments: Json) -> Json:
    surface = json.loads(run(TOOLFOLD, "inspect", f"{api}/toolfold.yaml", "--format", "json"))
    route = next(route for route in surface["routes"] if route["operation"] == operation)
    nested = {route["nest"]: arguments} if route["nest"] else arguments
    return {"name": route["tool"], "arguments": {**route["select"], **nested}}


@cache
def toolfold(api: str, url: str) -> Server:
    command = [str(Path(TOOLFOLD).parents[1] / "dist" / api), "--base-url", url]
    read = toolfold_call(api, "GET /repos/{owner}/{repo}", REPOSITORY)
    return Server(command, read, env={"TOOLFOLD_STATE": str(WORK / f"{api}.db")})


@cache
def peers(api: str, url: str) -> dict[str, Server]:
    spec, generated = str(WORK / f"{api}.json"), WORK / f"{api}-node"
    generate_peer(api, generated, url)
    run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", cwd=generated)
    run("npx", "tsc", "--noCheck", cwd=generated)
    python, rust = os.environ["PYTHON_PEERS"], os.environ["RUST_PEER"]
    servers = {
        "fastmcp": Server([f"{python}/bin/python", "-c", FASTMCP, spec, url]),
        "rmcp-openapi-server": Server(
            [f"{rust}/bin/rmcp-openapi-server", spec, "--base-url", url], over_http=True
        ),
        "openapi-mcp-generator": Server(
            ["node", str(generated / "build/index.js")], env={"API_BASE_URL": url}
        ),
        "openapi-mcp-server": Server(
            [str(NODE_PROGRAMS / "openapi-mcp-server"), "--disable-abbreviation"],
            env={"API_BASE_URL": url, "OPENAPI_SPEC_PATH": spec},
        ),
    }
    if not rust:
        del servers["rmcp-openapi-server"]
    for server in servers.values():
        server.read = {"name": repository_tool(server), "arguments": REPOSITORY}
    return servers


def repository_tool(server: Server) -> str:
    """Each peer spells the operationId, `repoGet` or `repos/get`, in its own way."""
    with server.start() as session:
        tools = json.loads(session.request("tools/list", {}))["result"]["tools"]
    names: list[str] = [tool["name"] for tool in tools]
    return next(name for name in names if re.fullmatch(r"repos?\W?_?get", name, re.IGNORECASE))
