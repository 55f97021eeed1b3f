"""The expressions in Spring's annotations: SpEL's beans and parameters, and AspectJ's pointcuts."""

import re

from synapses_graph.frameworks.java._properties import (
    GETTERS,
    annotated,
    as_instances,
    declared_type,
    methods_named,
    named_parameters,
    owner_of,
    qualified,
    use_path,
)
from synapses_graph.languages.java import SIMPLE_NAMES
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.written_names import NameUse

_BEAN_CALL = re.compile(r"(?<![\w'])@(\w+)\.(\w+)\(")
_VARIABLE_PATH = re.compile(r"#(\w+)((?:\??\.\w++(?!\())*)(?:\??\.(\w+)\()?")
_POSITION = re.compile(r"[pa](\d)")
_NAME_IN_POINTCUT = re.compile(r"(?<![\w.*])([A-Za-z_]\w*+(?:\.\w++)*+)(?![.*])(\s*\()?")


def _read_expression(use: NameUse) -> None:
    if (method := annotated(use, "org.springframework")) is None:
        return
    for bean, name in _BEAN_CALL.findall(use.text):
        methods = methods_named(use, use.resolver.packages.member(use.file, SIMPLE_NAMES, bean.lower()), name)
        for found in methods:
            use.use(found.entity, Confidence.LIKELY if len(methods) == 1 else Confidence.POSSIBLE, EdgeKind.CALLS)
    parameters = {name.removeprefix("@"): values for name, values in named_parameters(use, method).items()}
    for name, path, called in _VARIABLE_PATH.findall(use.text):
        values = declared_type(use, method) if name == "result" else parameters.get(name, ())
        if (position := _POSITION.fullmatch(name)) and int(position[1]) < len(parameters):
            values = list(parameters.values())[int(position[1])]
        values = use_path(use, values, path.replace("?", "")[1:], GETTERS) if path else values
        use.use_all(tuple(methods_named(use, values, called)) if called else ())


def _read_pointcut(use: NameUse) -> None:
    """A name with a wildcard in it is left out."""
    if advice := annotated(use, "org.aspectj"):
        for name, is_method in _NAME_IN_POINTCUT.findall(use.text):
            holder, _, last = name.rpartition(".")
            if is_method:
                owners = qualified(use, holder) if holder else ()
                use.use_all((*owners, *methods_named(use, as_instances(owners) if holder else owner_of(advice), last)))
            elif holder:
                use.use_all(qualified(use, name))


FRAMEWORK = Framework(
    name="SpEL and AspectJ",
    name_readers={
        "@{Pre,Post}{Authorize,Filter}.value": _read_expression,
        "@{Cacheable,CachePut,CacheEvict}.{key,condition,unless}": _read_expression,
        "@{EventListener,TransactionalEventListener}.condition": _read_expression,
        "@{Pointcut,Around,Before,After,AfterReturning,AfterThrowing}.{value,pointcut}": _read_pointcut,
    },
)
