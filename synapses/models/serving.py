"""Run our llama-server in the foreground, for other programs to use."""

from collections.abc import Callable
from typing import NoReturn

from synapses.models.survey import LOAD_TIMEOUT_SECONDS, MachineSurvey
from synapses_brain.errors import BrainError
from synapses_brain.runtime.fit import rank_fits
from synapses_brain.runtime.managed_server import start_or_reuse_server
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError, require_choice


def serve_model(survey: MachineSurvey, name: str, announce: Callable[[Reply], object]) -> NoReturn:
    provider = survey.provider(LOAD_TIMEOUT_SECONDS)
    if not provider.local_models:
        raise SynapsesError("there is no model for llama.cpp: run `synapses model setup --backend BACKEND`")
    if not name and survey.brain.model in provider.local_models:
        name = survey.brain.model
    name = name or rank_fits(provider.installed_fits(with_ollama=False), provider.preferred_profile_id)[0].profile.id
    require_choice("model", name, provider.local_models)
    with start_or_reuse_server(provider.managed_model(provider.profiles[name]).config) as server:
        server.wait_until_ready(provider.deadline)
        data = {"model": name, "url": f"{server.url}/v1", "api_key": server.api_key, "log": str(server.log_path)}
        text = f"Serving {name} at {data['url']}\nKey: {server.api_key}\nLog: {server.log_path}\nCtrl-C stops it.\n"
        announce(Reply(text, data))
        server.process.wait()
        raise BrainError(server.exit_reason())
