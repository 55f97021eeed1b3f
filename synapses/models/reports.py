"""Report on the hardware, the profiles, what is set up, and its speed."""

import msgspec

from synapses.ask import tools_for
from synapses.models.survey import PATIENT_SECONDS, Survey, proposal
from synapses.project import Project
from synapses_brain.backends.chat import ChatModel
from synapses_brain.backends.ollama import Ollama
from synapses_brain.explorer.bench import Speed, measure
from synapses_brain.runtime import cache, library
from synapses_brain.runtime.fit import LLAMA_CPP, OLLAMA, Fit, Needs
from synapses_brain.runtime.hardware import RESERVE_GIB, detect
from synapses_brain.runtime.managed import ManagedModel
from synapses_brain.settings import Profile
from synapses_graph.context.reply import Reply, counted
from synapses_graph.model import Json
from synapses_graph.text import as_name

_MEANINGS = {"quick": "", "usable": ": expect short waits", "slow": ": a smaller model would serve better"}


def hardware_report(survey: Survey) -> Reply:
    hardware, best = detect(), proposal(survey.access(), survey.runtime)
    gpus = ", ".join(f"{gpu.name} with {gpu.memory_gib:g} GiB" for gpu in hardware.gpus)
    if hardware.has_unified_memory:
        gpus = f"Apple silicon, which may take {hardware.accelerator_gib:g} GiB of the RAM"
    lines = [
        f"System: {hardware.system}, {counted(hardware.cores, 'core')}",
        f"RAM: {hardware.ram_gib:g} GiB, of which {RESERVE_GIB} are kept free",
        f"GPU: {gpus or 'none found (NVIDIA and Apple silicon are detected)'}",
        f"Tier: {hardware.tier}",
        f"Proposed: {best.profile.id}, {best.size_gib:g} GiB, through {best.runtime}",
        *(f"Warning: {warning}." for warning in cautions(best)),
    ]
    derived = {"accelerator_gib": hardware.accelerator_gib, "reserve_gib": RESERVE_GIB, "tier": hardware.tier}
    data = msgspec.to_builtins(hardware) | derived | {"proposed": best.profile.id, "warnings": cautions(best)}
    return Reply("\n".join(lines) + "\n", data)


def cautions(fit: Fit) -> list[str]:
    return fit.warnings if fit.score else fit.reasons


def list_report(survey: Survey, needs: Needs) -> Reply:
    fits, preferred = survey.fits(needs), survey.access().preferred
    rows: list[Json] = [_row(fit) | {"preferred": fit.profile.id == preferred} for fit in fits]
    lines = []
    for row in rows:
        marks = "".join(f", {mark}" for mark in ("installed", "preferred") if row[mark])
        facts = f"{row['size_gib']:g} GiB, context {row['effective_context']:,}, {row['runtime']}{marks}"
        lines.append(f"{as_name(row['id'])}: {row['status']}, score {row['score']} ({facts})")
        lines += [f"  {reason}" for reason in row["reasons"]] + [f"  warning: {each}" for each in row["warnings"]]
    hardware = hardware_report(survey)
    return Reply("\n".join([hardware.markdown, *lines, ""]), {"hardware": hardware.data, "profiles": rows})


def _row(fit: Fit) -> Json:
    return {
        "id": fit.profile.id,
        "status": fit.status,
        "score": round(fit.score),
        "effective_context": fit.context,
        "reasons": fit.reasons,
        "warnings": fit.warnings,
        "installed": fit.is_installed,
        "runtime": fit.runtime,
        "size_gib": fit.size_gib,
        "quantization": fit.profile.quantization,
        "supports_tools": fit.profile.supports_tools,
    }


def bench_report(survey: Survey, chat: ChatModel | None = None) -> Reply:
    chat = chat or survey.access(PATIENT_SECONDS).chat()
    speed = measure(chat, tools_for(Project(survey.root), survey.settings))
    cache.remember_value(["speed", chat.identity], speed)
    return Reply(_described(speed), msgspec.to_builtins(speed))


def _described(speed: Speed) -> str:
    tiers = ", ".join(f"{seconds:g} s at Tier {tier}" for tier, seconds in speed.tier_seconds.items())
    return (
        f"{as_name(speed.model)} reads {speed.read_tokens_per_second:g} tokens a second and writes "
        f"{speed.write_tokens_per_second:g}. It loaded in {speed.load_seconds:g} s.\n"
        f"`ask` takes about {speed.first_step_seconds:g} s for its first step, and {speed.later_step_seconds:g} s for "
        f"each after it.\nA full-sized packet takes about {tiers}.\n"
        f"It is {speed.verdict} on this computer{_MEANINGS[speed.verdict]}.\n"
    )


def status_report(survey: Survey) -> Reply:
    chat, access = survey.model_in_use(), survey.access()
    files = [_file(access.profiles[name]) for name in access.own_models]
    data: Json = {"enabled": bool(survey.brain.enabled), "files": files, "data_folder": str(library.data_folder())}
    if isinstance(chat, str):
        data |= {"model": None, "reason": chat, "runtime": None, "context": None, "speed": None}
        lines = [f"No model: {chat}."]
    else:
        runtime = LLAMA_CPP if isinstance(chat, ManagedModel) else OLLAMA if isinstance(chat, Ollama) else "openai"
        speed = cache.recall_value(["speed", chat.identity], Speed)
        data |= {"model": chat.name, "reason": None, "runtime": runtime, "context": chat.context_tokens}
        data["speed"] = msgspec.to_builtins(speed)
        where = f"{runtime if runtime == OLLAMA else 'the server'} at {access.server().name}"
        if isinstance(chat, ManagedModel):
            where = f"{chat.plan.program}, which starts when needed and logs to {library.log_file()}"
        lines = [f"Model: {as_name(chat.name)}, with a context of {chat.context_tokens:,} tokens", f"Runs in: {where}"]
        lines.append(_described(speed).rstrip() if speed else "Its speed is not known: run `synapses model bench`.")
    lines.append(f"Packets use {'the model' if survey.brain.enabled else 'no model, unless you set brain.enabled'}.")
    lines += [f"File: {file['path']} ({file['id']}; {file['checked']})" for file in files]
    return Reply("\n".join(lines) + "\n", data)


def _file(profile: Profile) -> Json:
    source = library.source_of(profile)
    whose = "pinned in the profile" if profile.sha256 else "that the hub gave at set-up"
    return {
        "id": profile.id,
        "path": str(library.weights_of(profile)),
        "revision": source.commit if source else None,
        "sha256": source.sha256 if source else None,
        "checked": f"it matched the SHA-256 {whose}" if source else "your own, not checked",
    }
