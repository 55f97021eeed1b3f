"""Records are read as people keep them, and written so that nothing of theirs is lost."""

import random
from datetime import date

import pytest

from synapses import SynapsesError

TODAY = date.today()
FORMATS = {
    "nygard": """
#- doc/adr/0007-use-mysql.md
# 7. Use MySQL

Date: 2020-01-01

## Status

Superceded by [9. Use PostgreSQL](0009-use-postgresql.md)

## Decision

MySQL.
#- doc/adr/0009-use-postgresql.md
# 9. Use PostgreSQL

## Status

Accepted

Supercedes [7. Use MySQL](0007-use-mysql.md)

## Context

Locks.

## Decision

PostgreSQL.
""",
    "madr2": """
#- docs/adr/0007-use-mysql.md
# Use MySQL

* Status: superseded by [ADR-0009](0009-use-postgresql.md)
#- docs/adr/0009-use-postgresql.md
# Use PostgreSQL

* Status: accepted <!-- optional -->
* Deciders: the team

## Context and Problem Statement

Locks.

## Decision Outcome

PostgreSQL.

### Positive Consequences <!-- optional -->

* Fewer locks.
#- docs/adr/template.md
# [short title]

* Status: [proposed | accepted]
""",
    "madr": """
#- docs/decisions/0007-use-mysql.md
---
status: superseded by ADR-0009
---
# Use MySQL
#- docs/decisions/0009-use-postgresql.md
---
# These are optional.
status: "accepted"
date: 2020-01-01
---

# Use PostgreSQL

## Decision Outcome

PostgreSQL.
#- docs/decisions/adr-template.md
# {short title}
""",
    "log4brains": """
#- .log4brains.yml
project:
  name: shop
  adrFolder: ./notes/why
#- notes/why/20200101-use-mysql.md
# Use MySQL

- Status: superseded by [20200202-use-postgresql](20200202-use-postgresql.md)
#- notes/why/20200202-use-postgresql.md
# Use PostgreSQL

- Status: accepted

## Decision Outcome

PostgreSQL.

## Links

- Supersedes [20200101-use-mysql](20200101-use-mysql.md)
#- notes/why/index.md
# Knowledge base

Status: accepted
#- notes/why/README.md
# How to
""",
}
CREATED = {
    "nygard": (
        "doc/adr/0010-use-sqlite.md",
        f"# 10. Use SQLite\n\nDate: {TODAY}\n\n## Status\n\nAccepted\n\nSupersedes [",
    ),
    "madr2": ("docs/adr/0010-use-sqlite.md", f"# Use SQLite\n\n* Status: accepted\n* Date: {TODAY}\n\n## Context and"),
    "madr": ("docs/decisions/0010-use-sqlite.md", f"---\nstatus: accepted\ndate: {TODAY}\n---\n\n# Use SQLite\n\n## C"),
    "log4brains": (f"notes/why/{TODAY:%Y%m%d}-use-sqlite.md", "# Use SQLite\n\n- Status: accepted\n- Date: "),
}


def listed(project, *fields):
    return [tuple(adr[field] for field in fields) for adr in project.adrs.list().data["adrs"]]


def supersede_links(project):
    adrs = project.adrs.list().data["adrs"]
    titles = {adr["id"]: adr["title"] for adr in adrs}
    return {
        adr["title"]: (adr["status"], *([titles[id] for id in adr[side]] for side in ("supersedes", "superseded_by")))
        for adr in adrs
    }


def text_of(project, path):
    return (project.root / path).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", FORMATS)
def test_format_is_read_and_a_new_record_follows_it_and_links_both_ways(project, name):
    assert supersede_links(project.load(FORMATS[name])) == {
        "Use MySQL": ("superseded", [], ["Use PostgreSQL"]),
        "Use PostgreSQL": ("accepted", ["Use MySQL"], []),
    }
    old_id, old_path = listed(project, "id", "path")[1]
    before, (path, start) = text_of(project, old_path).splitlines(), CREATED[name]
    assert project.adrs.upsert("Use SQLite", supersedes=old_id, decision="Less to run.").data["path"] == path
    assert text_of(project, path).startswith(start)
    assert f"]({old_path.rpartition('/')[2]})" in text_of(project, path)
    changed = [(a, b) for a, b in zip(before, text_of(project, old_path).splitlines(), strict=True) if a != b]
    assert [("ccepted" in a, "uperseded by [" in b, path.rpartition("/")[2] in b) for a, b in changed] == [(True,) * 3]
    assert supersede_links(project)["Use PostgreSQL"] == ("superseded", ["Use MySQL"], ["Use SQLite"])
    assert project.adrs.upsert("use  sqlite", supersedes=old_id, decision="Less to run.").data["changed"] == []


@pytest.mark.parametrize(
    "folder",
    ["adr", "adrs", "doc/adrs", "docs/ADR", "architecture-decisions", "docs/architecture/decisions", "docs/adr/db"],
)
def test_other_folders_and_names_are_found_and_imitated(project, folder):
    project.write(f"{folder}/ADR-007-cache.md", "# ADR-007: Cache\n\n**Status:** Accepted\n\n## Decision\n\nYes.\n")
    assert listed(project, "number", "title", "status") == [(7, "Cache", "accepted")]
    path = project.adrs.upsert("Queue").data["path"]
    assert path == f"{folder.removesuffix('/db')}/ADR-008-queue.md"
    assert text_of(project, path).startswith(f"# ADR-008: Queue\n\n**Status:** Proposed\n\n**Date:** {TODAY}\n")


@pytest.mark.parametrize(
    ("text", "title", "status"),
    [
        ("# T\n\n```yaml\nstatus: rejected\n```\n\n## Decision\n\nStatus: 404\n", "T", None),
        ("# T\n\n~~~\n## Status\nrejected\n~~~\n<!--\nStatus: draft\n-->\n## Status\n\nAccepted\n", "T", "accepted"),
        ("# T\n\n## Status\n\nOn Ice until Q3\n", "T", "On Ice until Q3"),
        ("# T\n\n## Status\n\nAmended by [2. U](0002-u.md)\n\n**Accepted** (2020-01-01)\n", "T", "accepted"),
        ("# T\n\n## Status\n\nAccepted\n\nSuperseded by [9. Gone](0009-gone.md)\n", "T", "superseded"),
        ("# T\n\n## Status\n\nPartly superseded by ADR-2\n", "T", "Partly superseded by ADR-2"),
        ("# T\n\n## Status\n\nAccepted\n\nSuperseded in part by [2](0002-u.md)\n", "T", "accepted"),
        ("# T\n\n## Status\n\n~~Accepted~~ Deprecated\n", "T", "deprecated"),
        ("# T\n\n## Status\n\n* 2020-01-01 Proposed\n* 2020-02-01 Accepted\n", "T", "accepted"),
        ("---\ntitle: 'ADR001: T'\n---\n## Summary\n\n## Context\n", "T", None),
        ("#\xa0T\n", "T", None),
        ("1. T\n====\n\nStatus\n------\nDEPRECATED\n", "T", "deprecated"),
        ("# 3 retries in C#\n\n| | |\n|-|-|\n| Status | Rejected |\n", "3 retries in C#", "rejected"),
        ("---\ntitle: 'T: u'\nstatus: draft # soon\n---\n## Context\n", "T: u", "draft"),
        ("---\nstatus: a: [b\n---\n# T\n", "T", "a: [b"),
        ('---\nstatus: "{proposed | accepted}"\n---\n# T\n', "T", None),
        ("# T\n\n```\nnever closed\n", "T", None),
        ("# T\n\n## Status\n\nAs of the review:\n\nAccepted\n", "T", "accepted"),
        ("", "Some name", None),
    ],
)
def test_hand_edited_record_is_read_and_takes_a_new_status(project, text, title, status):
    project.write("docs/adr/0001-some-name.md", text)
    assert listed(project, "title", "status") == [(title, status)]
    project.adrs.upsert(id="1", status="Proposed", decision="Do it.")
    assert listed(project, "title", "status") == [(title, "proposed")]


@pytest.mark.parametrize(
    ("status", "other"),
    [
        ("Accepted\n\nSupersedes ADR-1.", "superseded"),
        ("Accepted; supersedes [the old one](0001-a.md)", "superseded"),
        ("Accepted\n\n## Context\n\nThis ADR supersedes 0001.", "superseded"),
        ("Accepted\n\nSupersedes RFC-1 from the wiki.", "accepted"),
        ("Accepted\n\nSupersedes 1 older note.", "accepted"),
        ("Accepted\n\nSupersedes the retry section of [1. A](0001-a.md).", "accepted"),
        ("Accepted\n\n## Context\n\nThis in no way\nsupersedes ADR-1.", "accepted"),
    ],
)
def test_superseding_is_read_only_where_it_is_meant_and_an_update_leaves_the_other_file(project, status, other):
    project.load(f"#- adr/0001-a.md\n# A\n\nStatus: accepted\n#- adr/0002-b.md\n# B\n\n## Status\n\n{status}\n")
    assert listed(project, "status") == [(other,), ("accepted",)]
    assert project.adrs.upsert("B!", consequences="More.").data["changed"] == ["adr/0002-b.md"]


@pytest.mark.parametrize("old", ["Approved by the board, pending review", "Superseded by ADR-8 as the licence changed"])
def test_what_a_person_wrote_as_the_status_stays_beside_the_new_one(project, old):
    project.write("adr/0001-a.md", f"# A\n\n## Status\n\n{old}\n")
    assert project.adrs.upsert("A", status="deprecated").data["status"] == "deprecated"
    assert text_of(project, "adr/0001-a.md") == f"# A\n\n## Status\n\nDeprecated (earlier: {old})\n"


def test_title_in_the_front_matter_and_bold_labels_are_changed_in_place(project):
    text = '---\ntitle: "ADR003: {}"\n---\n## Summary\n\n**Decision:** {}\n\n**Owner:** us\n'
    project.write("adr/adr003-a.md", text.format("Use MySQL", "MySQL."))
    assert project.adrs.upsert("Use MySQL", decision="MariaDB.").data["replaced"] == {"decision": "MySQL."}
    project.adrs.upsert("Use MariaDB", id="3")
    assert text_of(project, "adr/adr003-a.md") == text.format("Use MariaDB", "MariaDB.")


def test_tools_own_files_name_the_folders(project):
    project.load("""
#- .adr-dir
notes/adr
#- .log4brains.yml
project:
  adrFolder: notes/adr
  packages: [{name: api, adrFolder: ./api/adr}]
#- api/adr/20200101-rest.md
# REST
#- docs/adr/0001-stray.md
# Stray
""")
    assert project.adrs.upsert("First").data["path"].startswith("notes/adr/")
    assert listed(project, "title") == [("First",), ("REST",)]
    project.configure(adr={"folder": "why", "format": "madr"})
    assert text_of(project, project.adrs.upsert("Second").data["path"]).startswith("---\nstatus: proposed\n")
    assert listed(project, "path") == [("why/0001-second.md",)]


HAND_EDITED = """# 1. Use a queue

Status is below.

## Status

Proposed on 2020-01-01 by the board

## Context

Slow requests.

A paragraph added later.

## Decision

<!-- Keep this short. -->
Use [Celery].

[Celery]: https://example.invalid/celery

### Alternatives

Threads.

## Notes

```sh
# not a heading
```
"""


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_update_changes_what_is_given_and_keeps_every_other_byte(project, encoding, ending):
    def saved(text):
        return text.replace("Threads", "Théads").replace("\n", ending).encode(encoding)

    project.write("doc/adr/0001-queue.md", saved(HAND_EDITED))
    fields = {"context": "Slow requests.", "decision": "Use RQ.", "consequences": "A worker.", "linked_files": "jobs"}
    reply = project.adrs.upsert("use a queue", status="accepted", **fields)
    expected = (
        HAND_EDITED.replace(
            "Proposed on 2020-01-01 by the board", "Accepted (earlier: Proposed on 2020-01-01 by the board)"
        )
        .replace("<!-- Keep this short. -->\nUse [Celery].", "Use RQ.\n\n<!-- Keep this short. -->")
        .replace("## Notes", "## Consequences\n\nA worker.\n\n## Notes")
    ) + "\n## Linked files\n\n- `jobs`\n"
    assert (project.root / "doc/adr/0001-queue.md").read_bytes() == saved(expected)
    assert "Use [Celery]." in reply.data["replaced"]["decision"]
    project.adrs.upsert("Use RQ for jobs", id="ADR-0001", linked_files=["./tasks.py"])
    expected = expected.replace("Use a queue", "Use RQ for jobs").replace("`jobs`", "`tasks.py`")
    assert (project.root / "doc/adr/0001-queue.md").read_bytes() == saved(expected)


@pytest.mark.parametrize(
    ("title", "name", "read_as"),
    [
        ("../../x", "x", "../../x"),
        ("One\n## Status\r\nRejected: no", "one-status-rejected-no", "One ## Status Rejected: no"),
        ("C:\\con: a|b?", "c-con-a-b", "C:\\con: a|b?"),
        ("使用连接池", "使用连接池", "使用连接池"),
        ("Ne pas dépendre d'Über", "ne-pas-dependre-duber", "Ne pas dépendre d'Über"),
        ("🎉 !!", "decision", "🎉 !!"),
        ("Template", "template-record", "Template"),
        ("Status", "status", "Status"),
        ("Decision", "decision", "Decision"),
        ("2. Second phase ##", "2-second-phase", "2. Second phase"),
        ("é" * 20 + " " + "字" * 150, "e" * 20, "é" * 20 + " " + "字" * 150),
    ],
)
@pytest.mark.parametrize("format", ["nygard", "madr"])
def test_odd_title_gives_a_sane_file_and_finds_it_again(project, title, name, read_as, format):
    project.configure(adr={"format": format})
    for status in ("proposed", "accepted"):
        project.adrs.upsert(title, status=status, decision=status)
    assert listed(project, "path", "title", "status") == [(f"docs/adr/0001-{name}.md", read_as, "accepted")]
    assert [path.name for path in project.root.parent.rglob("*.md")] == [f"0001-{name}.md"]


@pytest.mark.parametrize("format", ["nygard", "madr2", "madr", "log4brains"])
def test_text_stays_in_its_section_whatever_it_holds(project, format):
    pieces = ["## Status", "Rejected", "", "---", "===", "```", "~~~", "<!--", "-->", "# T", "* Status: draft", "words"]
    pieces += ["## Linked files", "- `x`", "Supersedes ADR-1"]
    project.configure(adr={"format": format})
    project.adrs.upsert("First", status="accepted")
    chance = random.Random(format)
    for _ in range(15):
        texts = {field: "\n".join(chance.choices(pieces, k=5)) for field in ("context", "decision", "consequences")}
        project.adrs.upsert("Second", status="accepted", linked_files="a.py", **texts)
        assert project.adrs.upsert("Second", **texts).data["changed"] == [], texts
        expected = [("First", "accepted", []), ("Second", "accepted", ["a.py"])]
        assert listed(project, "title", "status", "linked_files") == expected, texts


def test_two_records_with_one_number_are_both_kept_and_reported(project):
    project.load("#- doc/adr/0007-a.md\n# 7. A\n#- doc/adr/0007-b.md\n# 7. B\n#- doc/adr/web/0007-c.md\n# 7. C\n")
    reply = project.adrs.list()
    assert [adr["id"] for adr in reply.data["adrs"]] == ["0007-a", "0007-b", "web/0007-c"]
    assert reply.data["warnings"] == ["duplicate ADR number 7: doc/adr/0007-a.md, doc/adr/0007-b.md"]
    with pytest.raises(SynapsesError, match=r"could mean doc/adr/0007-a\.md, doc/adr/0007-b\.md"):
        project.adrs.upsert(id="7", status="accepted")
    assert project.adrs.upsert(id="0007-b", status="accepted").data["title"] == "B"
    assert project.adrs.upsert("D").data["number"] == 8


@pytest.mark.parametrize("format", ["nygard", "madr2", "madr"])
def test_proposal_supersedes_once_accepted_and_can_be_undone(project, format):
    project.configure(adr={"format": format})
    project.adrs.upsert("Old", status="accepted")
    project.adrs.upsert("New", status="proposed", supersedes="1")
    assert listed(project, "status") == [("accepted",), ("proposed",)]
    project.adrs.accept("2")
    assert "uperseded by [" in text_of(project, "docs/adr/0001-old.md")
    with pytest.raises(SynapsesError, match="would then supersede itself"):
        project.adrs.upsert("Old", supersedes="2")
    project.adrs.upsert("Old", status="accepted")
    assert supersede_links(project) == {"Old": ("accepted", [], []), "New": ("accepted", [], [])}
    project.adrs.upsert("New", status="superseded by ADR-1")
    assert supersede_links(project) == {"Old": ("accepted", ["New"], []), "New": ("superseded", [], ["Old"])}
    assert "Supersedes [" in text_of(project, "docs/adr/0001-old.md")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"decision": "x"}, "needs a `title`"),
        ({"id": "99", "decision": "x"}, "no ADR has the id '99'"),
        ({"id": "draft-0", "title": "New"}, "no draft has the id"),
        ({"title": "New", "supersedes": "99"}, "no ADR has the id '99'"),
        ({"title": "Use MySQL", "id": "9"}, "has the title 'Use MySQL' already"),
        ({"title": "New", "linked_files": "../secret"}, "outside the project"),
        ({"title": "New", "context": "a\0b"}, "null character"),
        ({"title": "x" * 201}, "the limit is 200"),
    ],
)
def test_bad_upsert_writes_nothing(project, fields, cause):
    project.load(FORMATS["nygard"]).commit()
    with pytest.raises(SynapsesError, match=cause):
        project.adrs.upsert(**fields)
    assert project.git("status", "--porcelain") == ""


def test_nothing_is_read_or_written_outside_the_project(shop, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/0001-secret.md").write_text("# The secret of vat\n")
    (shop.root / "adr").mkdir()
    (shop.root / "adr/0001-link.md").symlink_to(tmp_path / "outside/0001-secret.md")
    (shop.root / "docs").symlink_to(tmp_path / "outside")
    assert listed(shop, "title") == []
    for folder in ("", "../outside", ".git/hooks"):
        shop.write(".adr-dir", folder)
        with pytest.raises(SynapsesError, match="leads out of the project"):
            shop.adrs.upsert("New")
    assert "Without ADRs: .adr-dir: '.git/hooks' leads out" in shop.context("vat").markdown
    assert [path.name for path in (tmp_path / "outside").iterdir()] == ["0001-secret.md"]


def test_draft_waits_until_accepted_with_changes(project):
    draft = project.adrs.upsert("Use a queue", status="draft", context="Slow.", decision="Celery.").data
    project.adrs.upsert(id=draft["id"], consequences="Workers.")
    project.adrs.upsert("Use a queue", consequences="A worker.")
    assert (listed(project, "id", "status", "path"), list(project.root.rglob("*.md"))) == (
        [(draft["id"], "draft", None)],
        [],
    )
    path = project.adrs.accept(draft["id"], title="Use RQ", decision="RQ.").data["path"]
    assert listed(project, "title", "status") == [("Use RQ", "accepted")]
    assert text_of(project, path).endswith("Slow.\n\n## Decision\n\nRQ.\n\n## Consequences\n\nA worker.\n")
    assert project.adrs.upsert("Use a queue", status="draft").data["saved"] is False


def test_dismissed_draft_does_not_come_back_though_a_record_may_still_be_written(project):
    draft = project.adrs.upsert("Use a queue for e-mails", status="draft", decision="Celery.").data
    project.adrs.dismiss(draft["id"])
    assert "dismissed before" in project.adrs.upsert("Using queues for E-Mail.", status="draft").markdown
    with pytest.raises(SynapsesError, match="was dismissed already"):
        project.adrs.accept(draft["id"])
    assert listed(project, "title") == []
    assert project.adrs.upsert("Do not use a queue for e-mails", status="draft").data["saved"]
    assert len({project.adrs.upsert(f"Use {name}", status="draft").data["id"] for name in ("C", "C#", "C++")}) == 3
    path = project.adrs.upsert("Use a queue for e-mails").data["path"]
    assert "Celery" not in text_of(project, path)
    with pytest.raises(SynapsesError, match="is a record and not a draft"):
        project.adrs.dismiss("1")


@pytest.mark.parametrize("link", ["shop/gone.py", "é" * 200 + ".py"], ids=["plain", "too long for a file's name"])
def test_link_to_no_file_is_a_warning(project, link):
    project.adrs.upsert("Use RQ", linked_files=link)
    (warning,) = project.adrs.list().data["warnings"]
    assert warning.endswith("which does not exist")
