"""Read the signature of a function from its header."""

import re
from collections.abc import Iterator
from itertools import filterfalse

from msgspec.structs import replace
from tree_sitter import Node

from synapses_graph.languages.facts import Definition
from synapses_graph.languages.grammar import text_of
from synapses_graph.languages.signatures.compatibility import Parameter, Signature
from synapses_graph.languages.signatures.syntax import BracketedList, SyntaxFile
from synapses_graph.model import Symbol, SymbolKind

DefinitionLike = Definition | Symbol

# A name and its parameters may be separated by type parameters, or by the start of a function assigned to the name.
_BEFORE_PARAMETERS = (
    r"\??\s*(?:(?::[^=\n]+)?[=:]\s*(?:async\s*)?(?:function\s*\*?\s*\w*)?)?"
    r"\s*(?:<[^;{]*?>|\[[^\n]*?\])?\s*"
)
_BEFORE_KOTLIN_PARAMETERS = r"(?:<[^(){}]*>)?(?:(?:\s+(?:@[\w.]+(?:\([^()]*\))?|[a-z]+))*?\s+constructor)?\s*"
_KEYWORD_ARGUMENT_LANGUAGES = frozenset({"python", "c#", "kotlin", "scala", "php"})
_LANGUAGES_IGNORING_EXTRA_ARGUMENTS = frozenset({"javascript", "php", "lua"})
_DYNAMICALLY_TYPED_LANGUAGES = frozenset({"python", "javascript", "ruby", "lua", "php"})
_TYPE_FIRST_LANGUAGES = frozenset({"java", "c", "c++", "c#", "php"})
_ANNOTATION_OR_MODIFIER = re.compile(
    r"@[\w.]+(?:\([^)]*\))?\s*|^#?\[[^\]]*\]\s*"
    r"|\b(?:final|va[lr]|mut|readonly|private|public|protected)\s+"
)
_VARIADIC_MARKER = re.compile(r"^\*(?!\*)|\.\.\.|^(?:params|vararg)\s")
_RUST_RECEIVER = re.compile(r"(?:&\s*(?:'\w+\s+)?)?(?:mut\s+)?self\b")
_BEFORE_SCOPE_PARAMETERS = r",\s*->\s*"
_RUBY_METHOD = re.compile(r"\bdef |^attr_reader ")
_DECORATOR = re.compile(r"\s*@([\w.]+)")
_SIGNATURE_PRESERVING_DECORATORS = re.compile(
    r"(?:\w+\.)*(?:(?:static|class|abstract)method|override|final|(?:lru_)?cache|\w*contextmanager)"
)


def signature_of(file: SyntaxFile, definition: DefinitionLike) -> Signature | None:
    """Return a definition's signature, or None if its header has no readable parameter list."""
    name, line = definition.name, definition.name_line
    between = _BEFORE_KOTLIN_PARAMETERS if file.language == "kotlin" else _BEFORE_PARAMETERS
    if file.language == "ruby" and definition.signature.startswith("scope"):
        if definition.signature.endswith(name):
            return Signature() if re.search(r"-> *(?:\{|do\b)(?! *\|)", file.lines[line - 1]) else None
        between = _BEFORE_SCOPE_PARAMETERS
    unbracketed = (items for items in file.parenless_ruby_lists(name, line) if items.node_type.endswith("method"))
    params = next(unbracketed, None) or next(file.lists_after_name(name, line, between), None)
    if params is None:
        # What a Ruby class or a macro such as `delegate` takes is not written in its header.
        is_written = file.language == "scala" or (file.language == "ruby" and _RUBY_METHOD.search(definition.signature))
        return Signature() if is_written and definition.signature.endswith(name) else None
    signature = _read_parameter_list(file, params)
    if file.language == "kotlin" and params.text_before.endswith("."):  # Java passes an extension its receiver.
        signature = replace(signature, parameters=(Parameter("this"), *signature.parameters), has_receiver=True)
    if file.language in _LANGUAGES_IGNORING_EXTRA_ARGUMENTS:
        signature = replace(signature, takes_more_positions=True)
    if file.language == "ruby" and not signature.takes_more_keywords:
        signature = replace(signature, packs_keywords_into_hash=not any(p.by_keyword for p in signature.parameters))
    result = "async" if re.search(r"\b(?:async|suspend)\b", definition.signature) else ""
    if file.language not in _DYNAMICALLY_TYPED_LANGUAGES:
        header = params.text_before if file.language in _TYPE_FIRST_LANGUAGES else params.text_after.partition("{")[0]
        result += "".join(header.split())
    if file.language != "python":
        return replace(signature, result=result)
    lines_above = file.lines[definition.start_line - 1 : definition.name_line - 1]
    decorators = {decorator[1] for decorator in map(_DECORATOR.match, lines_above) if decorator}
    has_receiver = definition.kind is SymbolKind.METHOD and "staticmethod" not in decorators
    unknown = frozenset(filterfalse(_SIGNATURE_PRESERVING_DECORATORS.fullmatch, decorators))
    return replace(signature, has_receiver=has_receiver, decorators=unknown, result=result)


def _read_parameter_list(file: SyntaxFile, params: BracketedList) -> Signature:
    parameters: list[Parameter] = []
    extra_positional = extra_keywords = has_receiver = is_keyword_only = False
    for item in params.items:
        text = file.text_of(item)
        head = _ANNOTATION_OR_MODIFIER.sub("", _without_default(file, item)).strip()
        if head == "/":
            parameters = [replace(p, by_keyword=False) for p in parameters]
        elif head.startswith("**"):
            extra_keywords = True
        elif _VARIADIC_MARKER.search(head) or (file.language == "scala" and head.endswith("*")):
            is_keyword_only, extra_positional = True, head != "*" or file.language == "ruby"
            extra_keywords |= file.language == "php"
        elif not _is_pseudo_parameter(file, head):
            has_receiver |= bool(_RUST_RECEIVER.match(text) if file.language == "rust" else head.startswith("this "))
            declared = _read_parameter(file, item, head, is_required=len(_without_default(file, item)) == len(text))
            parameters += [replace(p, by_position=False) if is_keyword_only else p for p in declared]
    return Signature(tuple(parameters), extra_positional, extra_keywords, has_receiver=has_receiver)


def _is_pseudo_parameter(file: SyntaxFile, head: str) -> bool:
    """Recognize C's `(void)`, TypeScript's `this` parameter and Ruby's block parameter, which take no argument."""
    return head == "void" or head.startswith("this:") or (file.language == "ruby" and head.startswith("&"))


def _without_default(file: SyntaxFile, item: list[Node]) -> str:
    signs = [part for node in item for part in (node, *node.children) if part.type == "="]
    return file.text_of(item).encode()[: signs[0].start_byte - item[0].start_byte if signs else None].decode()


def _read_parameter(file: SyntaxFile, item: list[Node], head: str, *, is_required: bool) -> Iterator[Parameter]:
    """Yield the parameter of one item of the list. In Go, one item can declare several."""
    if file.language == "go":
        declared = text_of(item[0].child_by_field_name("type") or item[0])
        names = [text_of(name) for name in item[0].children_by_field_name("name")]
        yield from (Parameter(name, type=declared) for name in names or [""])
        return
    if file.language in _TYPE_FIRST_LANGUAGES:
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
    declared = "" if file.language in _DYNAMICALLY_TYPED_LANGUAGES else "".join(declared.split())
    by_keyword = file.language in _KEYWORD_ARGUMENT_LANGUAGES
    yield Parameter(name.removesuffix("?"), is_required and not name.endswith("?"), True, by_keyword, declared)


def _split_at_colon(head: str) -> tuple[str, str, str]:
    """Split `name: type`. A destructuring pattern has no single name and has colons of its own, so it is not split."""
    if head.startswith(("{", "[", "(")):
        return "(a pattern)", "", head
    name, colon, declared = head.partition(":")
    return name.strip(), colon, declared.strip()
