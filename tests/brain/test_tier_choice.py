import pytest

from synapses import SynapsesError
from synapses_brain.settings import BrainSettings
from synapses_brain.tiers.choice import TierChoice, choose_tier


def test_graph_alone_needs_no_reason():
    assert choose_tier(None, BrainSettings()) == TierChoice(0, 0, None)
    assert choose_tier(0, BrainSettings(enabled=True)) == TierChoice(0, 0, None)


def test_higher_tier_falls_back_with_the_reason():
    assert choose_tier(2, BrainSettings()) == TierChoice(2, 0, "the brain is not enabled")
    assert choose_tier(3, BrainSettings(enabled=True)) == TierChoice(3, 2, "brain.max_tier is 2")


def test_default_tier_is_for_a_call_that_names_none_and_keeps_under_the_most():
    assert choose_tier(None, BrainSettings(enabled=True)) == TierChoice(1, 1, None)
    assert choose_tier(None, BrainSettings(enabled=True, default_tier=3, max_tier=1)) == TierChoice(1, 1, None)


@pytest.mark.parametrize("tier", [-1, 4])
def test_tier_that_does_not_exist_is_refused(tier):
    with pytest.raises(SynapsesError, match="from 0 to 3"):
        choose_tier(tier, BrainSettings())
