import pytest

import model_servers
from scripted_model import ScriptedModel


@pytest.fixture
def model(request, shop):
    """A scripted server that the shop is set to use. `configure` changes the rest of the block."""
    server = ScriptedModel(getattr(request, "param", "ollama"))
    server.configure = lambda **block: shop.configure(
        brain={"enabled": True, "model": "m", "url": server.url, "timeout_seconds": 600} | block
    )
    server.configure()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def ollama(tmp_path_factory):
    with model_servers.ollama(tmp_path_factory.mktemp("ollama")) as started:
        yield started
