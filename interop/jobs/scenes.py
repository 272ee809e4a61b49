"""What the seeds share: a client for the service, and the register of scenes.

A scene builds, from nothing or over an earlier one, all that one job needs. It returns the job's
reference solution, which works through the API and returns the answer that it found there.
"""

import json
import os
import re
import urllib.error
import urllib.request
from collections.abc import Callable
from typing import Any

Solution = Callable[[], object]
Scene = Callable[[], Solution]

SCENES: dict[str, Scene] = {}


def scene(name: str) -> Callable[[Scene], Scene]:
    """Registers the scene of the job whose query has `name`."""
    return lambda build: SCENES.setdefault(name, build)


def name_in(query: str) -> str:
    (name,) = (it for it in SCENES if re.search(rf"(?<![\w-]){re.escape(it)}(?![\w-])", query))
    return name


def send(method: str, path: str, body: object = None, user: str = "", lax: bool = False) -> Any:
    """With `lax`, a refusal gives None: the thing is there already, or gone already."""
    headers = {"Content-Type": "application/json"}
    if token := os.environ.get("SEED_TOKEN"):
        headers |= {"Authorization": f"token {token}", "Sudo": user or "tester"}
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(os.environ["JOBS_URL"] + path, data, headers, method=method)
    try:
        with urllib.request.urlopen(request) as reply:
            return json.loads(reply.read() or "null")
    except urllib.error.HTTPError as error:
        if lax and error.code in (404, 409, 422):
            return None
        raise RuntimeError(f"{method} {path}: {error.code} {error.read().decode()}") from None
