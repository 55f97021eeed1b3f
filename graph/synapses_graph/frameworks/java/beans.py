"""Spring's container: the methods that it calls, and the beans that it injects by type or by name."""

from synapses_graph.frameworks.java._properties import annotated, declared_type, methods_named
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve.values import ExternalValue, ValueSet, instances, value_type_name
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow, UsesRow
from synapses_graph.wiring.uses import EntryPoint
from synapses_graph.wiring.written_names import NameUse

_SPRING = "org.springframework"
_INJECTION = (_SPRING, "jakarta.", "javax.")
_BY_TYPE, _BY_NAME = "bean of type", "bean"
_COMPONENT = "@{Component,Service,Repository,Controller,RestController,Configuration}"


def _type_key(values: ValueSet) -> str:
    """The standard library's types say too little, and a collection stands for all beans of its elements' type."""
    for value in values:
        if isinstance(value, ExternalValue):
            return " ".join([value.name, *map(value_type_name, value.first_type_argument)])
    for value in instances(values):
        if not value.entity.is_library or value.entity.file.access_paths:
            return value.entity.id
    return ""


def _provide_bean(use: NameUse) -> None:
    if method := annotated(use, _SPRING):
        name = use.text or method.declaration.name.removesuffix("()")
        use.emit(ProvidesRow(_BY_NAME, name))
        if key := _type_key(declared_type(use, method)):
            use.emit(ProvidesRow(_BY_TYPE, key), ProvidesRow(_BY_TYPE, f"{key} named {name}"))


def _provide_component(use: NameUse) -> None:
    if component := annotated(use, _SPRING):
        name = component.declaration.name
        use.emit(ProvidesRow(_BY_NAME, use.text or (name if name[:2].isupper() else name[:1].lower() + name[1:])))


def _inject(use: NameUse) -> None:
    """Among several beans of one type, the variable's name decides."""
    if key := _type_key(use.subject()):
        preferred = (f"{key} named {use.text}",)
        use.emit(UsesRow(_BY_TYPE, key, EdgeKind.REFERENCES, preferred, confidence=Confidence.LIKELY))


def _use_bean_name(use: NameUse) -> None:
    if annotated(use, *_INJECTION):
        use.emit(UsesRow(_BY_NAME, use.text, EdgeKind.REFERENCES))


def _get_bean(use: NameUse) -> None:
    use.emit(UsesRow(_BY_NAME, use.text, EdgeKind.REFERENCES))


def _read_lifecycle_method(use: NameUse) -> None:
    if method := annotated(use, _SPRING):
        use.use_all(tuple(m for m in methods_named(use, declared_type(use, method), use.text) if m.accepts_arity(0)))


_WEB = f"{_SPRING}.web.bind.annotation"

FRAMEWORK = Framework(
    name="Spring's container",
    rules=[
        EntryPoint(f"{_SPRING}.context.annotation.Bean", caller="Spring, to make a bean"),
        EntryPoint(f"{_SPRING}.scheduling.annotation.{{Scheduled,Schedules}}", caller="Spring's scheduler"),
        EntryPoint("io.quarkus.scheduler.Scheduled", caller="Quarkus's scheduler"),
        EntryPoint("{jakarta,javax}.annotation.{PostConstruct,PreDestroy}", caller="the bean's container"),
        EntryPoint(f"{_WEB}.{{ExceptionHandler,ModelAttribute,InitBinder}}", caller="Spring MVC"),
        EntryPoint(f"{_SPRING}.messaging.handler.annotation.MessageMapping", caller="Spring's messaging"),
        EntryPoint("org.aspectj.lang.annotation.{Around,AfterReturning,AfterThrowing,Before,After}", caller="AspectJ"),
    ],
    name_readers={
        "@Bean{,.value,.name}": _provide_bean,
        f"{_COMPONENT}{{,.value}}": _provide_component,
        "@Bean.{initMethod,destroyMethod}": _read_lifecycle_method,
        "injected": _inject,
        "{@{Qualifier,DependsOn,Async}.value,@Resource.name}": _use_bean_name,
        "getBean(string)": _get_bean,
    },
)
