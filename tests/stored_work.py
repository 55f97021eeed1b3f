"""One record of each kind, and projects in the layouts that they have to survive."""

from workspace import Workspace

SERVICE = """
#- synapses.json
{}
#- pkg/tax.py
RATE = 0.2

def vat(net):
    return round(net * RATE, 2)
#- pkg/cart.py
def total(prices):
    return sum(prices)
"""


def service(root):
    root.mkdir(parents=True, exist_ok=True)
    return Workspace(root).load(SERVICE)


def fill(project):
    project.memory.save("Round once.", symbols="vat")
    project.memory.save("Keep it small.", files="pkg")
    project.adrs.upsert("Use cents", status="draft", linked_files="pkg/tax.py")
    project.tasks.create("New rate", targets="pkg/tax.py")
    project.claims.claim("pkg/tax.py", agent="ann")
    project.phase("review")
    project.drift.check("round the tax", "advancing", 5, agent="ann")
    return project


def shared_work(project):
    """Return the paths of what all worktrees share, as the commands list them."""
    episodes = project.memory.list().data["episodes"]
    return {
        "episodes": sorted((path, each["stale"]) for each in episodes for path in each["symbols"] + each["files"]),
        "drafts": [path for adr in project.adrs.list().data["adrs"] for path in adr["linked_files"]],
        "tasks": [path for task in project.tasks.overview().data["tasks"] for path in task["targets"]],
        "claims": claimed(project),
    }


def claimed(project):
    return sorted(claim["target"] for claim in project.claims.list().data["claims"])


def work_at(file="pkg/tax.py", folder="pkg"):
    episodes = sorted([(folder, False), (f"{file}::vat", False)])
    return {"episodes": episodes, "drafts": [file], "tasks": [file], "claims": [file]}


NO_WORK = {"episodes": [], "drafts": [], "tasks": [], "claims": []}


def assert_shared(project, file="pkg/tax.py", folder="pkg"):
    """It is listed, exported, enforced and in packets."""
    assert shared_work(project) == work_at(file, folder)
    exported = project.export_state().data
    assert [len(exported[table]) for table in ("episodes", "adr_drafts", "tasks")] == [2, 1, 1]
    assert not project.claims.claim(file, agent="bob").data["granted"]
    packet = project.context(entity="vat", phase="planning").data
    assert [len(packet[section]) for section in ("episodes", "claims", "adrs")] == [2, 1, 1]


def assert_whole(project):
    assert_shared(project)
    assert project.phase().data["phase"] == "review"
    assert project.drift.check("round the tax", "advancing", 4, agent="ann").data["verdict"] != "grounded"


def add_submodule(outer, inner, path):
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", str(inner.root), path)
    check_out_submodules(outer.commit())
    return Workspace(outer.root / path)


def check_out_submodules(project):
    project.git("-c", "protocol.file.allow=always", "submodule", "update", "--quiet", "--init", "--recursive")
    return project
