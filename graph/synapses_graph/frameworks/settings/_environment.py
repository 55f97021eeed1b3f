"""What the scanners of environment variables share."""

from enum import IntEnum

from synapses_graph.model import Confidence
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import ENVIRONMENT, ScannedFile

NAME = r"[A-Za-z_]\w*"
UPPER_NAME = r"[A-Z][A-Z0-9_]+"


class Rank(IntEnum):
    """The places that can be a variable's symbol, best first."""

    EXAMPLE = 1
    SCHEMA = 2
    READ = 3
    IMAGE = 4
    DEPLOYMENT = 5
    SET = 6


def add_variable(file: ScannedFile, offset: int, name: str, role: Role = Role.READS, rank: Rank | None = None) -> None:
    """Add a place that is sure to mean a variable, so that one exists even if no other place has it."""
    file.add(offset, ENVIRONMENT, name, role, rank=rank or (Rank.READ if role is Role.READS else Rank.SET))


def add_if_known(file: ScannedFile, offset: int, name: str, role: Role = Role.READS) -> None:
    """Add a place that means a variable only if some other place shows that there is one of this name."""
    file.add(offset, ENVIRONMENT, name, role, confidence=Confidence.LIKELY)
