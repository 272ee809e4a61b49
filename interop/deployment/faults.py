"""The fault run: retried writes through servers that are killed, to an API that misbehaves.

The seed fixes the writes, their retries and the API's faults; the scheduler decides which calls
a kill interrupts. Between retries, other people edit and delete. Some writes are jobs of three
steps, whose servers are also killed as a step ends. The verdict rests on the API's own count of
its side effects, and on its state when a success is reported.
"""

import argparse
import itertools
import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

from servers import HttpServer, Json, Lost, Process, StdioServer
from till import Till

TIMEOUT = 1.5
FAULT_RATE = 0.15
UNDO_RATE = 0.15
MOST_NEEDLESS_TRIES = 8
KINDS = ["payout", "charge", "close", "charge", "increment", "settle"]
# The till knows a write by its amount, so each step of a job adds its own offset to that.
STEPS = {"charge": 0, "payout": 10**7, "close": 2 * 10**7}
JOB_KILL_RATE = 0.1
AT_ONCE = 48
WRITES_BETWEEN_KILLS = 100
WRITES_BETWEEN_OUTAGES = 1000
GIVE_UP_AFTER = 120


@dataclass
class Write:
    """One intended write, and all that its callers were told."""

    amount: int
    answers: list[str] = field(default_factory=list)
    is_reported: bool = False
    is_misreported: bool = False
    # Its own caller deleted it, and then wanted it again.
    is_voided: bool = False
    # A fault too, whether the API was made slow or the machine is busy.
    timed_out: bool = False
    # The steps of a job that a failure called done.
    done: set[str] = field(default_factory=set)

    @property
    def kind(self) -> str:
        return KINDS[self.amount % len(KINDS)]

    @property
    def amounts(self) -> list[int]:
        """One for each request that it makes."""
        offsets = STEPS.values() if self.kind == "settle" else [0]
        return [self.amount + offset for offset in offsets]

    @property
    def arguments(self) -> Json:
        match self.kind:
            case "settle":
                charge, payout, tab = self.amounts
                return {"action": "settle", "charge": charge, "payout": payout, "tab": tab}
            case "close":
                return {"action": "update_tab", "tab": self.amount, "state": "closed"}
            case "increment":
                return {"action": "update_tab", "tab": self.amount, "increment": 1}
        return {"action": self.kind, "amount": self.amount}


class Run:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.till = Till(options.seed, FAULT_RATE, TIMEOUT)
        self.writes = [Write(amount) for amount in range(options.writes)]
        self.servers: list[Process] = []
        self.havoc: Counter[str] = Counter()
        self.turn = threading.Lock()

    def start_server(self) -> Process:
        flags = ["--base-url", self.till.url, "--timeout", str(TIMEOUT)]
        kind = HttpServer if self.options.http else StdioServer
        return kind([*flags, "--state", self.options.state])

    def perform(self) -> None:
        try:
            self.servers.extend(self.start_server() for _ in range(self.options.servers))
            with ThreadPoolExecutor(AT_ONCE) as pool:
                list(pool.map(self.intend, self.writes))
                # Once more, long afterwards, through processes that never saw the first call.
                list(pool.map(lambda write: self.insist(write, "late"), self.writes))
        finally:
            for server in self.servers:
                server.kill()

    def intend(self, write: Write) -> None:
        dice = random.Random(f"{self.options.seed} {write.amount}")
        self.wreak_havoc(write.amount, dice)
        if write.kind == "settle" and dice.random() < JOB_KILL_RATE:
            self.kill_between_steps(write, dice)
        self.overlap(write, dice, "first")
        if (
            write.kind in ("charge", "close", "settle")
            and write.is_reported
            and dice.random() < UNDO_RATE
        ):
            self.undo(write, dice)
            self.overlap(write, dice, "again")

    def kill_between_steps(self, write: Write, dice: random.Random) -> None:
        """Has a server of its own start the job, and kills it once it has recorded a step."""
        server, following = self.start_server(), dice.choice(write.amounts[1:])
        # A rate limit holds the server between two steps, with no request in flight.
        is_held = self.till.hold(following)
        with ThreadPoolExecutor() as pool:
            calling = pool.submit(server.call, "write_till", write.arguments)
            calling.add_done_callback(lambda _: is_held.set())
            is_held.wait()
            time.sleep(0.3)
            self.havoc["kill -9 between steps"] += not calling.done()
            server.kill()
        write.answers.append("lost")
        # The job that is resumed must not vouch for a step that has been undone meanwhile.
        if self.till.effects[write.amount] and dice.random() < 0.5:
            self.till.undo(write.amount, "deleted by another")

    def overlap(self, write: Write, dice: random.Random, turn: str) -> None:
        callers = [f"{turn} {number}" for number in range(dice.choice([1, 1, 2, 3]))]
        with ThreadPoolExecutor() as overlapping:
            list(overlapping.map(lambda caller: self.insist(write, caller), callers))

    def undo(self, write: Write, dice: random.Random) -> None:
        if write.kind == "close":
            self.till.undo(write.amount, "edited by another")
        elif write.kind == "settle" or dice.random() < 2 / 3:
            self.till.undo(write.amount, "deleted by another")
        else:
            made = self.till.effects[write.amount][0]
            with suppress(Lost):
                dice.choice(self.servers).call("delete_till", {"action": "void", "id": made})
            # Whether or not the call got through, the charge is gone from here on.
            write.is_voided = made in self.till.deleted
            self.till.undo(write.amount, "deleted by its caller")

    def holds(self, write: Write, data: Json) -> bool:
        """Whether a success is true now."""
        if write.kind == "settle":
            return all(self.stands(step, write.amount + STEPS[step], data[step]) for step in STEPS)
        return self.stands(write.kind, write.amount, data["id"])

    def stands(self, kind: str, amount: int, made: str) -> bool:
        is_there = amount in self.till.closed if kind == "close" else made not in self.till.deleted
        return is_there and made in self.till.effects[amount]

    def wreak_havoc(self, progress: int, dice: random.Random) -> None:
        if progress % WRITES_BETWEEN_KILLS == WRITES_BETWEEN_KILLS // 2:
            with self.turn:
                victim = dice.randrange(len(self.servers))
                self.servers[victim].kill()
                self.servers[victim] = self.start_server()
                self.havoc["kill -9"] += 1
        if self.options.outage and progress % WRITES_BETWEEN_OUTAGES == WRITES_BETWEEN_KILLS * 2:
            with self.turn:
                subprocess.run(self.options.outage, check=True, stdout=subprocess.DEVNULL)
                self.havoc["database crash"] += 1

    def insist(self, write: Write, caller: str) -> None:
        """Retries as a careless host would, through any server, but never sends `repeat`."""
        dice = random.Random(f"{self.options.seed} {write.amount} {caller}")
        deadline = time.monotonic() + GIVE_UP_AFTER
        for tries in itertools.count():
            assert time.monotonic() < deadline, f"no end to {write}"
            try:
                envelope = dice.choice(self.servers).call("write_till", write.arguments)
            except Lost:
                envelope = {"error": "lost", "retryable": True}
            if "error" not in envelope:
                write.answers.append("replayed" if envelope.get("replayed") else "done")
                write.is_reported = True
                write.is_misreported |= not self.holds(write, envelope["data"])
                return
            write.answers.append(envelope["error"])
            write.done.update(envelope.get("done", []))
            write.timed_out |= "did not answer within" in envelope.get("message", "")
            # A payout's key lets a retry settle it; any other retry must do no harm.
            may_settle = (
                write.kind in ("payout", "settle") and envelope["error"] == "outcome_unknown"
            )
            goes_on = tries < MOST_NEEDLESS_TRIES and (may_settle or dice.random() < 0.5)
            if not (envelope["retryable"] or goes_on):
                return
            time.sleep(min(0.02 * 2**tries, 0.5))

    def judge(self) -> bool:
        effects, faults = self.till.effects, self.till.faults
        interrupted = {"lost", "unavailable"}
        untouched = [
            w
            for w in self.writes
            if not (any(faults[amount] for amount in w.amounts) or w.timed_out)
            and interrupted.isdisjoint(w.answers)
        ]
        counts = {w.amount: [len(effects[amount]) for amount in w.amounts] for w in self.writes}
        # `possible_duplicate` says that the write was made once, and not that it holds.
        made = {w.amount for w in self.writes if w.is_reported or "possible_duplicate" in w.answers}
        wrongs = {
            "duplicates": [w for w in self.writes if max(counts[w.amount]) > 1 + w.is_voided],
            "successes that were not true": [
                w
                for w in self.writes
                if w.is_misreported
                or (w.amount in made and not all(counts[w.amount]))
                or not all(effects[w.amount + STEPS[step]] for step in w.done)
            ],
            "writes that met no fault and were not made once": [
                w for w in untouched if set(counts[w.amount]) != {1}
            ],
            "effects reported as neither a success nor unknown": [
                w
                for w in self.writes
                if any(counts[w.amount])
                and w.amount not in made
                and "outcome_unknown" not in w.answers
            ],
        }
        answers = Counter(answer for write in self.writes for answer in write.answers)
        met = self.havoc + Counter(itertools.chain(*faults.values()))
        unsettled = len(self.writes) - len(made)
        print(f"{len(self.writes)} writes in {answers.total()} calls, seed {self.options.seed}")
        print(f"  faults: {dict(sorted(met.items()))}\n  answers: {dict(sorted(answers.items()))}")
        print(f"  side effects: {sum(map(len, effects.values()))}; met no fault: {len(untouched)}")
        print(f"  left unknown: {unsettled}")
        for wrong, writes in wrongs.items():
            print(f"  {wrong}: {len(writes)}", *writes[:3])
        kinds = ("replayed", "outcome_unknown", "possible_duplicate")
        was_tried = all(answers[kind] for kind in kinds) and untouched
        return bool(was_tried) and not any(wrongs.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--state", required=True)
    parser.add_argument("--writes", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--servers", type=int, default=4)
    parser.add_argument("--http", action="store_true", help="replicas, in place of stdio servers")
    parser.add_argument("--outage", help="a program that crashes and restarts the database")
    run = Run(parser.parse_args())
    run.perform()
    raise SystemExit(0 if run.judge() else "the fault run failed")
