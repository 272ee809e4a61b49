#!/usr/bin/env python3
"""Usage: seed.py gitea|prefect

Seeds the service at JOBS_URL. As the command of `--reset`, it restores only that job's scene.
"""

import importlib
import os
import sys

from scenes import SCENES, name_in

MODULES = {
    "gitea": ["gitea_open_issues", "gitea_open_repos", "gitea_open_maintenance", "gitea_held_out"],
    "prefect": ["prefect_open", "prefect_open_settings_and_results", "prefect_held_out"],
}


def load(service: str) -> None:
    for module in MODULES[service]:
        importlib.import_module(module)


if __name__ == "__main__":
    load(sys.argv[1])
    job = os.environ.get("TOOLFOLD_JOB")
    for name in [name_in(job)] if job else SCENES:
        SCENES[name]()
