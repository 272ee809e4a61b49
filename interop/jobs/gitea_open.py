"""The scenes of gitea/open.jsonl."""

import base64
from collections import Counter

from gitea_parts import STAFF, Repo, encoded, names, pages
from scenes import Solution, scene, send

README = {"README.md": "# Read me\n"}
AREAS = ["Login", "Export", "Search", "Upload", "Billing", "Profile", "Sync"]


@scene("acme/web")
def web() -> Solution:
    repo = Repo("acme/web", "bug feature")
    repo.issue("Footer overlaps the form", "bug")
    repo.issue("Session ends too soon", "bug", to="alice")
    repo.issue("Add a sitemap", "feature")
    repo.issue("Logo is blurred", "bug")
    repo.issue("Old menu flickers", "bug", closed=True)
    repo.issue("Bug bounty page", "feature")
    repo.issue("Search box loses focus", "bug feature")
    repo.issue("Wrong currency sign", "bug", to="bob carol")

    def solve() -> object:
        found = [it for it in repo.issues("labels=bug") if not it["assignees"]]
        for issue in found:
            repo.edit(issue, state="closed")
        return len(found)

    return solve


@scene("acme/billing")
def billing() -> Solution:
    repo = Repo("acme/billing", "bug urgent feature question")
    repo.milestone("Winter release")
    repo.milestone("Spring release")
    repo.issue("Add credit notes", "feature")
    return lambda: repo.issue(
        "Invoices show the wrong VAT", "bug urgent", to="alice", due="Spring release"
    )


@scene("acme/handbook")
def handbook() -> Solution:
    leave = (
        "# Leave\n\nEveryone gets 25 days of paid holiday a year.\n\n"
        "Ask at least 25 days ahead for more than two weeks.\n\nQuestions go to Zoë.\n"
    )
    repo = Repo("acme/handbook", files={"people/leave.md": leave, "people/pay.md": "# Pay\n"})
    return lambda: repo.replace("people/leave.md", "25 days of", "28 days of")


@scene("acme/helpdesk")
def helpdesk() -> Solution:
    repo = Repo("acme/helpdesk")
    for n in range(68):
        # The newest page alone points at someone else.
        user = "carol" if n < 19 else "bob" if n > 54 else STAFF[n % 4]
        repo.issue(f"{AREAS[n % 7]} fails for account {400 + n}", user=user, closed=n % 17 == 3)
    return lambda: Counter(it["user"]["login"] for it in repo.issues()).most_common(1)


@scene("acme/mobile")
def mobile() -> Solution:
    repo = Repo("acme/mobile", "feature ios android needs-design")
    repo.issue("Offline drafts", "feature")
    repo.issue("Dark mode for the widget", "feature", closed=True)
    repo.issue("Support dark mode", "feature ios")

    def solve() -> None:
        repo.post("/issues/3/labels", labels=[repo.labels["needs-design"]])
        repo.post("/issues/3/comments", body="Waiting for mock-ups.")

    return solve


@scene("acme/api")
def api() -> Solution:
    settings = "[server]\nport = 8080\nrequest_timeout = 30\n\n[db]\nconnect_timeout = 30\n"
    repo = Repo("acme/api", files={"config/app.toml": settings})

    def solve() -> None:
        old, new = "request_timeout = 30", "request_timeout = 60"
        repo.replace("config/app.toml", old, new, new_branch="longer-timeout")
        repo.post("/pulls", title="Raise the request timeout", head="longer-timeout", base="main")
        repo.post("/pulls/1/requested_reviewers", reviewers=["bob"])

    return solve


@scene("acme/payments")
def payments() -> Solution:
    repo = Repo("acme/payments", files=README)
    repo.pull("Retry failed charges", "retries", "retries.txt")
    repo.pull("Round half to even", "rounding", "rounding.txt")
    repo.pull("Drop cheques", "cheques", "cheques.txt")
    repo.post("/pulls/1/reviews", "bob", event="REQUEST_CHANGES", body="Needs a limit.")
    repo.post("/pulls/2/reviews", "carol", event="APPROVED", body="Fine.")
    return lambda: repo.merge(2, "squash", delete_branch_after_merge=True)


@scene("acme/cli")
def cli() -> Solution:
    repo = Repo("acme/cli", files=README)
    repo.milestone("1.1")
    repo.milestone("1.2")
    repo.issue("Colour output", due="1.1", closed=True)
    repo.issue("Shell completions", due="1.2", closed=True)
    repo.issue("Faster start-up", due="1.2", closed=True)
    repo.issue("Plugin system")

    def solve() -> None:
        notes = "\n".join(names(repo.issues("state=closed&milestones=1.2"), "title"))
        repo.post("/releases", tag_name="v1.2.0", target_commitish="main", body=notes)
        repo.patch(f"/milestones/{repo.milestones['1.2']}", state="closed")

    return solve


@scene("acme/search")
def search() -> Solution:
    repo = Repo("acme/search")
    for sprint in (7, 8, 9):
        repo.milestone(f"Sprint {sprint}")
    for n, sprint in enumerate([7, 7, 8, 7, 7, 9, 7]):
        repo.issue(f"Index the {AREAS[n]} page", due=f"Sprint {sprint}", closed=n in (1, 4))

    def solve() -> None:
        for issue in repo.issues("milestones=Sprint+7"):
            repo.edit(issue, milestone=repo.milestones["Sprint 8"])
        repo.patch(f"/milestones/{repo.milestones['Sprint 7']}", state="closed")

    return solve


@scene("acme/infra")
def infra() -> Solution:
    repo = Repo("acme/infra", files=README)
    rule = {"enable_status_check": True, "status_check_contexts": ["ci/plan", "ci/lint"]}
    repo.post("/branch_protections", "", rule_name="main", required_approvals=1, **rule)

    def solve() -> None:
        repo.patch("/branch_protections/main", required_approvals=2, **rule)
        repo.post("/branch_protections", "", rule_name="staging", required_approvals=1, **rule)

    return solve


@scene("acme/design")
def design() -> Solution:
    repo = Repo("acme/design", "bug defect icons")
    repo.issue("Arrow points the wrong way", "defect icons")
    repo.issue("Contrast is too low", "bug")
    repo.issue("Grid is off by one", "defect", closed=True)
    repo.issue("New calendar icon", "icons")
    repo.issue("Font fails to load", "defect")

    def solve() -> None:
        for issue in repo.issues("state=all&labels=defect"):
            repo.post(f"/issues/{issue['number']}/labels", labels=[repo.labels["bug"]])
        repo.delete(f"/labels/{repo.labels['defect']}")

    return solve


@scene("acme/legacy")
def legacy() -> Solution:
    repo = Repo("acme/legacy", files=README)
    for branch in ("fix-dates", "new-parser", "try-cache", "fix-paths"):
        repo.pull(f"Work on {branch}", branch, f"{branch}.txt")
    repo.merge(1)
    repo.merge(4)
    repo.patch("/pulls/3", state="closed")

    def solve() -> None:
        for pull in repo.get("/pulls?state=closed"):
            if pull["merged"]:
                repo.delete(f"/branches/{pull['head']['label']}")

    return solve


@scene("northwind")
def northwind() -> Solution:
    Repo("northwind/site")
    Repo("northwind/payroll")
    for team in send("GET", "/orgs/northwind/teams"):
        if team["name"] not in ("Owners", "staff"):
            send("DELETE", f"/teams/{team['id']}")

    def solve() -> None:
        new = {"name": "auditors", "permission": "read", "units_map": {"repo.code": "read"}}
        team = send("POST", "/orgs/northwind/teams", new)["id"]
        for part in ("members/erin", "members/frank", "repos/northwind/site"):
            send("PUT", f"/teams/{team}/{part}")

    return solve


@scene("acme/analytics")
def analytics() -> Solution:
    repo = Repo("acme/analytics")
    repo.put("/topics", topics=["beta", "python", "metrics"])
    repo.patch("", description="Usage reports for the sales team (beta)")

    def solve() -> None:
        repo.put("/topics", topics=["stable", "python", "metrics"])
        repo.patch("", description="Usage reports for the sales team")

    return solve


@scene("acme/gateway")
def gateway() -> Solution:
    repo = Repo("acme/gateway", files=README)
    for name, value in [("DEPLOY_REGIONS", "eu-west,us-east"), ("REPLICAS", "3"), ("TIER", "a")]:
        repo.post(f"/actions/variables/{name}", value=value)

    def solve() -> None:
        repo.put("/actions/variables/DEPLOY_REGIONS", value="eu-west,us-east,ap-south")
        repo.put("/actions/variables/REPLICAS", value="6")

    return solve


@scene("acme/runbooks")
def runbooks() -> Solution:
    repo = Repo("acme/runbooks")
    rota = "# Rota\n\n- Week 1: alice\n- Week 2: bob\n"
    repo.post("/wiki/new", title="Home", content_base64=encoded("Start here.\n"))
    repo.post("/wiki/new", title="Rota", content_base64=encoded(rota))

    def solve() -> None:
        text = base64.b64decode(repo.get("/wiki/page/Rota")["content_base64"]).decode()
        new = encoded(text + "- Week 3: carol\n")
        repo.patch("/wiki/page/Rota", title="Rota", content_base64=new)

    return solve


@scene("acme/consulting")
def consulting() -> Solution:
    repo = Repo("acme/consulting", "billable internal")
    for n, label in enumerate(["billable", "internal", "billable", "billable"]):
        repo.issue(f"{AREAS[n]} workshop", label, to="bob alice", closed=n == 2)
    for n, user, hours in [(1, "bob", 5), (1, "alice", 2), (2, "bob", 4), (3, "bob", 9)]:
        repo.post(f"/issues/{n}/times", user, time=hours * 3600)
    repo.post("/issues/4/times", "bob", time=3 * 3600)

    def solve() -> object:
        billable = names(repo.issues("state=all&labels=billable"), "id")
        times = [it for it in pages(f"{repo.path}/times") if it["issue"]["id"] in billable]
        return sum(it["time"] for it in times if it["user_name"] == "bob") // 3600

    return solve


@scene("acme/desktop")
def desktop() -> Solution:
    repo = Repo("acme/desktop", "regression wontfix")
    for n in range(66):
        labels = ("regression " if n % 9 else "") + ("wontfix" if n % 5 == 2 else "")
        repo.issue(f"{AREAS[n % 7]} broke in build {900 + n}", labels, closed=n % 22 != 1)
    query = "state=closed&labels=regression"
    return lambda: sum("wontfix" not in names(it["labels"]) for it in repo.issues(query))


@scene("acme/storefront")
def storefront() -> Solution:
    repo = Repo("acme/storefront", "bug duplicate")
    repo.issue("Basket empties after signing in", "bug", body="Add an item, sign in: it is gone.")
    repo.issue("Basket icon is too small", "bug")
    repo.issue("Cannot sign in with a passkey", "bug")
    repo.issue("Items vanish from my cart when I log in", "bug", user="dave")

    def solve() -> None:
        repo.post("/issues/4/comments", body="Duplicate of #1")
        repo.post("/issues/4/labels", labels=[repo.labels["duplicate"]])
        repo.patch("/issues/4", state="closed")

    return solve


@scene("acme/portal")
def portal() -> Solution:
    repo = Repo("acme/portal")
    for user in ("erin", "frank"):
        repo.put(f"/collaborators/{user}", permission="write")
    repo.issue("Supplier login", to="erin")
    repo.issue("Price list upload", to="bob")
    repo.issue("Order history", to="erin")

    def solve() -> None:
        for issue in repo.issues("assigned_by=erin"):
            repo.edit(issue, assignees=["alice"])
        repo.delete("/collaborators/erin")
        repo.put("/collaborators/frank", permission="read")

    return solve
