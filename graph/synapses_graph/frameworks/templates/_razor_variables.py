"""The members that a Razor view reads from its `@model`, from the services that it injects, and from classes."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.templates._variables import MAX_STEPS, NOTHING, Locals, MemberPath, member_read
from synapses_graph.wiring.rows import DECLARED, ELEMENT, MemberPathRow, Row

_TYPE = r"(?P<type>[\w.]++(?:<[\w.<>, ?]*>|\[\])?)\??"
_DIRECTIVE = re.compile(rf"^\ufeff?[ \t]*+@(?:model|inject)[ \t]++{_TYPE}(?:[ \t]++(?P<name>\w++))?", re.MULTILINE)
_COLLECTION = re.compile(r"(?:[\w.]*\.)?\w*(?:List|Enumerable|Collection|Queryable|Set)<([\w.]+)\??>|([\w.]+)\[\]")
_START = re.compile(
    r"""\basp-(?:validation-)?for=["'](?!@)(?P<field>[A-Za-z_]\w*+)"""
    r"|(?:\b(?P<loop>\w++)\s++in|\bvar\s++(?P<local>\w++)\s*+=)\s*+(?:await\s++)?@?(?P<value>[A-Za-z_]\w*+)"
    r"|For\(\s*+(?P<of_model>\w++)\s*+=>"
    r"|(?<![\w.])(?P<name>[A-Za-z_]\w*+)(?=[?!]?[.\[])"
)
_STEP = re.compile(r"[?!]?\.(?P<member>[A-Za-z_]\w*+)|\??\[[^\[\]\n]*+\]")
_ARGUMENTS = re.compile(r"\((?:\s*+(?P<parameter>\w++)\s*+=>)?(?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)")
_TAKES_ITEM = re.compile(r"(?:First|Last|Single|ElementAt)(?:OrDefault)?|M(?:in|ax)By").fullmatch
_KEEPS_ITEMS = re.compile(
    r"Where|(?:Order|Then)By(?:Descending)?|To(?:List|Array)|Take|Skip|Distinct|Reverse"
).fullmatch
_PAGE_MEMBERS = frozenset({"Model", "Html", "Url", "User", "Context", "ViewBag", "ViewData", "TempData", "Component"})


def member_reads(text: str) -> Iterator[tuple[int, Row]]:
    """Yield each row with its offset. A local variable holds from its declaration to the next of its name."""
    known = Locals()
    for directive in _DIRECTIVE.finditer(text):
        collection = _COLLECTION.fullmatch(directive["type"])
        written = f"{collection[1] or collection[2]}[]" if collection else directive["type"].partition("<")[0]
        known.bind(directive["name"] or "Model", (f"{DECLARED}c#:{written}",))
        yield directive.start("type"), MemberPathRow((f"{DECLARED}c#:{written.removesuffix('[]')}",), 0)
    for found in _START.finditer(text):
        name = found["name"] or found["value"] or "Model"
        if found["of_model"]:
            model = known.path_of("Model")  # The label of a list's column is named by a member of its items.
            is_label = model[0].endswith("[]") and text.endswith("Name", 0, found.start())
            known.bind(found["of_model"], (*model, ELEMENT) if is_label else model)
            continue
        path = NOTHING
        if name in known or (name[0].isupper() and name not in _PAGE_MEMBERS):  # A class may have static members.
            start = known.path_of(name) if name in known else (f"{DECLARED}c#:{name}",)
            steps = _steps(text, found.end(), known, (*start, found["field"]) if found["field"] else start)[
                len(start) :
            ]
            path = (*start, *steps)
            yield from ((found.end(), row) for row in member_read(start, steps))
        if local := found["loop"] or found["local"]:
            known.bind(local, (*path, ELEMENT) if found["loop"] else path)


def _steps(text: str, offset: int, known: Locals, path: MemberPath) -> MemberPath:
    """Add the members from an offset on to a path. A lambda that is passed to one of them is given the items."""
    while len(path) < 2 * MAX_STEPS and (step := _STEP.match(text, offset)):
        member, offset = step["member"] or ELEMENT, step.end()
        if arguments := _ARGUMENTS.match(text, offset):
            offset = arguments.end()
            if arguments["parameter"]:
                known.bind(arguments["parameter"], (*path, ELEMENT))
            member = ELEMENT if _TAKES_ITEM(member) else "" if _KEEPS_ITEMS(member) else member
        path += (member,) if member else ()
    return path
