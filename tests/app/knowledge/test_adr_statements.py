"""A record's status and successors are read from wrapped lines and tables, and not from prose about other things."""

import pytest

B, C = "[2. B](0002-b.md)", "[3. C](0003-c.md)"
SECTION = "## Status\n\n"
RULE = "|---|---|\n"


def first(project, text):
    project.load("#- adr/0002-b.md\n# 2. B\n\nStatus: accepted\n#- adr/0003-c.md\n# 3. C\n\nStatus: accepted\n")
    project.write("adr/0001-a.md", f"# 1. A\n\n{text}\n\n## Decision\n\nYes.\n")
    return read(project)


def read(project):
    record = project.adrs.list().data["adrs"][0]
    return record["status"], "".join(name[-1] for name in record["superseded_by"])


def body(project):
    text = (project.root / "adr/0001-a.md").read_text(encoding="utf-8")
    return text.removeprefix("# 1. A\n\n").removesuffix("\n\n## Decision\n\nYes.\n")


@pytest.mark.parametrize(
    ("text", "status", "successors"),
    [
        (f"{SECTION}Superseded by\n{B}", "superseded", "b"),
        (f"{SECTION}Superseded\nby ADR-2", "superseded", "b"),
        (f"{SECTION}Superseded by [2. Use\nB](0002-b.md) and\n{C}", "superseded", "bc"),
        (f"{SECTION}Superseded by:\n\n- {B}\n- {C}", "superseded", "bc"),
        (f"{SECTION}Accepted\nSuperseded by {B}", "superseded", "b"),
        (f"{SECTION}Accepted\nsuperseded by {B}", "superseded", "b"),
        (f"{SECTION}Accepted\n\n## Superseded by\n\n{B}", "superseded", "b"),
        (f"* Status: superseded by\n  {B}\n* Date: 2025-01-01", "superseded", "b"),
        (f"> This record has been superseded\n> by {B}.", "superseded", "b"),
        (f"{SECTION}Superseded by {B}. See also\n{C}.", "superseded", "b"),
        (f"{SECTION}Superseded by {B}, and not by {C}", "superseded", "b"),
        ("**Status:**\nRejected", "rejected", ""),
        (f"{SECTION}Accepted\n\nIt holds, and it is not\nsuperseded by {B}.", "accepted", ""),
        (f"{SECTION}Accepted\n\nIt holds, and is NOT\nSuperseded by {B}.", "accepted", ""),
        (f"{SECTION}Accepted\n\nThe old mailer was later\ndeprecated.", "accepted", ""),
        (f"{SECTION}Accepted\n\n## Notes\n\n- The cache got\n  superseded by {B}.", "accepted", ""),
        (f"{SECTION}Accepted\n\nDeprecated APIs stay for a year.", "accepted", ""),
        (f"{SECTION}Accepted\n\nSuperseded by: N/A\nDeprecated: no", "accepted", ""),
        (f"{SECTION}Accepted\n\nSuperseded by {B} in part.", "accepted", ""),
        (f"{SECTION}Accepted, unlike {C}, superseded by {B}", "accepted", ""),
        (f"{SECTION}- [ ] Proposed\n- [x] Accepted\n- [ ] Superseded", "accepted", ""),
        ("A job keeps its own\nstatus: rejected ones are dropped.", None, ""),
        (f"| Status | Date |\n{RULE}| Rejected | 2025-03-01 |", "rejected", ""),
        (f"Date | **Status**\n{RULE}2025-03-01 | On hold", "On hold", ""),
        (f"| Status | Accepted |\n{RULE}| Date | 2025-03-01 |", "accepted", ""),
        (f"| Status | On hold |\n{RULE}| Date | 2025-03-01 |", "On hold", ""),
        (f"| Field | Value |\n{RULE}| Status: | Accepted |\n| Superseded by | {B} |", "superseded", "b"),
        ("| Date | 2025-03-01 | Status | Draft |\n|-|-|-|-|", "draft", ""),
        (f"| Status | Superseded by |\n{RULE}| Superseded | ADR-2 |", "superseded", "b"),
        (f"| Status | Superseded by |\n{RULE}| Accepted | - |", "accepted", ""),
        (f"| Status | Date |\n{RULE}| Superseded by {B} | 2025-03-01 |", "superseded", "b"),
        (f"{SECTION}| Date | Status |\n{RULE}| 2025-03-02 | Accepted |\n| 2025-03-01 | Proposed |", "accepted", ""),
        (f"| Option | Status |\n{RULE}| Redis | Rejected |\n| Kafka | Superseded by {B} |", None, ""),
        (f"## Related\n\n| ADR | Status |\n{RULE}| {C} | Superseded by {B} |", None, ""),
        (f"## Options\n\n| Option | Status |\n{RULE}| Redis | Superseded by {B} |", None, ""),
    ],
)
def test_record_is_read_and_takes_a_new_status(project, text, status, successors):
    assert first(project, text) == (status, successors)
    project.adrs.upsert(id="1", status="proposed")
    assert read(project) == ("proposed", "")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{SECTION}Superseded by <!-- May -->\n{B}\n\nA note.", f"{SECTION}Deprecated <!-- May -->\n\nA note."),
        (
            f"{SECTION}Accepted\n\nIt is not\nsuperseded by {B}.",
            f"{SECTION}Deprecated\n\nIt is not\nsuperseded by {B}.",
        ),
        (f"{SECTION}Accepted by the\nboard", f"{SECTION}Deprecated (earlier: Accepted by the board)"),
        (f"* Status: superseded by\n  {B}\n* Date: 2025", "* Status: deprecated\n* Date: 2025"),
        (f"| Note | Status |\n{RULE}| Draft | Draft |", f"| Note | Status |\n{RULE}| Draft | Deprecated |"),
        (f"| Status | Date |\n{RULE}|  | 2025 |", f"| Status | Date |\n{RULE}| deprecated | 2025 |"),
        (
            f"| Status | Superseded by |\n{RULE}| Superseded | {B} |",
            f"| Status | Superseded by |\n{RULE}| Deprecated |  |",
        ),
        (
            f"| Version | Status |\n{RULE}| 1 | Draft |\n| 2 | Accepted |",
            f"| Version | Status |\n{RULE}| 1 | Draft |\n| 2 | Deprecated (earlier: Accepted) |",
        ),
        (
            f"Status: accepted\n\nSuperseded by {B}, as it was slow.",
            f"Status: deprecated\n\n~~Superseded by {B}, as it was slow.~~",
        ),
    ],
)
def test_new_status_goes_in_the_place_of_the_old_and_the_rest_stays(project, before, after):
    first(project, before)
    project.adrs.upsert(id="1", status="deprecated")
    assert body(project) == after


def test_superseding_writes_the_link_in_the_cell(project):
    first(project, f"| Status | Date |\n{RULE}| Accepted | 2025-03-01 |")
    project.adrs.upsert(id="2", supersedes="1")
    assert body(project) == f"| Status | Date |\n{RULE}| Superseded by [ADR-0002](0002-b.md) | 2025-03-01 |"
    assert read(project) == ("superseded", "b")
