"""Get a model and something to run it, and remove them again."""

import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

from synapses.models import reports
from synapses.models.survey import PATIENT_SECONDS, Survey, proposal
from synapses_brain.backends import ollama_library
from synapses_brain.faults import BrainError
from synapses_brain.runtime import library, llama_cpp
from synapses_brain.runtime.access import Access
from synapses_brain.runtime.fit import LLAMA_CPP, OLLAMA
from synapses_brain.runtime.hardware import detect
from synapses_brain.runtime.library import Choice
from synapses_brain.runtime.profiles import full_tag
from synapses_brain.settings import Profile
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError, quoted, require_choice


class Guide(Protocol):
    """The person who is setting up."""

    def tell(self, news: str) -> None: ...
    def agrees(self, question: str) -> bool: ...
    def downloading(self) -> AbstractContextManager[Callable[[int, int], None]]: ...


def set_up(survey: Survey, model: str, backend: str, guide: Guide, *, with_bench: bool) -> Reply:
    """Giving a back end is asking for llama.cpp, as is a profile that Ollama does not have."""
    access = survey.access()
    if backend:
        require_choice("back end", backend, llama_cpp.BACKENDS)
    profile = access.profiles.get(model)
    runtime = LLAMA_CPP if backend or (profile and not profile.ollama) else survey.runtime
    access.choice = Choice(backend=backend or detect().backend)
    if runtime == LLAMA_CPP and model:
        require_choice("model", model, [name for name, each in access.profiles.items() if each.file])
    if profile or not model:
        fit = access.assess(profile, runtime) if profile else proposal(access, runtime)
        profile = fit.profile
        guide.tell(f"Setting up {profile.id}, {fit.size_gib:g} GiB, through {runtime}.")
        for warning in reports.cautions(fit):
            guide.tell(f"Warning: {warning}.")
    tag = profile.ollama if profile else model
    with _writing_files():
        if profile and runtime == LLAMA_CPP:
            _with_llama_cpp(access, profile, guide)
        else:
            _with_ollama(access, tag, guide)
        name = profile.id if profile else full_tag(model)
        library.write(library.choice_file(), Choice(name, access.choice.backend))
    speed = None
    if with_bench:
        guide.tell("Measuring its speed.")
        timing = survey.access(PATIENT_SECONDS)
        chat = timing.managed(profile) if profile and runtime == LLAMA_CPP else timing.in_ollama(tag)
        speed = reports.bench_report(survey, chat)
    text = f"{name} is set up.\n{speed.markdown if speed else ''}{_next_steps(survey, name, tag)}"
    return Reply(text, {"model": name, "runtime": runtime, "speed": speed.data if speed else None})


def _next_steps(survey: Survey, name: str, tag: str) -> str:
    brain, text = survey.brain, 'Try `synapses ask "..."`.'
    if brain.model and full_tag(brain.model) not in (full_tag(name), full_tag(tag)):
        text = f"Your settings name {quoted(brain.model)} in brain.model, which is used in its place."
    elif brain.enabled is False:
        text = "It is not used while brain.enabled is false."
    return f"{text}{' For packets and over MCP, set brain.enabled.' if brain.enabled is None else ''}\n"


def _with_ollama(access: Access, name: str, guide: Guide) -> None:
    ollama_library.require_leave(access.settings, name)
    if full_tag(name) not in [full_tag(held.name) for held in ollama_library.held_by(access.server())]:
        with guide.downloading() as progress:
            ollama_library.pull(access.server(), name, progress)


def _with_llama_cpp(access: Access, profile: Profile, guide: Guide) -> None:
    if not profile.repository and not library.weights_of(profile):
        raise SynapsesError(f"the profile {profile.id} has no repository, and {profile.file} is no file's full path")
    backend = access.choice.backend
    if llama_cpp.find_server(access.settings, backend) is None:
        command = llama_cpp.install_command(backend or "cpu")
        if not guide.agrees(f"llama.cpp is not installed. Run `{shlex.join(command)}`?"):
            raise SynapsesError("llama.cpp was not installed: give --yes to agree, or put llama-server on PATH")
        if code := subprocess.run(command, stdout=sys.stderr, check=False).returncode:
            raise BrainError(f"the package manager ended with code {code}: another --backend may have a build")
        if llama_cpp.find_server(access.settings, backend) is None:
            raise BrainError("llama-server is installed, but not on PATH: run this again in a new terminal")
    if profile.repository:
        from synapses_brain.runtime.hub import download

        with guide.downloading() as progress:
            download(profile, progress)


def remove(survey: Survey, model: str, backend: str) -> Reply:
    """A file of the user's own is never deleted."""
    if bool(model) == bool(backend):
        raise SynapsesError("give a MODEL, or --runtime BACKEND")
    if backend:
        require_choice("back end", backend, llama_cpp.BACKENDS)
    with _writing_files():
        folder = _delete_build(backend) if backend else library.delete_download(model)
    if folder:
        return Reply(f"Deleted what Synapses put in {folder}.\n", {"removed": model or backend, "runtime": LLAMA_CPP})
    access = survey.access()
    tag = full_tag((access.profiles[model].ollama if model in access.profiles else "") or model)
    for held in ollama_library.held_by(access.server()) if model and survey.has_ollama else ():
        if full_tag(held.name) == tag:
            ollama_library.delete(access.server(), held.name)
            return Reply(f"Deleted {held.name} from Ollama.\n", {"removed": model, "runtime": OLLAMA})
    what = f"installed no {backend} build of llama.cpp" if backend else f"downloaded no model {quoted(model)}"
    raise SynapsesError(f"Synapses has {what}")


def _delete_build(backend: str) -> Path | None:
    if not (folder := library.build_folder(backend)).is_dir():
        return None
    shutil.rmtree(folder)
    return folder


@contextmanager
def _writing_files() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SynapsesError(f"cannot change {error.filename or library.data_folder()}: {error.strerror}") from None
