"""The scenes of gitea/open.jsonl about issues, with their labels, milestones and times."""

from collections import Counter

from gitea_parts import STAFF, Repo, names, pages
from scenes import Solution, scene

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


@scene("acme/scheduler")
def scheduler() -> Solution:
    repo = Repo("acme/scheduler")
    for n, people in enumerate(["bob", "bob alice", "dave", "bob", "bob dave"]):
        repo.issue(f"Task queue {n + 1} stalls", to=people, closed=n == 3)

    def solve() -> None:
        for issue in repo.issues("assigned_by=bob"):
            others = set(names(issue["assignees"], "login")) - {"bob"}
            repo.edit(issue, assignees=[*others, "carol"])

    return solve


@scene("acme/inbox")
def inbox() -> Solution:
    repo = Repo("acme/inbox", "bug question")
    repo.milestone("Next")
    for n in range(67):
        label = ["bug", "", "question", "", ""][n % 5]
        due = "Next" if n % 4 == 0 else ""
        repo.issue(f"Report from customer {n + 100}", label, due=due, closed=n % 13 == 6)
    return lambda: sum(not it["labels"] and not it["milestone"] for it in repo.issues())


@scene("acme/roadmap")
def roadmap() -> Solution:
    repo = Repo("acme/roadmap", "feature bug")
    repo.milestone("Summer")
    repo.issue("Shared folders", "feature")
    repo.issue("Audit trail", "feature", due="Summer")
    repo.issue("Dates are off by a day", "bug")
    repo.issue("Bulk import", "feature")
    repo.issue("Fax support", "feature", closed=True)

    def solve() -> None:
        repo.milestone("Autumn", due_on="2031-10-15T12:00:00Z")
        for issue in repo.issues("labels=feature"):
            if not issue["milestone"]:
                repo.edit(issue, milestone=repo.milestones["Autumn"])

    return solve


@scene("acme/status")
def status() -> Solution:
    repo = Repo("acme/status")
    repo.issue("Slow dashboards")
    repo.issue("Planned database maintenance")
    notice = "The window is Tuesday at 22:00 UTC. Expect ten minutes of downtime."
    repo.post("/issues/2/comments", "alice", body="Is Tuesday confirmed?")
    comment = repo.post("/issues/2/comments", body=notice)["id"]

    def solve() -> None:
        repo.patch(f"/issues/comments/{comment}", body=notice.replace("Tuesday", "Thursday"))
        repo.post("/issues/2/pin")

    return solve


@scene("acme/importer")
def importer() -> Solution:
    repo = Repo("acme/importer")
    for n in range(1, 61):
        if n in (2, 9, 33, 58):
            repo.issue(f"Row {n * 37} is rejected", body="Seen in version 0.9.", user="dave")
        else:
            body = "Seen in version 0.9." if n % 20 == 0 else "Seen in version 1.4."
            repo.issue(f"Row {n * 37} is rejected", body=body, user="dave" if n % 20 else "bob")

    def solve() -> object:
        found = [it for it in repo.issues("created_by=dave") if "0.9" in it["body"]]
        for issue in found:
            repo.edit(issue, state="closed")
        return len(found)

    return solve
