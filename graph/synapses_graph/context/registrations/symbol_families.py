"""Find the families that a file declares: fields, constants, settings, string keys, flags and like definitions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from synapses_graph.context.neighbours import SUBTYPE_KINDS
from synapses_graph.context.registrations.family import MIN_MEMBERS, Family, Member, Shape, without_shared_affixes
from synapses_graph.context.registrations.names import Name, words_of
from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.index.graph import Graph
from synapses_graph.model import CALLABLE_KINDS, JOINED_KINDS, TYPE_KINDS, Symbol, SymbolKind

_STRING = re.compile(r"""["'](-{0,2}[A-Za-z][-\w.]{2,60})["']|(?<![:\w]):([a-z]\w{2,60})""")
# The first string or Ruby symbol of a line is a key, a case, an item or a call's argument.
_KEY = re.compile(rf"""\s*+([^"'`#/]{{0,80}}?)(?:{_STRING.pattern})""")
_CALL = re.compile(r"\w+\s*\(|^\w+\.(?=\w+ $)|^\w+ $")
_FLAG = re.compile(
    r"""["'](?:-\w, )?--([a-z][-\w]+)|\{--([a-z][-\w]+)|\blong\s*=\s*"([-\w]+)\""""
    r"""|(?:addOption|InputOption)\(\s*["']([-\w]+)"""
    r"""|\b[fF]lag(?:s|Set)?(?:\(\))?\.(?:Bool|String|U?[Ii]nt|Float|Duration)\w*\((?:&[\w.]+,\s*)?"([-\w]+)"""
)
# The fields of such a class are its collaborators, and not data that is declared again in other layers.
_WORKER = re.compile(r"(?:Service|Controller|Repo|Repository|DAO|Dao|REST|Handler|Manager|Provider|Exception|Impl)$")
_MODEL_MANAGER = re.compile(r"= *[\w.]*(?:Manager|as_manager)\(\)")  # Django's `objects` is no field.
_MIN_KEYS = 3
_MAX_LINES_READ = 1500
_MAX_KEY_FAMILIES = 3


def families_in(graph: Graph, container: Symbol) -> Iterator[Family]:
    """Yield the families that a type, a file, a function or a variable holds."""
    is_file, is_enum = container.kind is SymbolKind.FILE, container.kind is SymbolKind.ENUM
    owner = container.name.rpartition(".")[0] or container.name if is_file else container.name
    where = container.path if is_file else container.qualified_name
    members = graph.members(container)
    variables = [m for m in members if m.kind in (SymbolKind.VARIABLE, SymbolKind.COLUMN) and m.name[:2] != "__"]
    variables = [variable for variable in variables if not _MODEL_MANAGER.search(variable.signature)]
    # In the schemas of Rails and Mongoose, a model's fields are the members of a variable.
    is_schema = not is_file and (container.path.endswith("schema.rb") or container.name.endswith("Schema"))
    is_record = is_schema or container.kind in TYPE_KINDS - {SymbolKind.ENUM}
    is_record = is_record and not all(variable.name.isupper() for variable in variables)
    groups = {Shape.SETTINGS: [member for member in members if member.kind is SymbolKind.SETTING]}
    if container.kind not in CALLABLE_KINDS and not (is_record and _WORKER.search(owner)):
        groups[Shape.FIELDS if is_record else Shape.ENUM if is_enum else Shape.CONSTANTS] = variables
    for shape, symbols in groups.items():
        if len(symbols) >= (1 if shape is Shape.ENUM else MIN_MEMBERS):
            noun = {Shape.SETTINGS: "settings in", Shape.FIELDS: "fields of"}.get(shape, "values in")
            listed = [Member(s.name, [_key_name(s.name)], s.path, s.name_line, s) for s in symbols]
            yield Family(shape, f"{noun} {where}", owner, container.path, listed)
    # A class's lists, such as a model's `$fillable`, are read with it. Its methods and a file's definitions are not.
    read_along = {SymbolKind.SECTION, *JOINED_KINDS, *([] if is_file else [SymbolKind.VARIABLE])}
    skipped = {line for member in members if member.kind not in read_along for line in member.line_numbers}
    own_lines = [line for line in container.line_numbers[:_MAX_LINES_READ] if line not in skipped]
    for opening, keys in _keys_by_form(graph, container, own_lines):
        yield Family(Shape.KEYS, f"keys in {where}", owner, container.path, keys, opening)


def _key_name(key: str) -> Name:
    """A nested key is written whole only in some places, so its last part stands for it if that has several words."""
    last = re.split("[.:]", key)[-1]
    return Name(last if len(words_of(last)) > 1 else key.replace(":", "."))


def _keys_by_form(graph: Graph, container: Symbol, numbers: Sequence[int]) -> Iterator[tuple[str, list[Member]]]:
    """Group the strings that are in one list, or in the same position of like lines. Yield what opens each group."""
    lines, groups = graph.lines(container.file_id), defaultdict[tuple[int, str], dict[str, int]](dict)
    for number in numbers:
        if not (found := _KEY.match(line := lines[number - 1])):
            continue
        keys, call = [found[2] or found[3]], _CALL.search(found[1])
        form = found.start(1), call[0] if call else re.sub(r"\w+", "", found[1])
        if "[" in found[1] and len(in_list := _STRING.findall(line)) >= _MIN_KEYS:
            keys, form = [text or symbol for text, symbol in in_list], (found.start(1), found[1])
        for key in keys:
            groups[form].setdefault(key, number)
    for keys_found in sorted(groups.values(), key=len, reverse=True)[:_MAX_KEY_FAMILIES]:
        if len(keys_found) >= _MIN_KEYS:
            first = min(keys_found.values())
            members = [Member(key, [_key_name(key)], container.path, line) for key, line in keys_found.items()]
            yield lines[max(first - 2, 0)][:200], members


def flag_family(graph: Graph, file: Symbol) -> Iterator[Family]:
    flags: dict[str, Member] = {}
    for number, line in enumerate(graph.lines(file.file_id)[:_MAX_LINES_READ], 1):
        if ("--" in line or "lag" in line or "long" in line or "Option" in line) and (found := _FLAG.search(line)):
            flag = found[found.lastindex or 0]
            names = [Name(flag), Name(flag, rf"--{flag}(?![-\w])")]
            flags.setdefault(flag, Member(f"--{flag}", names, file.path, number))
    if flags:
        yield Family(Shape.FLAGS, f"options in {file.path}", file.name, file.path, list(flags.values()))


def decorated_family(graph: Graph, function: Symbol, noun: str) -> Iterator[Family]:
    """Yield the functions beside this one, if a decorator such as `@register.filter` makes it a thing of that kind."""
    lines = graph.lines(function.file_id)

    def decorator_of(symbol: Symbol) -> str:
        decorators = (line.strip().partition("(")[0] for line in lines[symbol.start_line - 1 : symbol.name_line - 1])
        return next(
            (text for text in decorators if text.startswith(("@", "#[", "[")) and noun in count_terms(text)), ""
        )

    if (decorator := decorator_of(function)) and (owner := graph.owner(function)):
        alike = [s for s in graph.members(owner) if s.file_id == function.file_id and decorator_of(s) == decorator]
        members = [Member(s.name, [Name(s.name)], s.path, s.name_line, s) for s in alike]
        description = f"functions with `{decorator}` in {function.path}"
        if members:
            yield Family(Shape.DECORATED, description, words_of(decorator)[-1], function.path, members)


def subtype_family(graph: Graph, base: Symbol) -> Iterator[Family]:
    subtypes = graph.symbols({edge.source for kind in SUBTYPE_KINDS for edge in graph.edges_to(base.key, kind)})
    yield from definition_family(subtypes, f"subtypes of {base.name}", base.name, base.path)


def definition_family(symbols: Iterable[Symbol], description: str, owner: str, path: str) -> Iterator[Family]:
    in_order = sorted(symbols, key=lambda symbol: (symbol.path, symbol.key))
    by_name = {symbol.name: symbol for symbol in in_order if not symbol.is_test and symbol.name != owner}
    if len(by_name) >= MIN_MEMBERS:
        pairs = zip(by_name.values(), without_shared_affixes(list(by_name)), strict=True)
        members = [Member(symbol.name, names, symbol.path, symbol.name_line, symbol) for symbol, names in pairs]
        yield Family(
            Shape.TYPES if in_order[0].kind in TYPE_KINDS else Shape.FUNCTIONS, description, owner, path, members
        )
