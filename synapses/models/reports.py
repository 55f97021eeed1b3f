"""Report on the hardware, the model profiles, the model that is set up, and its speed."""

import msgspec

from synapses.ask import explorer_tools
from synapses.models.survey import LOAD_TIMEOUT_SECONDS, MachineSurvey, recommend_profile
from synapses.project import Project
from synapses_brain.backends.chat import ChatModel
from synapses_brain.backends.ollama import OllamaModel
from synapses_brain.explorer.model_speed import ModelSpeed, measure_speed
from synapses_brain.runtime import cache, storage
from synapses_brain.runtime.fit import LLAMA_CPP, OLLAMA, ModelFit, ModelRequirements
from synapses_brain.runtime.hardware import RESERVED_GIB, detect_hardware
from synapses_brain.runtime.managed_server import ManagedModel
from synapses_brain.settings import ModelProfile
from synapses_graph.context.reply import Reply, count_noun
from synapses_graph.model import Json
from synapses_graph.text import quote_unless_plain

_UNKNOWN_SPEED_HINT = "Its speed is not known: run `synapses model bench`."
_ADVICE_BY_SPEED = {"quick": "", "usable": ": expect short waits", "slow": ": a smaller model would serve better"}


def hardware_report(survey: MachineSurvey) -> Reply:
    hardware, best = detect_hardware(), recommend_profile(survey.provider(), survey.default_runtime)
    gpus = ", ".join(f"{gpu.name} with {gpu.memory_gib:g} GiB" for gpu in hardware.gpus)
    if hardware.has_unified_memory:
        gpus = f"Apple silicon, which may take {hardware.gpu_memory_gib:g} GiB of the RAM"
    lines = [
        f"System: {hardware.system}, {count_noun(hardware.cores, 'core')}",
        f"RAM: {hardware.ram_gib:g} GiB, of which {RESERVED_GIB} are kept free",
        f"GPU: {gpus or 'none found (NVIDIA and Apple silicon are detected)'}",
        f"Tier: {hardware.hardware_class}",
        f"Proposed: {best.profile.id}, {best.size_gib:g} GiB, through {best.runtime}",
        *(f"Warning: {warning}." for warning in model_fit_warnings(best)),
    ]
    derived = {"accelerator_gib": hardware.gpu_memory_gib, "reserve_gib": RESERVED_GIB, "tier": hardware.hardware_class}
    data = msgspec.to_builtins(hardware) | derived | {"proposed": best.profile.id, "warnings": model_fit_warnings(best)}
    return Reply("\n".join(lines) + "\n", data)


def model_fit_warnings(fit: ModelFit) -> list[str]:
    return fit.warnings if fit.score else fit.reasons


def model_list_report(survey: MachineSurvey, needs: ModelRequirements) -> Reply:
    fits, preferred = survey.ranked_fits(needs), survey.provider().preferred_profile_id
    rows: list[Json] = [_model_fit_json(fit) | {"preferred": fit.profile.id == preferred} for fit in fits]
    lines = []
    for row in rows:
        marks = "".join(f", {mark}" for mark in ("installed", "preferred") if row[mark])
        facts = f"{row['size_gib']:g} GiB, context {row['effective_context']:,}, {row['runtime']}{marks}"
        lines.append(f"{quote_unless_plain(row['id'])}: {row['status']}, score {row['score']} ({facts})")
        lines += [f"  {reason}" for reason in row["reasons"]] + [f"  warning: {text}" for text in row["warnings"]]
    hardware = hardware_report(survey)
    return Reply("\n".join([hardware.markdown, *lines, ""]), {"hardware": hardware.data, "profiles": rows})


def _model_fit_json(fit: ModelFit) -> Json:
    return {
        "id": fit.profile.id,
        "status": fit.status,
        "score": round(fit.score),
        "effective_context": fit.context_tokens,
        "reasons": fit.reasons,
        "warnings": fit.warnings,
        "installed": fit.is_installed,
        "runtime": fit.runtime,
        "size_gib": fit.size_gib,
        "quantization": fit.profile.quantization,
        "supports_tools": fit.profile.supports_tools,
    }


def bench_report(survey: MachineSurvey, chat: ChatModel | None = None) -> Reply:
    chat = chat or survey.provider(LOAD_TIMEOUT_SECONDS).chat_model()
    speed = measure_speed(chat, explorer_tools(Project(survey.root), survey.settings))
    cache.write_cached_json(["speed", chat.cache_key], speed)
    return Reply(_describe_speed(speed), msgspec.to_builtins(speed))


def _describe_speed(speed: ModelSpeed) -> str:
    tiers = ", ".join(f"{seconds:g} s at Tier {tier}" for tier, seconds in speed.tier_seconds.items())
    return (
        f"{quote_unless_plain(speed.model)} reads {speed.read_tokens_per_second:g} tokens a second and writes "
        f"{speed.write_tokens_per_second:g}. It loaded in {speed.load_seconds:g} s.\n"
        f"`ask` takes about {speed.first_step_seconds:g} s for its first step, and {speed.later_step_seconds:g} s for "
        f"each after it.\nA full-sized packet takes about {tiers}.\n"
        f"It is {speed.verdict} on this computer{_ADVICE_BY_SPEED[speed.verdict]}.\n"
    )


def model_status_report(survey: MachineSurvey) -> Reply:
    chat, provider = survey.model_in_use(), survey.provider()
    files = [_weights_file_as_json(provider.profiles[name]) for name in provider.local_models]
    data: Json = {"enabled": bool(survey.brain.enabled), "files": files, "data_folder": str(storage.data_folder())}
    if isinstance(chat, str):
        data |= {"model": None, "reason": chat, "runtime": None, "context": None, "speed": None}
        lines = [f"No model: {chat}."]
    else:
        runtime = LLAMA_CPP if isinstance(chat, ManagedModel) else OLLAMA if isinstance(chat, OllamaModel) else "openai"
        speed = cache.read_cached_json(["speed", chat.cache_key], ModelSpeed)
        data |= {"model": chat.name, "reason": None, "runtime": runtime, "context": chat.context_tokens}
        data["speed"] = msgspec.to_builtins(speed)
        where = f"{runtime if runtime == OLLAMA else 'the server'} at {provider.client().address}"
        if isinstance(chat, ManagedModel):
            where = f"{chat.config.program}, which starts when needed and logs to {storage.server_log_path()}"
        lines = [
            f"Model: {quote_unless_plain(chat.name)}, with a context of {chat.context_tokens:,} tokens",
            f"Runs in: {where}",
        ]
        lines.append(_describe_speed(speed).rstrip() if speed else _UNKNOWN_SPEED_HINT)
    lines.append(f"Packets use {'the model' if survey.brain.enabled else 'no model, unless you set brain.enabled'}.")
    lines += [f"File: {file['path']} ({file['id']}; {file['checked']})" for file in files]
    return Reply("\n".join(lines) + "\n", data)


def _weights_file_as_json(profile: ModelProfile) -> Json:
    source = storage.read_download_source(profile)
    hash_origin = "pinned in the profile" if profile.sha256 else "that the hub gave at set-up"
    return {
        "id": profile.id,
        "path": str(storage.find_weights(profile)),
        "revision": source.commit if source else None,
        "sha256": source.sha256 if source else None,
        "checked": f"it matched the SHA-256 {hash_origin}" if source else "your own, not checked",
    }
