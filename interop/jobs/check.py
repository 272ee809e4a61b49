"""Holds each job of a service against its seed: see check.sh."""

import os
import sys

from provider import HERE, evaluate
from scenes import SCENES, name_in
from seed import load

service = sys.argv[1]
load(service)
solutions = {name: build() for name, build in SCENES.items()}
wrong = 0
for jobs in sorted((HERE / service).glob("*.jsonl")):
    run = (os.environ["JOBS_SPEC"], jobs, "--no-unfolded", "--concurrency", "1")
    idle = evaluate(lambda _query, _results: "Done.", *run)
    solved = evaluate(lambda query, _results: str(solutions[name_in(query)]()), *run)
    lines = jobs.read_text().splitlines()
    pairs = zip(idle["surfaces"][0]["trials"], solved["surfaces"][0]["trials"], strict=True)
    for line, (before, after) in zip(lines, pairs, strict=True):
        # Where there is state to judge, a wrong answer must not be all that fails the job.
        seen = [it for it in before["faults"] if '"verify"' not in line or "answer does" not in it]
        for fault in after["faults"] + ([] if seen else ["it passes with nothing done"]):
            print(f"{jobs}:{after['line']}: {fault} (answer: {after['transcript'][-1]['text']})")
            wrong += 1
    print(f"{service}/{jobs.name}: checked {len(lines)} jobs")
sys.exit(wrong > 0)
