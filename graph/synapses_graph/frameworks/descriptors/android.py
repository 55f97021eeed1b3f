"""The classes and members that Android's manifest, layouts, menus and navigation graphs name."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.descriptors._android import RELATIVE_CLASS, RESOURCE_FILE, module_of, namespace_key
from synapses_graph.frameworks.descriptors._xml import Element, parse_xml
from synapses_graph.frameworks.templates._markup import Attribute, Lines
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import LookupRow, QualifiedNameRow, Row, WrittenNameRow

_is_class_name = re.compile(r"(?:[a-z_]\w*+\.)++[A-Z][\w$.]*+").fullmatch
_is_relative_name = re.compile(r"\.?(?:\w++\.)*+[A-Z][\w$]*+").fullmatch
_COMPONENTS = ("application", "activity", "service", "receiver", "provider", "instrumentation")
_CLASS_ATTRIBUTES = ("android:targetActivity", "android:parentActivityName", "android:backupAgent", "tools:context")
_MEMBER_CHAIN = re.compile(r"""`[^`]*`|'[^']*'|(?<![\w.@/])(\w+)((?:\s*(?:\.|::)\s*\w+)+)""")


def _scan(path: str, text: str) -> Iterator[Row]:
    resource = RESOURCE_FILE.search(path)
    if not (path.endswith("AndroidManifest.xml") or (resource and resource["type"] not in ("values", "drawable"))):
        return
    lines, document = Lines(text), parse_xml(text)
    for manifest in document.children("manifest"):
        if package := manifest.value("package"):
            yield LookupRow(namespace_key(module_of(path)), package)
    elements = list(document.descendants())
    variables = _binding_variables(elements)
    context = next(filter(None, (element.value("tools:context") for element in elements)), "")
    for element in elements:
        if _is_class_name(element.name):
            yield lines.place(_named(element.name), element.offset)
        for name, attribute in element.attributes.items():
            value = attribute.value.strip()
            is_component = name in _CLASS_ATTRIBUTES or (name == "android:name" and element.name in _COMPONENTS)
            if _is_class_name(value) or (is_component and _is_relative_name(value)):
                yield lines.place(_named(value), attribute.offset)
            elif value.startswith(("@{", "@={")):
                yield from (lines.place(row, offset) for row, offset in _bound_members(attribute, variables))
            elif name == "android:onClick" and context and value.isidentifier():
                yield lines.place(_named(context, f"{value}()"), attribute.offset)


def _named(class_name: str, *members: str) -> Row:
    if _is_class_name(class_name):
        return QualifiedNameRow("java", "", (*re.split(r"[.$]", class_name), *members))
    return WrittenNameRow("java", RELATIVE_CLASS, ".".join((class_name.lstrip(".").replace("$", "."), *members)))


def _binding_variables(elements: list[Element]) -> dict[str, str]:
    """Map the names that a layout's `<data>` declares to their classes."""
    imports = [element for element in elements if element.name == "import"]
    classes = {each.value("alias") or each.value("type").rpartition(".")[2]: each.value("type") for each in imports}
    declared = {element.value("name"): element.value("type") for element in elements if element.name == "variable"}
    names = classes | {name: classes.get(written, written) for name, written in declared.items()}
    return {name: class_name for name, class_name in names.items() if _is_class_name(class_name)}


def _bound_members(expression: Attribute, variables: dict[str, str]) -> Iterator[tuple[Row, int]]:
    """Data binding takes `user.name` for a property, a getter or a method of that name."""
    for chain in _MEMBER_CHAIN.finditer(expression.value):
        if chain[1] in variables:
            names, offset = re.findall(r"\w+", chain[2]), expression.offset + chain.start()
            for length, name in enumerate(names):
                capitalized = name[:1].upper() + name[1:]
                for member in (name, f"{name}()", f"get{capitalized}()", f"is{capitalized}()"):
                    yield _named(variables[chain[1]], *names[:length], member), offset


FRAMEWORK = Framework(name="Android's descriptors", scan_text=_scan)
