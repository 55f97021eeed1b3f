"""Rails' controllers: which one a name or a file stands for, and the filters of their actions."""

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.languages.ruby.conventions import view_name
from synapses_graph.languages.ruby.inflections import folded
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.wiring.rows import Step


def controller_named(resolver: Resolver, name: str, from_path: str) -> DeclarationRef | None:
    return classes.named(resolver, f"{name}_controller", from_path)


def action_alias(controller: str, action: str) -> str:
    """Return the name by which a route is found from its controller and its action."""
    return f"{folded(controller).removesuffix('controller')}#{action}"


def renderer_of(resolver: Resolver, template: str) -> DeclarationRef | None:
    """Return the controller or the mailer that a template's folder, or the nearest one above it, is named after."""
    folder = view_name(template).rpartition("/")[0]
    if folder == "layouts" or folder.startswith("layouts/"):
        folder = view_name(template).removeprefix("layouts/")
    while folder:
        if controller := controller_named(resolver, folder, template):
            return controller
        if (mailer := classes.named(resolver, folder, template)) and is_mailer(resolver, mailer):
            return mailer
        folder = folder.rpartition("/")[0]
    return controller_named(resolver, "application", template)


def is_mailer(resolver: Resolver, entity: DeclarationRef) -> bool:
    return any(base.endswith(("ActionMailer.Base", "Mailer")) for base in classes.outside_bases(resolver, entity))


def is_controller(entity: DeclarationRef) -> bool:
    return classes.full_name(entity).endswith("_controller")


def filters_before(resolver: Resolver, controller: DeclarationRef, action: str) -> tuple[Step, ...]:
    names: list[str] = []
    for ancestor in reversed(classes.ancestors(resolver, controller)):
        for declared, limits in (ancestor.declaration.literals or {}).items():
            macro, _, name = declared.partition(" ")
            limit, *actions = limits.split() or [""]
            if macro.endswith("_action") and (not limit or (action in actions) == (limit == "only")):
                others = [other for other in names if other != name]
                is_skipped, is_first = macro.startswith("skip_"), macro.startswith("prepend_")
                names = others if is_skipped else [name, *others] if is_first else [*others, name]
    methods = ((name, classes.method_named(resolver, controller, name)) for name in names)
    return tuple(Step(name, method.symbol_key if method else None) for name, method in methods)
