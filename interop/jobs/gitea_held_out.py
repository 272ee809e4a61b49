"""The scenes of gitea/held-out.jsonl. Do not tune the product on them."""

from itertools import pairwise

from gitea_parts import Repo, encoded, names
from scenes import Solution, scene

README = {"README.md": "# Read me\n"}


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


@scene("acme/website")
def website() -> Solution:
    guide = "# Setting up\n\n1. Install the café theme.\n2. Run `make serve`.\n"
    readme = "# Website\n\nSee [the guide](docs/setup.md) and [the FAQ](docs/faq.md).\n"
    files = {"docs/setup.md": guide, "docs/faq.md": "# FAQ\n", "README.md": readme}
    repo = Repo("acme/website", files=files)

    def solve() -> None:
        repo.post("/contents/docs/install.md", content=encoded(repo.read("docs/setup.md")))
        repo.delete("/contents/docs/setup.md", sha=repo.get("/contents/docs/setup.md")["sha"])
        repo.replace("README.md", "setup.md", "install.md")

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


@scene("acme/sdk")
def sdk() -> Solution:
    repo = Repo("acme/sdk", files=README)
    for tag in ("v1.9.0", "v2.0.0-rc1", "v2.0.0-rc2", "v2.1.0-rc1"):
        repo.post("/releases", tag_name=tag, name=tag, prerelease="rc" in tag)
    notes = "Streams replace callbacks."
    repo.post("/releases", tag_name="v2.0.0", name="Two", body=notes, draft=True)

    def solve() -> None:
        for release in repo.get("/releases"):
            if release["draft"]:
                repo.patch(f"/releases/{release['id']}", draft=False)
            elif release["tag_name"].startswith("v2.0.0-"):
                repo.delete(f"/releases/{release['id']}")

    return solve


@scene("acme/checkout")
def checkout() -> Solution:
    repo = Repo("acme/checkout", files=README)
    repo.pull("Tidy the settings", "tidy", "config/dev.yaml")
    repo.pull("Small clean-up", "clean", "config/prod.yaml", "dave")
    repo.pull("Describe the prod setup", "describe", "docs/prod.md")
    return lambda: repo.post(
        "/pulls/2/reviews", event="REQUEST_CHANGES", body="Frozen until Monday."
    )


@scene("contoso")
def contoso() -> Solution:
    topics = {"fax": "deprecated", "pager": "deprecated", "chat": "core", "telex": "deprecated"}
    repos = {name: Repo(f"contoso/{name}") for name in topics}
    for name, repo in repos.items():
        repo.put("/topics", topics=[topics[name]])
    repos["pager"].issue("Move the last customer off")
    repos["telex"].issue("Switch it off", closed=True)

    def solve() -> object:
        old = [it for it in repos if "deprecated" in repos[it].get("/topics")["topics"]]
        for name in old:
            if not repos[name].issues():
                repos[name].patch("", archived=True)
        return [it for it in old if repos[it].issues()]

    return solve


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


@scene("acme/storage")
def storage() -> Solution:
    repo = Repo("acme/storage", files={"limits.toml": "max_upload_mb = 64\nmax_files = 900\n"})
    repo.replace("limits.toml", "= 64", "= 384", user="carol", message="Tune the limits")
    repo.replace("limits.toml", "= 900", "= 950", user="dave", message="Adjust uploads")

    def solve() -> object:
        def upload_limit(commit: str) -> str:
            return repo.read(f"limits.toml?ref={commit}").splitlines()[0]

        commits = repo.get("/commits?path=limits.toml")
        return next(
            (new["author"]["login"], upload_limit(old["sha"]), upload_limit(new["sha"]))
            for new, old in pairwise(commits)
            if upload_limit(new["sha"]) != upload_limit(old["sha"])
        )

    return solve
