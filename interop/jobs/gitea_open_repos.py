"""The scenes of gitea/open.jsonl about files, pull requests, releases, settings and access."""

import base64
from itertools import pairwise

from gitea_parts import README, Repo, encoded, names
from scenes import Solution, scene, send


@scene("acme/handbook")
def handbook() -> Solution:
    leave = (
        "# Leave\n\nEveryone gets 25 days of paid holiday a year.\n\n"
        "Ask at least 25 days ahead for more than two weeks.\n\nQuestions go to Zoë.\n"
    )
    repo = Repo("acme/handbook", files={"people/leave.md": leave, "people/pay.md": "# Pay\n"})
    return lambda: repo.replace("people/leave.md", "25 days of", "28 days of")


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


@scene("acme/infra")
def infra() -> Solution:
    repo = Repo("acme/infra", files=README)
    rule = {"enable_status_check": True, "status_check_contexts": ["ci/plan", "ci/lint"]}
    repo.post("/branch_protections", "", rule_name="main", required_approvals=1, **rule)

    def solve() -> None:
        repo.patch("/branch_protections/main", required_approvals=2, **rule)
        repo.post("/branch_protections", "", rule_name="staging", required_approvals=1, **rule)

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
