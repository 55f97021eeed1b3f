"""Read the arguments of a call from its source."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from synapses_graph.languages.signatures.compatibility import CallArguments
from synapses_graph.languages.signatures.syntax import BracketedList, SyntaxFile

# A name and its arguments may be separated by type arguments, `?.`, Ruby's `.new`, or the `p` of C++'s `Pen p(1)`.
_BEFORE_ARGUMENTS = r"(?:(?:::)?<[^;(){}]*>|\[[^\n(]*\]|\?\.|!|\.new)?\s*"
_BEFORE_CPP_ARGUMENTS = r"(?:<[^;(){}]*>)?(?:\s+\w+)?\s*"
_NAME_THEN_EQUALS, _NAME_THEN_COLON = re.compile(r"(\w+)\s*=(?![=>])"), re.compile(r"(\w+)\s*:(?!:)")
_KWARG_PATTERNS = {
    **dict.fromkeys(("python", "kotlin", "scala"), _NAME_THEN_EQUALS),
    **dict.fromkeys(("c#", "swift", "php"), _NAME_THEN_COLON),
    "ruby": re.compile(r"""["':]?([\w@.-]+)["']?(?::(?!:)|\s*=>)"""),
}
_JOB_CALL = re.compile(r"\bperform_(?:later|now|async|inline|sync)\b")  # Each passes its arguments to `perform`.
_STAR_SPREAD_LANGUAGES = frozenset({"python", "ruby", "kotlin"})
_TRAILING_BLOCK_LANGUAGES = frozenset({"kotlin", "swift", "scala"})
_DECLARATION_NODE_TYPE = re.compile(r"parameter|declar|pattern")
_PARENTHESIS_OR_STRING = re.compile(r"""'[^'\n]*'|"[^"\n]*"|[()]""")
_MAX_MARKUP_CALL_LINES = 30
_STRUCT_LITERAL_NODE_TYPES = frozenset({"field_initializer_list", "struct_pattern", "literal_value"})


def calls_at(file: SyntaxFile, line: int, name: str, owner: str = "") -> Iterator[CallArguments]:
    """Yield the arguments of each call of `name` on the line. If it is a method, `owner` is the name of its class."""
    if file.language == "ruby" and name == "perform" and 0 < line <= len(file.lines):
        name = job[0] if (job := _JOB_CALL.search(file.lines[line - 1])) else name
    between = _BEFORE_CPP_ARGUMENTS if file.family == "c" and name == owner else _BEFORE_ARGUMENTS
    lists = list(file.lists_after_name(name, line, between))
    unbracketed = [call for call in file.parenless_ruby_lists(name, line) if not call.node_type.endswith("method")]
    lists += [call for call in unbracketed if call.node_type == "call"]
    # A name that stands alone may be a variable, so it counts only if the line has no other call.
    for call in lists or (unbracketed if name != owner else []):
        defines_type = call.text_before.rstrip().endswith(("class", "struct"))
        is_defined_here = defines_type or _DECLARATION_NODE_TYPE.search(call.node_type)
        if not is_defined_here and not _has_ambiguous_commas(file, call):
            read = _read_call_arguments(file, call, is_bound=not _has_explicit_receiver(file, call.text_before, owner))
            # After a constructor's arguments, the braces may be the body of a subclass.
            has_lambda = file.language == "kotlin" and name != owner and call.text_after.lstrip().startswith("{")
            is_spread = any(file.text_of(item).startswith("*") for item in call.items)
            yield replace(read, may_have_more=is_spread, fills_last_parameter=True) if has_lambda else read
    for call in file.lists_after_name(name, line, _BEFORE_ARGUMENTS, "{") if file.language == "kotlin" else ():
        if call.node_type == "lambda_literal":
            yield CallArguments(text=f"{name}{{", fills_last_parameter=True)
    if file.language in ("rust", "go") and name == owner:
        for call in file.lists_after_name(name, line, _BEFORE_ARGUMENTS, "{"):
            # In Go's `[]Point{a, b}`, the braces are those of the slice.
            if call.node_type in _STRUCT_LITERAL_NODE_TYPES and not re.search(r"\]\*?(?:\w+\.)?$", call.text_before):
                yield _read_struct_literal(file, call)


def calls_in_markup(file: SyntaxFile, line: int, name: str) -> Iterator[CallArguments]:
    """Yield the arguments of each call in a component's template, which is in no syntax tree, by parsing it alone."""
    text = "\n".join(file.lines[line - 1 : line + _MAX_MARKUP_CALL_LINES])
    for found in re.finditer(rf"(?<![\w$]){re.escape(name)}\s*\(", file.lines[line - 1]):
        depth = 0
        for token in _PARENTHESIS_OR_STRING.finditer(text, found.end() - 1):
            depth += (token[0] == "(") - (token[0] == ")")
            if not depth:
                yield from islice(calls_at(SyntaxFile("call.ts", text[found.start() : token.end()]), 1, name), 1)
                break


def _has_ambiguous_commas(file: SyntaxFile, call: BracketedList) -> bool:
    """A macro's arguments are unparsed tokens, so the commas of a closure or a type look like the call's own."""
    return call.node_type == "token_tree" and any(re.search("[|<]", file.text_of(item)) for item in call.items)


def _has_explicit_receiver(file: SyntaxFile, before: str, owner: str) -> bool:
    if file.language == "rust":
        return not before.rstrip().endswith(".")
    if file.language in ("java", "kotlin"):
        return file.language == "java"
    qualifier = re.search(r"(\w+)\.$", before)
    return qualifier[1] == owner if qualifier else file.language == "c#" and not before.rstrip().endswith(".")


def _read_call_arguments(file: SyntaxFile, call: BracketedList, *, is_bound: bool) -> CallArguments:
    positional, keywords = [], []
    may_have_more = file.language in _TRAILING_BLOCK_LANGUAGES and call.text_after.lstrip().startswith("{")
    spread_prefixes = ("...", "*") if file.language in _STAR_SPREAD_LANGUAGES else ("...",)
    for text in map(file.text_of, call.items):
        keyword = _KWARG_PATTERNS[file.language].match(text) if file.language in _KWARG_PATTERNS else None
        if keyword:
            keywords.append(keyword[1])
        elif text.startswith(spread_prefixes) or text.endswith(("...", "_*")):
            may_have_more = True
        elif not (file.language == "ruby" and text[0] == "&"):
            positional.append(text)
    # In Go and Lua, a single inner call can pass several values.
    may_have_more |= file.language in ("go", "lua") and len(positional) == 1 and positional[0].endswith(")")
    return CallArguments(tuple(positional), tuple(keywords), may_have_more, is_bound, "".join(call.text.split()))


def _read_struct_literal(file: SyntaxFile, call: BracketedList) -> CallArguments:
    texts, text = [file.text_of(item) for item in call.items], "".join(call.text.split())
    if file.language == "go":
        keys = tuple(key[1] for key in map(_NAME_THEN_COLON.match, texts) if key)
        # A literal with keys, or an empty one, leaves the other fields at zero.
        return CallArguments(() if keys else tuple(texts), keys, bool(keys) or not texts, text=text)
    names = (re.match(r"(?:(?:ref|mut)\s+)*(\w+)", field) for field in texts)
    has_rest = any(field.startswith("..") for field in texts)
    return CallArguments((), tuple(name[1] for name in names if name), has_rest, text=text)
