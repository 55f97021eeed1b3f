"""Read what a call passes."""

import re
from collections.abc import Iterator

from synapses_graph.languages.signatures.fitting import Arguments
from synapses_graph.languages.signatures.syntax import BracketedList, ParsedFile

# Between a name and its arguments: type arguments, `?.`, Ruby's `.new`, or the variable of C++'s `Pen p(1)`.
_BEFORE_ARGUMENTS = r"(?:(?:::)?<[^;(){}]*>|\[[^\n(]*\]|\?\.|!|\.new)?\s*"
_BEFORE_CPP_ARGUMENTS = r"(?:<[^;(){}]*>)?(?:\s+\w+)?\s*"
_EQUALS, _COLON = re.compile(r"(\w+)\s*=(?![=>])"), re.compile(r"(\w+)\s*:(?!:)")
_KEYWORD = {
    **dict.fromkeys(("python", "kotlin", "scala"), _EQUALS),
    **dict.fromkeys(("c#", "swift", "php"), _COLON),
    "ruby": re.compile(r"""["':]?([\w@.-]+)["']?(?::(?!:)|\s*=>)"""),
}
_STAR_SPREADS = frozenset({"python", "ruby", "kotlin"})
_TRAILING_BLOCKS = frozenset({"kotlin", "swift", "scala"})
_DECLARATIONS = re.compile(r"parameter|declar|pattern")
_STRUCT_LITERALS = frozenset({"field_initializer_list", "struct_pattern", "literal_value"})


def calls_at(file: ParsedFile, line: int, name: str, owner: str = "") -> Iterator[Arguments]:
    """Yield each call of the name that begins on the line. `owner` is the class of the method that it means."""
    between = _BEFORE_CPP_ARGUMENTS if file.family == "c" and name == owner else _BEFORE_ARGUMENTS
    lists = list(file.lists_after(name, line, between))
    bare = [each for each in file.bare_lists_after(name, line) if not each.node_type.endswith("method")]
    lists += [each for each in bare if each.node_type == "call"]
    # A name that stands alone may be a variable, so it counts only if the line has no other call.
    for found in lists or (bare if name != owner else []):
        is_defined_here = _DECLARATIONS.search(found.node_type) or found.before.rstrip().endswith(("class", "struct"))
        if not is_defined_here and not _is_unclear(file, found):
            yield _arguments(file, found, is_bound=not _passes_receiver(file, found.before, owner))
    if file.language in ("rust", "go") and name == owner:
        for found in file.lists_after(name, line, _BEFORE_ARGUMENTS, "{"):
            # In Go's `[]Point{a, b}`, the braces are those of the slice.
            if found.node_type in _STRUCT_LITERALS and not re.search(r"\]\*?(?:\w+\.)?$", found.before):
                yield _fields(file, found)


def _is_unclear(file: ParsedFile, found: BracketedList) -> bool:
    """Inside a macro's arguments the tokens are loose, so the commas of a closure or a type look like the call's."""
    return found.node_type == "token_tree" and any(re.search("[|<]", file.text_of(item)) for item in found.items)


def _passes_receiver(file: ParsedFile, before: str, owner: str) -> bool:
    if file.language == "rust":
        return not before.rstrip().endswith(".")
    qualifier = re.search(r"(\w+)\.$", before)
    return qualifier[1] == owner if qualifier else file.language == "c#" and not before.rstrip().endswith(".")


def _arguments(file: ParsedFile, found: BracketedList, *, is_bound: bool) -> Arguments:
    positions, keywords = [], []
    may_have_more = file.language in _TRAILING_BLOCKS and found.after.lstrip().startswith("{")
    for text in map(file.text_of, found.items):
        keyword = _KEYWORD[file.language].match(text) if file.language in _KEYWORD else None
        if keyword:
            keywords.append(keyword[1])
        elif (
            text.startswith("...")
            or text.endswith(("...", "_*"))
            or (text[0] == "*" and file.language in _STAR_SPREADS)
        ):
            may_have_more = True
        elif not (file.language == "ruby" and text[0] == "&"):
            positions.append(text)
    # Go and Lua pass on all that an inner call returns.
    may_have_more |= file.language in ("go", "lua") and len(positions) == 1 and positions[0].endswith(")")
    return Arguments(tuple(positions), tuple(keywords), may_have_more, is_bound, "".join(found.text.split()))


def _fields(file: ParsedFile, found: BracketedList) -> Arguments:
    texts, text = [file.text_of(item) for item in found.items], "".join(found.text.split())
    if file.language == "go":
        keys = tuple(key[1] for key in map(_COLON.match, texts) if key)
        # A literal with keys, or an empty one, leaves the other fields at zero.
        return Arguments(() if keys else tuple(texts), keys, bool(keys) or not texts, text=text)
    names = (re.match(r"(?:(?:ref|mut)\s+)*(\w+)", each) for each in texts)
    return Arguments((), tuple(name[1] for name in names if name), any(each[:2] == ".." for each in texts), text=text)
