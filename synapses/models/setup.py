"""Install a model and a runtime for it, and remove them again."""

import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

from synapses.models import reports
from synapses.models.survey import LOAD_TIMEOUT_SECONDS, MachineSurvey, recommend_profile
from synapses_brain.backends import ollama_models
from synapses_brain.errors import BrainError
from synapses_brain.runtime import llama_cpp, storage
from synapses_brain.runtime.fit import LLAMA_CPP, OLLAMA
from synapses_brain.runtime.hardware import detect_hardware
from synapses_brain.runtime.profiles import canonical_model_tag
from synapses_brain.runtime.provider import ModelProvider
from synapses_brain.runtime.storage import SavedModelSetup
from synapses_brain.settings import ModelProfile
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError, quoted, require_choice


class SetupConsole(Protocol):
    def tell(self, news: str) -> None: ...
    def agrees(self, question: str) -> bool: ...
    def downloading(self) -> AbstractContextManager[Callable[[int, int], None]]: ...


def set_up_model(survey: MachineSurvey, model: str, backend: str, console: SetupConsole, *, with_bench: bool) -> Reply:
    """Install a model. llama.cpp is used if a back end is given, or if Ollama does not have the profile."""
    provider = survey.provider()
    if backend:
        require_choice("back end", backend, llama_cpp.GPU_AND_CPU_BACKENDS)
    profile = provider.profiles.get(model)
    runtime = LLAMA_CPP if backend or (profile and not profile.ollama) else survey.default_runtime
    provider.setup_choice = SavedModelSetup(backend=backend or detect_hardware().gpu_backend)
    if runtime == LLAMA_CPP and model:
        require_choice("model", model, [name for name, known in provider.profiles.items() if known.file])
    if profile or not model:
        fit = provider.assess_fit(profile, runtime) if profile else recommend_profile(provider, runtime)
        profile = fit.profile
        console.tell(f"Setting up {profile.id}, {fit.size_gib:g} GiB, through {runtime}.")
        for warning in reports.model_fit_warnings(fit):
            console.tell(f"Warning: {warning}.")
    tag = profile.ollama if profile else model
    with _translate_os_errors():
        if profile and runtime == LLAMA_CPP:
            _install_for_llama_cpp(provider, profile, console)
        else:
            _install_in_ollama(provider, tag, console)
        name = profile.id if profile else canonical_model_tag(model)
        storage.write_json_file(storage.setup_choice_path(), SavedModelSetup(name, provider.setup_choice.backend))
    speed = None
    if with_bench:
        console.tell("Measuring its speed.")
        provider = survey.provider(LOAD_TIMEOUT_SECONDS)
        chat = provider.managed_model(profile) if profile and runtime == LLAMA_CPP else provider.ollama_model(tag)
        speed = reports.bench_report(survey, chat)
    text = f"{name} is set up.\n{speed.markdown if speed else ''}{_next_steps_hint(survey, name, tag)}"
    return Reply(text, {"model": name, "runtime": runtime, "speed": speed.data if speed else None})


def _next_steps_hint(survey: MachineSurvey, name: str, tag: str) -> str:
    brain, text = survey.brain, 'Try `synapses ask "..."`.'
    if brain.model and canonical_model_tag(brain.model) not in (canonical_model_tag(name), canonical_model_tag(tag)):
        text = f"Your settings name {quoted(brain.model)} in brain.model, which is used in its place."
    elif brain.enabled is False:
        text = "It is not used while brain.enabled is false."
    return f"{text}{' For packets and over MCP, set brain.enabled.' if brain.enabled is None else ''}\n"


def _install_in_ollama(provider: ModelProvider, name: str, console: SetupConsole) -> None:
    ollama_models.require_remote_permission(provider.settings, name)
    installed = {canonical_model_tag(model.name) for model in ollama_models.list_installed(provider.client())}
    if canonical_model_tag(name) not in installed:
        with console.downloading() as progress:
            ollama_models.pull_model(provider.client(), name, progress)


def _install_for_llama_cpp(provider: ModelProvider, profile: ModelProfile, console: SetupConsole) -> None:
    if not profile.repository and not storage.find_weights(profile):
        raise SynapsesError(f"the profile {profile.id} has no repository, and {profile.file} is no file's full path")
    backend = provider.setup_choice.backend
    if llama_cpp.find_llama_server(provider.settings, backend) is None:
        command = llama_cpp.install_command(backend or "cpu")
        if not console.agrees(f"llama.cpp is not installed. Run `{shlex.join(command)}`?"):
            raise SynapsesError("llama.cpp was not installed: give --yes to agree, or put llama-server on PATH")
        if code := subprocess.run(command, stdout=sys.stderr, check=False).returncode:
            raise BrainError(f"the package manager ended with code {code}: another --backend may have a build")
        if llama_cpp.find_llama_server(provider.settings, backend) is None:
            raise BrainError("llama-server is installed, but not on PATH: run this again in a new terminal")
    if profile.repository:
        from synapses_brain.runtime.hub_download import download_model

        with console.downloading() as progress:
            download_model(profile, progress)


def remove_model_or_runtime(survey: MachineSurvey, model: str, backend: str) -> Reply:
    """Delete a downloaded model or a llama.cpp build. A file that the user supplied is never deleted."""
    if bool(model) == bool(backend):
        raise SynapsesError("give a MODEL, or --runtime BACKEND")
    if backend:
        require_choice("back end", backend, llama_cpp.GPU_AND_CPU_BACKENDS)
    with _translate_os_errors():
        folder = _delete_llama_cpp_build(backend) if backend else storage.delete_download(model)
    if folder:
        return Reply(f"Deleted what Synapses put in {folder}.\n", {"removed": model or backend, "runtime": LLAMA_CPP})
    provider = survey.provider()
    tag = canonical_model_tag((provider.profiles[model].ollama if model in provider.profiles else "") or model)
    for installed in ollama_models.list_installed(provider.client()) if model and survey.has_ollama else ():
        if canonical_model_tag(installed.name) == tag:
            ollama_models.delete_model(provider.client(), installed.name)
            return Reply(f"Deleted {installed.name} from Ollama.\n", {"removed": model, "runtime": OLLAMA})
    what = f"installed no {backend} build of llama.cpp" if backend else f"downloaded no model {quoted(model)}"
    raise SynapsesError(f"Synapses has {what}")


def _delete_llama_cpp_build(backend: str) -> Path | None:
    if not (folder := storage.llama_cpp_folder(backend)).is_dir():
        return None
    shutil.rmtree(folder)
    return folder


@contextmanager
def _translate_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SynapsesError(f"cannot change {error.filename or storage.data_folder()}: {error.strerror}") from None
