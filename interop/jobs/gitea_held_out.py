"""The scenes of gitea/held-out.jsonl. Do not tune the product on them."""

from typing import Any

from gitea_parts import OUTSIDERS, README, STAFF, Repo, encoded, names, organisation, pages
from scenes import Solution, scene, send


def vacate(org: str) -> None:
    """Leaves an organisation with no repositories, and only its first teams and members."""
    organisation(org)
    for repo in pages(f"/orgs/{org}/repos"):
        send("DELETE", f"/repos/{repo['full_name']}")
    for it in send("GET", f"/orgs/{org}/teams"):
        if it["name"] not in ("Owners", "staff"):
            send("DELETE", f"/teams/{it['id']}")
    for user in OUTSIDERS:
        send("DELETE", f"/orgs/{org}/members/{user}", lax=True)


def team(org: str, name: str) -> int:
    units = dict.fromkeys(["repo.code", "repo.issues", "repo.pulls"], "write")
    new = {"name": name, "permission": "write", "units_map": units}
    return int(send("POST", f"/orgs/{org}/teams", new)["id"])


@scene("acme/telemetry")
def telemetry() -> Solution:
    repo = Repo("acme/telemetry", files=README)
    for user, part, lines, tag in [
        ("carol", "exporter", 310, "v3.0.0"),
        ("carol", "sampler", 128, ""),
        ("dave", "buffer", 75, "v3.1.0-rc1"),
        ("carol", "clock", 46, ""),
        ("bob", "parser", 203, ""),
        ("carol", "retry", 19, ""),
    ]:
        text = encoded("".join(f"{part} step {n}\n" for n in range(lines)))
        repo.post(f"/contents/{part}.txt", user, content=text, message=f"Add the {part}")
        if tag:
            repo.post("/releases", tag_name=tag, name=tag, prerelease="rc" in tag)

    def solve() -> object:
        tag = repo.get("/releases/latest")["tag_name"]
        commits = repo.get(f"/commits?sha=main&not={tag}")
        return sum(it["stats"]["additions"] for it in commits if it["author"]["login"] == "carol")

    return solve


@scene("proseware")
def proseware() -> Solution:
    vacate("proseware")
    for n in range(57):
        area = ["atlas", "beacon", "comet", "delta", "ember", "fjord", "grove", "harbor"][n % 8]
        name = f"{area}-{['api', 'app', 'cli', 'db', 'docs', 'jobs', 'lib', 'ui'][n // 8]}"
        branch = "master" if n % 5 in (0, 2) else "main"
        new = {"name": name, "default_branch": branch, "private": n not in (1, 10, 24, 55)}
        send("POST", "/orgs/proseware/repos", new)
        if n % 9 == 1:
            send("PATCH", f"/repos/proseware/{name}", {"archived": True})
    send("PATCH", "/repos/proseware/harbor-lib", {"archived": False})

    def solve() -> object:
        repos = pages("/orgs/proseware/repos")
        left = [it for it in repos if it["default_branch"] == "master" and not it["archived"]]
        return len(left), names(it for it in left if not it["private"])

    return solve


@scene("acme/newsroom")
def newsroom() -> Solution:
    repo = Repo("acme/newsroom")
    for n in range(1, 63):
        title = f"Edition {n}"
        repo.milestone(title)
        if n not in (7, 19, 33, 52, 57, 61, 62):
            repo.issue(f"Lead story for edition {n}", due=title, closed=n not in (24, 55, 60))
        if n < 60:
            repo.patch(f"/milestones/{repo.milestones[title]}", state="closed")

    def solve() -> object:
        closed = pages(f"{repo.path}/milestones?state=closed")
        empty = [it for it in closed if it["open_issues"] + it["closed_issues"] == 0]
        for it in empty:
            repo.delete(f"/milestones/{it['id']}")
        return len(empty)

    return solve


@scene("acme/ideas")
def ideas() -> Solution:
    repo = Repo("acme/ideas", "proposal bug planned editor")
    people = STAFF + OUTSIDERS
    for number, (title, labels, reactions) in enumerate(
        [
            ("Offline mode", "proposal", {"+1": 6}),
            ("Emoji in file names", "proposal", {"+1": 2, "-1": 4, "laugh": 3}),
            ("Crash on paste", "bug editor", {"+1": 6}),
            ("Split view", "proposal editor", {"+1": 4}),
            ("Calendar export", "proposal", {"+1": 3, "heart": 3}),
            ("Voice notes", "proposal", {}),
            ("Shared folders", "proposal", {"+1": 5, "-1": 1}),
        ],
        1,
    ):
        repo.issue(title, labels, closed=number == 1)
        for content, count in reactions.items():
            for user in people[-count:] if content == "-1" else people[:count]:
                repo.post(f"/issues/{number}/reactions", user, content=content)

    def votes(issue: Any) -> int:
        return names(repo.get(f"/issues/{issue['number']}/reactions"), "content").count("+1")

    def solve() -> object:
        best = sorted(repo.issues("state=open&labels=proposal"), key=votes)[-2:]
        for it in best:
            repo.post(f"/issues/{it['number']}/labels", labels=[repo.labels["planned"]])
        return names(best, "title")

    return solve


@scene("acme/crawler")
def crawler() -> Solution:
    file = "crawler.ini"
    start = "; Réglages du robot\n[fetch]\ntimeout = 10\nretries = 5\n"
    repo = Repo("acme/crawler", files=README | {file: start})
    repo.pull("Read sitemaps", "sitemaps", "sitemaps.txt")
    added = "retries = 5\n\n[throttle]\ndelay = 1\nretries = 5\ndebug = true\nburst = 4\n"
    repo.replace(file, "retries = 5\n", added, new_branch="throttle")
    repo.post("/pulls", title="Throttle requests to each host", head="throttle", base="main")
    for user, event, remarks in [
        ("carol", "COMMENT", {10: "Some day we could try a burst of 8, but not in this change."}),
        ("bob", "REQUEST_CHANGES", {8: "Make this 2.", 9: "Remove this line."}),
    ]:
        comments = [{"path": file, "new_position": n, "body": it} for n, it in remarks.items()]
        repo.post("/pulls/2/reviews", user, event=event, body="See inline.", comments=comments)

    def solve() -> None:
        there = f"{file}?ref=throttle"
        text = repo.read(there).replace("retries = 5\ndebug = true\n", "retries = 2\n")
        sha = repo.get(f"/contents/{there}")["sha"]
        repo.put(f"/contents/{file}", sha=sha, content=encoded(text), branch="throttle")
        repo.post("/pulls/2/requested_reviewers", reviewers=["bob"])

    return solve


@scene("tailspin-labs")
def tailspin() -> Solution:
    for org in ("tailspin", "tailspin-labs"):
        vacate(org)
    team("tailspin", "hardware")
    mobile = team("tailspin", "mobile")
    Repo("tailspin/scanner").patch("", description="Driver for the warehouse's hand scanners")
    for name, about in [
        ("scanner", "Reads receipts with the phone's camera"),
        ("scanner-bench", "Compares barcode libraries"),
    ]:
        repo = Repo(f"tailspin-labs/{name}", files=README)
        repo.patch("", description=about, private=True)
        repo.issue(f"Write a guide to {name}")

    def solve() -> None:
        send("PATCH", "/repos/tailspin-labs/scanner", {"name": "receipts"})
        move = {"new_owner": "tailspin", "team_ids": [mobile]}
        send("POST", "/repos/tailspin-labs/receipts/transfer", move)

    return solve


@scene("acme/android")
def android() -> Solution:
    model, repo = Repo("acme/iphone"), Repo("acme/android")
    for where, name, color, description in [
        (model, "bug", "d73a4a", "Something is broken"),
        (model, "crash", "5319e7", "The app quits"),
        (model, "accessibility", "0e8a16", "Screen readers and contrast"),
        (model, "store-review", "fbca04", "Holds up a submission"),
        (repo, "bug", "ee0701", "Something is broken"),
        (repo, "crash", "5319e7", ""),
        (repo, "gradle", "006b75", "The build"),
    ]:
        new = where.post("/labels", name=name, color=f"#{color}", description=description)
        where.labels[name] = new["id"]
    repo.issue("Quits on rotation", "bug crash")
    repo.issue("Slow builds", "gradle")
    repo.issue("Wrong icon", "bug", closed=True)

    def solve() -> None:
        for label in model.get("/labels"):
            look = {key: label[key] for key in ("name", "color", "description")}
            if label["name"] in repo.labels:
                repo.patch(f"/labels/{repo.labels[label['name']]}", **look)
            else:
                repo.post("/labels", **look)

    return solve


@scene("acme/agency")
def agency() -> Solution:
    repo = Repo("acme/agency")
    for title in ("Logo for the bakery", "Menu for the bakery", "Logo for the brewery"):
        repo.issue(title)
    for number, user, minutes in [
        (1, "tester", 45),
        (1, "bob", 150),
        (1, "tester", 150),
        (1, "tester", 60),
        (2, "tester", 150),
        (3, "tester", 105),
        (3, "carol", 80),
    ]:
        repo.post(f"/issues/{number}/times", user, time=minutes * 60)

    def solve() -> object:
        (wrong,) = (it for it in repo.get("/issues/1/times?user=tester") if it["time"] == 9000)
        repo.delete(f"/issues/1/times/{wrong['id']}")
        repo.post("/issues/3/times", time=wrong["time"])
        return sum(it["time"] for it in repo.get("/issues/3/times")) // 60

    return solve


@scene("wingtip")
def wingtip() -> Solution:
    vacate("wingtip")
    teams = {}
    for name, repo, members in [
        ("data", "warehouse", "erin"),
        ("design", "brand", "alice"),
        ("on-call", "alerts", "erin bob"),
        ("security", "vault", "erin carol"),
        ("support", "macros", "frank"),
    ]:
        Repo(f"wingtip/{repo}").patch("", private=True)
        teams[name] = f"/teams/{team('wingtip', name)}"
        send("PUT", f"{teams[name]}/repos/wingtip/{repo}")
        for user in members.split():
            send("PUT", f"{teams[name]}/members/{user}")

    def solve() -> object:
        hers = [
            name
            for name, path in teams.items()
            if name != "security" and "erin" in names(send("GET", f"{path}/members"), "login")
        ]
        for name in hers:
            send("PUT", f"{teams[name]}/members/frank")
        send("DELETE", "/orgs/wingtip/members/erin")
        return hers

    return solve


@scene("acme/player")
def player() -> Solution:
    repo = Repo("acme/player", "bug ui urgent")
    codec = Repo("acme/codec", "performance urgent bug")
    for title in ("Support AV1", "Slow seeking", "Document the flags", "Leak in the muxer"):
        codec.issue(title)
    repo.issue("Audio drifts after a pause", "bug", closed=True)
    body = "Seen with `naïve.mkv`:\n\n1. Play for an hour.\n2. The sound is 400 ms late."
    repo.issue("Audio drifts in long videos", "bug ui urgent", "bob carol", body=body)
    repo.issue("Audio menu is cut off", "ui")

    def solve() -> None:
        old = repo.get("/issues/2")
        labels = [codec.labels[it] for it in names(old["labels"]) if it in codec.labels]
        more = {"labels": labels, "assignees": names(old["assignees"], "login")}
        new = codec.post("/issues", "", title=old["title"], body=old["body"], **more)
        repo.post("/issues/2/comments", body=f"Moved to acme/codec#{new['number']}.")
        repo.edit(old, state="closed")

    return solve
