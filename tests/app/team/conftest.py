from datetime import datetime, timedelta

import pytest
from msgspec.structs import replace

from synapses.config.settings import load_settings
from synapses.state.records import Claim, format_timestamp
from synapses.state.store import StateStore


@pytest.fixture
def let_pass():
    """Return a function that makes all of a project's claims older by some seconds."""

    def age(project, seconds):
        with StateStore(project.root, load_settings(project.root).state).writing() as state:
            for claim in state.all(Claim):
                earlier = datetime.fromisoformat(claim.expires_at) - timedelta(seconds=seconds)
                state.put(replace(claim, expires_at=format_timestamp(earlier)))

    return age
