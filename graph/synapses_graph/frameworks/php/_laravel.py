"""What Laravel's models share: finding the project's classes and files, and telling what a class is."""

import posixpath
import re
from typing import Final

from synapses_graph.languages.facts import package_key
from synapses_graph.languages.paths import folder_and_ancestors, folder_of
from synapses_graph.languages.script_paths import script_file_name_key
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.resolve.values import ExternalValue, TypeOrInstance, function_values
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.strings import has_hole

LARAVEL: Final = "Laravel"


def facade(name: str) -> str:
    """Return a facade's access paths. A file without a namespace uses its global alias."""
    return f"{{Illuminate.Support.Facades.,}}{name}"


def find_class(resolver: Resolver, user: LoadedFile, full_name: str) -> DeclarationRef | None:
    package, _, name = full_name.strip("\\").replace("\\", ".").rpartition(".")
    found = resolver.packages.member(user, package, name) if name else ()
    return next((value.entity for value in found if isinstance(value, TypeOrInstance)), None)


def class_named(evaluator: TermEvaluator, full_name: str) -> Definition | None:
    found = find_class(evaluator.resolver, evaluator.file, full_name)
    return evaluator.definition_of(found) if found else None


def full_name_of(entity: DeclarationRef) -> str:
    """Return a class's name with its namespace, separated by dots."""
    ending = package_key("", entity.declaration.name)
    return next(
        (key.replace(":", ".").lstrip(".") for key in entity.file.outline.published if key.endswith(ending)), ""
    )


def find_classes_ending_in(resolver: Resolver, name: str) -> dict[str, DeclarationRef]:
    """Return them by their full names. The autoloader needs each to be in a file of its own name."""
    ending = "." + name.strip("\\").replace("\\", ".")
    paths = resolver.loader.lookup(script_file_name_key(ending.rpartition(".")[2] + ".php"))
    files = filter(None, map(resolver.loader.load_file, paths))
    classes = (f.entity(n) for f in files for n, d in enumerate(f.outline.declarations) if d.kind is SymbolKind.CLASS)
    return {full: entity for entity in classes if f".{(full := full_name_of(entity))}".endswith(ending)}


def find_method(resolver: Resolver, owner: DeclarationRef, name: str) -> DeclarationRef | None:
    """Return a method that the project declares, in the class or above it."""
    instance = TypeOrInstance(owner)
    methods = function_values(resolver.classes.member(instance, f"{name}()", instance))
    return next((method.entity for method in methods if not method.entity.is_library), None)


def method_of(owner: Definition, *names: str) -> Definition | None:
    methods = (find_method(owner.evaluator.resolver, owner.entity, name) for name in names)
    return next((owner.evaluator.definition_of(method) for method in methods if method), None)


def framework_bases(resolver: Resolver, entity: DeclarationRef) -> frozenset[str]:
    """Return the access paths of the classes, interfaces and traits that a class gets from its dependencies."""

    def find() -> frozenset[str]:
        ancestors = [ancestor.entity for ancestor in resolver.classes.ancestry(entity).ancestors]
        own = (ancestor for ancestor in ancestors if not ancestor.is_library)
        bases = (v for a in own for row in a.declaration.bases for v in resolver.members.declared_value(a, row))
        external = {value.access_path for value in bases if isinstance(value, ExternalValue)}
        return frozenset(external | {ancestor.access_path for ancestor in ancestors if ancestor.is_library})

    return resolver.memo.cached((entity, "framework bases"), find, frozenset[str]())


def application_root(resolver: Resolver, path: str) -> str:
    folders = folder_and_ancestors(folder_of(path))
    return next((folder for folder in folders if resolver.loader.exists(f"{folder}composer.json")), "")


def project_path(call: Call, text: str) -> str | None:
    """A path that `__DIR__` or `base_path` gave starts with a slash. Any other is relative to the file."""
    folder = "" if text.startswith("/") else folder_of(call.frame.file.path)
    path = posixpath.normpath(f"/{folder}{text.lstrip('/')}").lstrip("/")
    return path if not has_hole(path) and call.evaluator.resolver.loader.exists(path) else None


def is_in_application(evaluator: TermEvaluator) -> bool:
    root = application_root(evaluator.resolver, evaluator.file.path)
    return evaluator.resolver.loader.exists(f"{root}bootstrap/app.php")


def snake_case(name: str) -> str:
    return re.sub(r"(?<=\w)(?=[A-Z])", "_", name).lower()


def studly(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.replace("-", "_").split("_"))
