"""Keep our llama-server in the foreground, for other programs to use."""

from collections.abc import Callable
from typing import NoReturn

from synapses.models.survey import PATIENT_SECONDS, Survey
from synapses_brain.faults import BrainError
from synapses_brain.runtime.fit import ranked
from synapses_brain.runtime.managed import serving
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError, require_choice


def serve_model(survey: Survey, name: str, announce: Callable[[Reply], object]) -> NoReturn:
    access = survey.access(PATIENT_SECONDS)
    if not access.own_models:
        raise SynapsesError("there is no model for llama.cpp: run `synapses model setup --backend BACKEND`")
    if not name and survey.brain.model in access.own_models:
        name = survey.brain.model
    name = name or ranked(access.installed(with_ollama=False), access.preferred)[0].profile.id
    require_choice("model", name, access.own_models)
    with serving(access.managed(access.profiles[name]).plan) as server:
        server.ready(access.deadline)
        data = {"model": name, "url": f"{server.url}/v1", "api_key": server.key, "log": str(server.log)}
        text = f"Serving {name} at {data['url']}\nKey: {server.key}\nLog: {server.log}\nCtrl-C stops it.\n"
        announce(Reply(text, data))
        server.process.wait()
        raise BrainError(server.why_ended())
