#!/usr/bin/env python3
"""Checks what the proposer makes of TMDB, Gitea and GitHub with the default budget.

folding.py [--github SPEC] [--gitea SPEC] [--tmdb SPEC]
"""

import argparse
import re
import sys
from pathlib import Path

from driver import endpoints, inspect

MAX_TOOLS, MAX_TOKENS, MIN_RESIDENT = 12, 5000, 50
REPO = "/repos/{}/{}"
EVERYDAY = [
    f"GET {REPO}",
    "GET /user/repos",
    "POST /user/repos",
    f"GET {REPO}/issues",
    f"GET {REPO}/issues/{{}}",
    f"POST {REPO}/issues",
    f"PATCH {REPO}/issues/{{}}",
    f"POST {REPO}/issues/{{}}/comments",
    f"GET {REPO}/pulls",
    f"GET {REPO}/pulls/{{}}",
    f"POST {REPO}/pulls",
    f"GET {REPO}/contents/{{}}",
    f"PUT {REPO}/contents/{{}}",
    f"GET {REPO}/branches",
    f"GET {REPO}/commits",
    f"GET {REPO}/releases",
]
# Both search pull requests through their issue search.
OWN_EVERYDAY = {
    "github": ["GET /search/repositories", "GET /search/issues", f"PUT {REPO}/pulls/{{}}/merge"],
    "gitea": [
        "GET /repos/search",
        "GET /repos/issues/search",
        f"POST {REPO}/pulls/{{}}/merge",
        f"POST {REPO}/contents/{{}}",
    ],
}


def faults(name: str, spec: Path) -> list[str]:
    surface = inspect(spec)
    tools, tokens, routes = len(surface["tools"]), surface["tokens"], surface["routes"]
    resident = [
        re.sub(r"\{[^}]*\}", "{}", route["operation"]) for route in routes if route["resident"]
    ]
    total = len(endpoints(spec))
    print(f"{name}: {tools} tools, {tokens} tokens, {len(resident)} of {total} operations resident")
    wanted = [*EVERYDAY, *OWN_EVERYDAY[name]] if name in OWN_EVERYDAY else []
    checks = {
        "over the budget": tools <= MAX_TOOLS and tokens <= MAX_TOKENS,
        "some operations cannot be reached": len(routes) == total,
        "too few operations are resident": len(resident) >= (MIN_RESIDENT if wanted else total),
        **{f"{operation} is not resident": operation in resident for operation in wanted},
    }
    return [f"{name}: {fault}" for fault, holds in checks.items() if not holds]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("github", "gitea", "tmdb"):
        parser.add_argument(f"--{name}", type=Path, metavar="SPEC")
    specs = {name: spec for name, spec in vars(parser.parse_args()).items() if spec}
    if not specs:
        parser.error("name at least one spec")
    found = [fault for name, spec in specs.items() for fault in faults(name, spec)]
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
