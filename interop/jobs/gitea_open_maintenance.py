"""The scenes of gitea/open.jsonl about maintenance: audits, CI, hooks, moderation and repairs."""

import os
import re

from gitea_parts import README, STAFF, Repo, encoded, names, pages
from scenes import Solution, scene, send


@scene("acme/firmware")
def firmware() -> Solution:
    repo = Repo("acme/firmware", files=README)
    for n in range(66):
        part = ["boot loader", "radio", "battery gauge", "display", "clock"][n % 5]
        notes = f"Improves the {part}." + (f" Fixes CVE-2030-{4100 + n}." if n % 7 < 3 else "")
        tag = f"v{n // 10 + 1}.{n % 10}.0"
        state = {"prerelease": n % 4 == 2, "draft": n > 63}
        repo.post("/releases", "", tag_name=tag, name=tag, body=notes, **state)

    def solve() -> object:
        releases = pages(f"{repo.path}/releases")
        return sum(
            "CVE-" in it["body"] and not (it["draft"] or it["prerelease"]) for it in releases
        )

    return solve


@scene("acme/compiler")
def compiler() -> Solution:
    repo = Repo("acme/compiler", files=README)

    def report(branch: str, failed: str = "", context: str = "ci/test") -> None:
        head = repo.get(f"/branches/{branch}")["commit"]["id"]
        state, text = ("failure", f"{failed} failed") if failed else ("success", "Passed")
        repo.post(f"/statuses/{head}", context=context, state=state, description=text)

    for user, branch, failed in [
        ("alice", "inlining", "test_tail_calls"),
        ("dave", "lexer", "test_unicode_escapes"),
        ("bob", "generics", "test_variance"),
        ("carol", "macros", "test_hygiene"),
    ]:
        repo.pull(f"Rework the {branch}", branch, f"{branch}.txt", user)
        report(branch, failed)
        report(branch, context="ci/lint")
    # One passed when run again, one was mended, and one was given up.
    report("inlining")
    repo.post("/contents/variance.txt", "bob", content=encoded("Mended\n"), branch="generics")
    report("generics")
    report("generics", context="ci/lint")
    repo.patch("/pulls/4", state="closed")

    return lambda: [
        (pull["user"]["login"], check["description"])
        for pull in repo.get("/pulls?state=open")
        for check in repo.get(f"/commits/{pull['head']['sha']}/status")["statuses"]
        if check["status"] == "failure"
    ]


@scene("acme/notifier")
def notifier() -> Solution:
    repo = Repo("acme/notifier")
    for name, events, branches in [
        ("jenkins", ["push"], "*"),
        ("team-chat", ["push", "wiki"], "main"),
        ("docs-build", ["push"], "docs"),
    ]:
        # Were one ever to fire, it would reach only this Gitea.
        config = {"url": f"{os.environ['JOBS_URL']}/hooks/{name}", "content_type": "json"}
        more = {"events": events, "branch_filter": branches, "active": True}
        repo.post("/hooks", "", type="gitea", config=config, **more)

    def solve() -> None:
        hooks = {it["config"]["url"].split("/")[-1]: it for it in repo.get("/hooks")}
        chat = hooks["team-chat"]
        events = [*chat["events"], "release"]
        repo.patch(f"/hooks/{chat['id']}", events=events, branch_filter=chat["branch_filter"])
        repo.delete(f"/hooks/{hooks['jenkins']['id']}")

    return solve


@scene("acme/launch")
def launch() -> Solution:
    repo = Repo("acme/launch")
    repo.issue("Go live")
    repo.issue("Translations", to="bob")
    repo.issue("Load test", to="alice", closed=True)
    repo.issue("Contract with the card processor", to="carol")
    repo.issue("Security audit", to="dave")
    repo.issue("Press release", to="bob")
    here = {"owner": "acme", "repo": "launch"}
    for blocked, blocker in [(1, 2), (1, 3), (1, 4), (6, 1), (6, 2)]:
        repo.post(f"/issues/{blocked}/dependencies", index=blocker, **here)

    def solve() -> object:
        repo.delete("/issues/1/dependencies", index=2, **here)
        repo.post("/issues/1/dependencies", index=5, **here)
        blockers = repo.get("/issues/1/dependencies")
        return [names(it["assignees"], "login") for it in blockers if it["state"] == "open"]

    return solve


@scene("fabrikam")
def fabrikam() -> Solution:
    for name, language, file in [("kit-a", "Go", "go.mod"), ("kit-b", "Python", "pyproject.toml")]:
        kit = Repo(f"fabrikam/{name}", "bug incident", README | {file: "# Fill me in\n"})
        kit.patch("", template=True, description=f"Start here for a new {language} service")
    send("DELETE", "/repos/fabrikam/ledger", lax=True)
    for team in send("GET", "/orgs/fabrikam/teams"):
        if team["name"] not in ("Owners", "staff"):
            send("DELETE", f"/teams/{team['id']}")
    for name in ("backend", "frontend"):
        new = {"name": name, "permission": "write", "units_map": {"repo.code": "write"}}
        send("POST", "/orgs/fabrikam/teams", new)

    def solve() -> None:
        new = {"owner": "fabrikam", "name": "ledger", "private": True}
        send("POST", "/repos/fabrikam/kit-b/generate", new | {"git_content": True, "labels": True})
        send("PUT", "/repos/fabrikam/ledger/teams/backend")

    return solve


@scene("acme/engine")
def engine() -> Solution:
    repo = Repo("acme/engine", files=README)
    for branch in ("develop", "stable"):
        repo.post("/branches", new_branch_name=branch)
    for title, branch, base in [
        ("Soft shadows", "shadows", "develop"),
        ("WIP: Mend the frame timer", "timer", "stable"),
        ("WIP: Volumetric fog", "fog", "develop"),
        ("Wipe transitions", "wipes", "develop"),
    ]:
        repo.post(f"/contents/{branch}.txt", "alice", content=encoded(branch), new_branch=branch)
        repo.post("/pulls", "alice", title=title, head=branch, base=base)

    def solve() -> None:
        for pull in repo.get("/pulls?state=open"):
            if pull["base"]["ref"] != "develop":
                continue
            if pull["draft"]:
                repo.post(
                    f"/issues/{pull['number']}/comments", body="Please start again from main."
                )
                repo.patch(f"/pulls/{pull['number']}", state="closed")
            else:
                repo.patch(f"/pulls/{pull['number']}", base="main")

    return solve


@scene("acme/community")
def community() -> Solution:
    repo = Repo("acme/community")
    for n, topic in enumerate(["Themes", "Fonts", "Shortcuts", "Printing", "Tabs", "Backups"]):
        repo.issue(f"{topic} are confusing", closed=n == 3)
    special = {
        4: ("frank", "Win big tonight at Lucky Star Casino!"),
        5: ("alice", "Please ignore the casino adverts, we are looking into it."),
        15: ("frank", "Lucky Star Casino: 200 free spins for new players."),
        26: ("frank", "Poker, slots and roulette, all at Lucky Star. Join now!"),
        37: ("frank", "Lucky Star Casino doubles your first deposit."),
        54: ("frank", "Your jackpot is waiting at Lucky Star Casino."),
        62: ("frank", "Last chance for free chips at Lucky Star Casino!"),
    }
    people = [*STAFF, "frank"]
    for n in range(64):
        user, text = special.get(n, (people[n % 5], f"I see this too, on build {700 + n}."))
        repo.post(f"/issues/{n % 6 + 1}/comments", user, body=text)

    def solve() -> object:
        found = [it for it in pages(f"{repo.path}/issues/comments") if "Lucky Star" in it["body"]]
        for comment in found:
            repo.delete(f"/issues/comments/{comment['id']}")
        return len(found)

    return solve


@scene("acme/toolbox")
def toolbox() -> Solution:
    lost = "jobs/backup.conf"
    files = {lost: "# Sauvegarde générale\nkeep_days = 7\n", "jobs/fax.conf": "retries = 2\n"}
    repo = Repo("acme/toolbox", files=README | files)
    repo.replace(lost, "7\n", "35\ncompress = zstd\n", user="carol", message="Keep more")
    gone = [
        {"operation": "delete", "path": it, "sha": repo.get(f"/contents/{it}")["sha"]}
        for it in files
    ]
    repo.post("/contents", "bob", files=gone, message="Clear out unused jobs")
    repo.post("/contents/jobs/report.conf", "dave", content=encoded("hour = 6\n"))

    def solve() -> None:
        before = repo.get(f"/commits?path={lost}")[0]["parents"][0]["sha"]
        repo.post(f"/contents/{lost}", content=encoded(repo.read(f"{lost}?ref={before}")))

    return solve


@scene("acme/migration")
def migration() -> Solution:
    repo = Repo("acme/migration")
    items = ""
    for n, part in enumerate(["Accounts", "Orders", "Invoices", "Images", "Reviews"], 1):
        repo.issue(f"Move the {part.lower()}", closed=n in (1, 3, 5))
        items += f"- [{'x' if n in (1, 2) else ' '}] #{n} {part}\n"
    body = f"What is left before the old cluster goes:\n\n{items}\nAsk Søren before any downtime."
    repo.issue("Tracking: leave the old cluster", to="alice", body=body)

    def solve() -> None:
        def box(item: re.Match[str]) -> str:
            done = repo.get(f"/issues/{item[1]}")["state"] == "closed"
            return f"[{'x' if done else ' '}] #{item[1]}"

        repo.patch("/issues/6", body=re.sub(r"\[.\] #(\d+)", box, repo.get("/issues/6")["body"]))

    return solve


@scene("acme/driver")
def driver() -> Solution:
    repo = Repo("acme/driver", files={"VERSION": "1.4.0\n"})
    repo.post("/tags", tag_name="v1.4.0", target="main")
    repo.post("/contents/usb.txt", content=encoded("Reset\n"), message="Reset the port on resume")
    repo.replace("VERSION", "1.4.0", "1.4.1", message="Bump the version to 1.4.1")
    repo.post("/contents/bluetooth.txt", content=encoded("Pair\n"), message="Begin on Bluetooth")
    repo.post("/tags", tag_name="v1.4.1", target="main")

    def solve() -> None:
        repo.delete("/tags/v1.4.1")
        repo.post("/tags", tag_name="v1.4.1", target=repo.get("/commits?path=VERSION")[0]["sha"])
        repo.post("/tag_protections", name_pattern="v*", whitelist_usernames=["alice"])

    return solve
