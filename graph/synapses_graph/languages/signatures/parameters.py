"""Read the signature of a function from its header."""

import re
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from synapses_graph.languages.facts import Definition
from synapses_graph.languages.grammar import text_of
from synapses_graph.languages.signatures.fitting import Parameter, Signature
from synapses_graph.languages.signatures.syntax import BracketedList, ParsedFile
from synapses_graph.model import Kind, Symbol

Defined = Definition | Symbol

# Between a name and its parameters: type parameters, or the start of a function that is assigned to the name.
_BEFORE_PARAMETERS = (
    r"\??\s*(?:(?::[^=\n]+)?[=:]\s*(?:async\s*)?(?:function\s*\*?\s*\w*)?)?"
    r"\s*(?:<[^;{]*?>|\[[^\n]*?\])?\s*"
)
_TAKE_KEYWORDS = frozenset({"python", "c#", "kotlin", "scala", "php"})
_IGNORE_EXTRA_ARGUMENTS = frozenset({"javascript", "php", "lua"})
_UNCHECKED_TYPES = frozenset({"python", "javascript", "ruby", "lua", "php"})
_NAME_COMES_LAST = frozenset({"java", "c", "c++", "c#", "php"})
_ANNOTATION = re.compile(
    r"@[\w.]+(?:\([^)]*\))?\s*|^\[[^\]]*\]\s*"
    r"|\b(?:final|va[lr]|mut|readonly|private|public|protected)\s+"
)
_VARIADIC = re.compile(r"^\*(?!\*)|\.\.\.|^(?:params|vararg)\s")
_RUST_RECEIVER = re.compile(r"(?:&\s*(?:'\w+\s+)?)?(?:mut\s+)?self\b")
_DECORATOR = re.compile(r"\s*@([\w.]+)")
_PLAIN_DECORATORS = re.compile(
    r"(?:\w+\.)*(?:(?:static|class|abstract)method|override|final|(?:lru_)?cache|\w*contextmanager)"
)


def signature_of(file: ParsedFile, definition: Defined) -> Signature | None:
    """Return None if its header has no list of parameters that can be read."""
    place = definition.name, definition.name_line
    bare = (each for each in file.bare_lists_after(*place) if each.node_type.endswith("method"))
    found = next(bare, None) or next(file.lists_after(*place, _BEFORE_PARAMETERS), None)
    if found is None:
        is_bare = file.language in ("ruby", "scala") and re.search(
            rf"{re.escape(definition.name)}$", definition.signature
        )
        return Signature() if is_bare else None
    signature = _listed(file, found)
    if file.language in _IGNORE_EXTRA_ARGUMENTS:
        signature = replace(signature, takes_more_positions=True)
    if file.language == "ruby" and not signature.takes_more_keywords:
        signature = replace(signature, packs_keywords=not any(each.by_keyword for each in signature.parameters))
    result = "async" if re.search(r"\b(?:async|suspend)\b", definition.signature) else ""
    if file.language not in _UNCHECKED_TYPES:
        result += "".join(
            (found.before if file.language in _NAME_COMES_LAST else found.after.partition("{")[0]).split()
        )
    if file.language != "python":
        return replace(signature, result=result)
    header = file.lines[definition.start_line - 1 : definition.name_line - 1]
    decorators = {decorator[1] for decorator in map(_DECORATOR.match, header) if decorator}
    has_receiver = definition.kind is Kind.METHOD and "staticmethod" not in decorators
    unknown = frozenset(name for name in decorators if not _PLAIN_DECORATORS.fullmatch(name))
    return replace(signature, has_receiver=has_receiver, decorators=unknown, result=result)


def _listed(file: ParsedFile, found: BracketedList) -> Signature:
    parameters: list[Parameter] = []
    more_positions = more_keywords = has_receiver = is_past_positions = False
    for item in found.items:
        text = file.text_of(item)
        head = _ANNOTATION.sub("", _without_default(file, item)).strip()
        if head == "/":
            parameters = [replace(each, by_keyword=False) for each in parameters]
        elif head.startswith("**"):
            more_keywords = True
        elif _VARIADIC.search(head) or (file.language == "scala" and head.endswith("*")):
            is_past_positions, more_positions = True, head != "*" or file.language == "ruby"
        elif not _is_not_passed(file, head):
            has_receiver |= bool(_RUST_RECEIVER.match(text) if file.language == "rust" else head.startswith("this "))
            read = _parameters(file, item, head, is_required=len(_without_default(file, item)) == len(text))
            parameters += [replace(each, by_position=False) if is_past_positions else each for each in read]
    return Signature(tuple(parameters), more_positions, more_keywords, has_receiver=has_receiver)


def _is_not_passed(file: ParsedFile, head: str) -> bool:
    """C's `(void)`, TypeScript's type for `this`, and Ruby's block."""
    return head == "void" or head.startswith("this:") or (file.language == "ruby" and head.startswith("&"))


def _without_default(file: ParsedFile, item: list[Node]) -> str:
    signs = [part for node in item for part in (node, *node.children) if part.type == "="]
    return file.text_of(item).encode()[: signs[0].start_byte - item[0].start_byte if signs else None].decode()


def _parameters(file: ParsedFile, item: list[Node], head: str, *, is_required: bool) -> Iterator[Parameter]:
    """Only Go declares several in one item."""
    if file.language == "go":
        declared = text_of(item[0].child_by_field_name("type") or item[0])
        names = [text_of(name) for name in item[0].children_by_field_name("name")]
        yield from (Parameter(name, type=declared) for name in names or [""])
        return
    if file.language in _NAME_COMES_LAST:
        named = re.search(r"(?<=[\s*&$])(\w+)[\[\]\s\d]*$", head)
        name, declared = (named[1], head[: named.start()]) if named else ("", head)
    else:
        name, colon, declared = _split_at_colon(head)
        if file.language == "ruby" and colon:
            yield Parameter(name, not declared, by_position=False, by_keyword=True)
            return
        if file.language == "swift" and (label := name.split()[0]) != "_":
            yield Parameter(label, is_required, by_position=False, by_keyword=True)
            return
    declared = "" if file.language in _UNCHECKED_TYPES else "".join(declared.split())
    by_keyword = file.language in _TAKE_KEYWORDS
    yield Parameter(name.removesuffix("?"), is_required and not name.endswith("?"), True, by_keyword, declared)


def _split_at_colon(head: str) -> tuple[str, str, str]:
    """A pattern in place of a name has colons of its own, and no one name."""
    if head.startswith(("{", "[", "(")):
        return "(a pattern)", "", head
    name, colon, declared = head.partition(":")
    return name.strip(), colon, declared.strip()
