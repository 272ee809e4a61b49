"""Plays two of Gitea's jobs by a script, in both arms: see scripted.sh."""

import json
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

from provider import HERE, evaluate

SPEC = os.environ["JOBS_SPEC"]
REPO = "/repos/{owner}/{repo}"
SCRIPTS: dict[str, list[tuple[str, dict[str, Any]]]] = {
    "mobile": [
        (f"POST {REPO}/issues/{{index}}/labels", {"index": 3, "labels": ["needs-design"]}),
        (f"POST {REPO}/issues/{{index}}/comments", {"index": 3, "body": "Waiting for mock-ups."}),
    ],
    # Both calls succeed, but the first wipes the other topics.
    "analytics": [
        (f"PUT {REPO}/topics", {"topics": ["stable"]}),
        (f"PATCH {REPO}", {"description": "Usage reports for the sales team"}),
    ],
}


def routes(*flags: str) -> dict[str, Any]:
    command = [os.environ["TOOLFOLD"], "inspect", SPEC, "--format", "json", *flags]
    return {it["operation"]: it for it in json.loads(subprocess.check_output(command))["routes"]}


# The arms are played one after the other, and a job's first turn has no results.
arms = [routes(), routes("--unfolded")]
begun: list[str] = []


def script(query: str, results: list[str]) -> str | tuple[str, dict[str, Any]]:
    repo = next(it for it in SCRIPTS if f"acme/{it}" in query)
    if not results:
        begun.append(repo)
    if len(results) == len(SCRIPTS[repo]):
        return "Done."
    operation, given = SCRIPTS[repo][len(results)]
    route = arms[begun.count(repo) - 1][operation]
    names = {key.split(":", 1)[-1]: name for key, name in route["arguments"].items()}
    given = {names[key]: value for key, value in {"owner": "acme", "repo": repo, **given}.items()}
    return route["tool"], route["select"] | ({route["nest"]: given} if route["nest"] else given)


lines = (HERE / "gitea/open.jsonl").read_text().splitlines(keepends=True)
jobs = Path("jobs.jsonl")
jobs.write_text("".join(it for it in lines if any(f"acme/{repo}" in it for repo in SCRIPTS)))
report = evaluate(script, SPEC, jobs, "--reset", shlex.join([str(HERE / "seed.py"), "gitea"]))

assert [it["name"] for it in report["surfaces"]] == ["folded", "unfolded"]
for arm in report["surfaces"]:
    right, wrong = arm["trials"]
    assert (arm["calls"], arm["errors"]) == (4, 0), arm
    assert right["finished"] and not right["held_before"], right
    assert not wrong["finished"] and len(wrong["faults"]) == 1, wrong
    assert '{"topics":["stable"]}' in wrong["faults"][0], wrong
    print(f"{arm['name']}: one job finished, and one failed: {wrong['faults'][0]}")
