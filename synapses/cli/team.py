"""The commands for many agents: claims, tasks and drift checks."""

import sys
from typing import Any

from click import argument, command, option

from synapses.cli.calling import AGENT, ID, REPORTING, all_of, many, run, with_id
from synapses.cli.options import BUDGET, CHECK_FAILED, family, offering

_TARGET = "A target is a file, a folder, a glob or a symbol."
_TARGETS = all_of(
    argument("named", metavar="[TARGET]...", nargs=-1), many("--targets", "--target", "targets", help="As TARGET.")
)
_TTL = option("--ttl", type=int, metavar="SECONDS", help="How long it lasts with no call by the agent. Default 1800.")
_TASK = all_of(
    option("--description", help="More about it."),
    option("--priority", type=int, help="Higher comes first. Default 0."),
    many("--depends-on", help="A task to be done first, or `none`.", metavar="ID"),
    many("--target", "--targets", "targets", help="Its code, or `none`.", metavar="TARGET"),
    AGENT,
)
_GOAL = all_of(argument("words", metavar="[GOAL]", required=False), option("--goal", help="The same as GOAL."))
_STATE = all_of(
    _GOAL,
    option(
        "--progress", shell_complete=offering(("advancing", "stuck", "circling")), help="advancing, stuck or circling."
    ),
    option("--distance", metavar="N", help="How far from done, 0 to 10."),
    AGENT,
)


def _with_goal(words: str | None, given: dict[str, Any]) -> dict[str, Any]:
    return given | {"goal": words or given["goal"] or ""}


@command(epilog=_TARGET)
@_TARGETS
@option("--purpose", help="What you are going to do there.")
@_TTL
@AGENT
@BUDGET
@REPORTING
def claim(named: tuple[str, ...], **given: Any) -> None:
    """Claim code for an agent: all of it, or none with exit code 1."""
    if not run(lambda project: project.claims.claim, given | {"targets": [*named, *given["targets"]]}).data["granted"]:
        sys.exit(CHECK_FAILED)


@command(epilog=_TARGET)
@_TARGETS
@AGENT
@REPORTING
def release(named: tuple[str, ...], **given: Any) -> None:
    """Give up an agent's claims at or under some targets, or all of them."""
    run(lambda project: project.claims.release, given | {"targets": named + given["targets"]})


@command()
@option("--agent", help="Only this one's.")
@BUDGET
@REPORTING
def claims(**given: Any) -> None:
    """List the live claims."""
    run(lambda project: project.claims.list, given, is_activity=False)


tasks = family("tasks", "Share out tasks by priority, dependencies and the code that they touch.")


@tasks.command(epilog=_TARGET)
@argument("words", metavar="[TITLE]", required=False)
@option("--title", default="", help="The same as TITLE.")
@_TASK
@REPORTING
def create(words: str | None, **given: Any) -> None:
    """Add a task."""
    run(lambda project: project.tasks.create, given | {"title": words or given["title"]})


@tasks.command(epilog=_TARGET)
@ID
@option(
    "--status",
    shell_complete=offering(("open", "in_progress", "done", "cancelled")),
    help="open, in_progress, done or cancelled.",
)
@option("--title", help="A new one.")
@_TASK
@_TTL
@REPORTING
def update(**given: Any) -> None:
    """Change what is given of a task."""
    run(lambda project: project.tasks.update, with_id(given))


@tasks.command("next")
@AGENT
@_TTL
@BUDGET
@REPORTING
def next_task(**given: Any) -> None:
    """Take the best task that is ready, and claim its code."""
    run(lambda project: project.tasks.next, given)


@tasks.command()
@BUDGET
@REPORTING
def overview(**given: Any) -> None:
    """Show everyone's tasks and claims, and where they touch."""
    run(lambda project: project.tasks.overview, given)


drift = family("drift", "Measure an agent's state against its first. It advises, and always exits with 0.")


@drift.command()
@_STATE
@option("--parent-goal", help="The goal that this one serves.")
@REPORTING
def check(words: str | None, **given: Any) -> None:
    """Report a state, and get a verdict. The first is the ground."""
    run(lambda project: project.drift.check, _with_goal(words, given))


@drift.command()
@_GOAL
@AGENT
@REPORTING
def reset(words: str | None, **given: Any) -> None:
    """Let the next check be a new ground, as the task has changed."""
    run(lambda project: project.drift.reset, _with_goal(words, given))


@drift.command()
@AGENT
@BUDGET
@REPORTING
def history(**given: Any) -> None:
    """List the checks and resets, newest first."""
    run(lambda project: project.drift.history, given)


@drift.command()
@_GOAL
@argument("other", required=False)
@option("--parent-goal", help="The same as OTHER.")
@AGENT
@REPORTING
def similarity(words: str | None, other: str | None, **given: Any) -> None:
    """Say whether two goals are one. Without OTHER, it is the ground's."""
    run(
        lambda project: project.drift.similarity,
        _with_goal(words, given | {"parent_goal": other or given["parent_goal"]}),
    )


@drift.command()
@_STATE
@REPORTING
def score(words: str | None, **given: Any) -> None:
    """Give a state in one line, and store nothing."""
    run(lambda project: project.drift.score, _with_goal(words, given))


@drift.command()
@REPORTING
def capabilities(**given: Any) -> None:
    """Say what the check can and cannot do."""
    run(lambda project: project.drift.capabilities, given)


COMMANDS = (claim, release, claims, tasks, drift)
