"""Parse the types that Ruby's users write, in RBS, in Sorbet's `sig` and in YARD's tags, into one form."""

import re

from msgspec import Struct

UNION, TUPLE, FUNCTION, CLASS_OF = "|", "[]", "^", "singleton"
_TOKEN = re.compile(r"""->|=>|(?:::)?[^\W\d]\w*(?:(?:::|\.(?=[a-z]))\w+)*|"[^"]*"|'[^']*'|\S""")
_CLOSER = {"[": "]", "(": ")", "<": ">", "{": "}"}
_SYNONYMS = {"T.nilable": UNION, "T.any": UNION, "T.all": UNION, "T.class_of": CLASS_OF, "T.self_type": "self"}
_SYNONYMS |= {"T.attached_class": "instance", "T::Class": CLASS_OF, "Class": CLASS_OF}
_YARD_TAG = re.compile(
    r"@(param|return|yieldparam|type)[ \t]+(?:[*&]*(\w+):?[ \t]+)?\[(.+?)\](?=\s|$)(?:[ \t]+[*&]*(\w+))?"
)
_RBS_TAG = re.compile(r"@rbs[ \t]+([*&]*\w+):[ \t]*(.+)")
_RBS_METHOD = re.compile(r"(?m)^[ \t]*(?:#:|#[ \t]*@rbs[ \t]+(?=[(\[]))(.*(?:\n[ \t]*#\|.*)*)")
_GENERIC_TAG = re.compile(r"(?:@rbs generic |#: *\[)(.*)")
_TYPE_PARAMETER = re.compile(r"(?:^|,)\s*(?:(?:unchecked|in|out)\s+)*(\w+)")
_MAX_TOKENS = 400


class WrittenType(Struct, frozen=True):
    name: str = ""  # It is a constant, a keyword such as `self`, or one of the names above. Nothing means any type.
    arguments: tuple["WrittenType", ...] = ()  # A function's result comes before its parameters.


class MethodType(Struct):
    result: WrittenType | None = None
    positional: list[WrittenType] = []
    named: dict[str, WrittenType] = {}
    block: WrittenType | None = None
    type_parameters: tuple[str, ...] = ()
    is_checked: bool = True  # No tool checks a YARD tag, so its type is only likely.


class _Parser:
    """It accepts any text, and gives the unknown type for what it does not understand."""

    def __init__(self, text: str) -> None:
        self._tokens = _TOKEN.findall(text)[:_MAX_TOKENS][::-1]

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[-1 - ahead] if ahead < len(self._tokens) else ""

    def _take(self, *wanted: str) -> str:
        return self._tokens.pop() if self._tokens and (not wanted or self._tokens[-1] in wanted) else ""

    def union(self) -> WrittenType:
        options = [self._single()]
        while self._take("|", "&"):
            options.append(self._single())
        return options[0] if len(options) == 1 else WrittenType(UNION, tuple(options))

    def _single(self) -> WrittenType:
        if self._peek() in ("", ",", *_CLOSER.values()):
            return WrittenType()
        token, written = self._take(), WrittenType()
        if token == "^":
            written = self._function()
        elif token in _CLOSER:
            items = tuple(item for _, item in self.items(_CLOSER[token]))
            written = WrittenType({"[": TUPLE, "(": UNION}.get(token, ""), items)
        elif token in (":", "#"):
            self._take()
        elif token.startswith("T.proc"):
            written = self._sorbet_chain(token, is_function=True).result or written
        elif token[-1].isalnum():
            opener = self._take("[", "<", "(") or (self._take("{") if token == "Hash" else "")
            items = tuple(item for _, item in self.items(_CLOSER[opener])) if opener else ()
            name = TUPLE if (token, opener) == ("Array", "(") else _SYNONYMS.get(token, token.removeprefix("T::"))
            written = WrittenType(name, items)
        self._take("?")
        return written

    def items(self, closer: str) -> list[tuple[str, WrittenType]]:
        """Read types up to a closing bracket. A keyword's type comes with its name, and `*` names a rest parameter."""
        items = []
        while self._tokens and not self._take(closer):
            if self._take(",", "=>", "?", *_CLOSER.values()):
                continue
            name = self._take("*") + self._take("*")
            if self._peek(1) == ":":
                name = self._take()
                self._take(":")
            items.append((name, self.union()))
            if self._peek().isidentifier():
                self._take()
        return items

    def _function(self) -> WrittenType:
        method = self.method()
        return WrittenType(FUNCTION, (method.result or WrittenType(), *method.positional))

    def method(self, *, is_block: bool = False) -> MethodType:
        method = MethodType()
        if not is_block and self._take("["):
            method.type_parameters = tuple(item.name for _, item in self.items("]"))
        for name, item in self.items(")") if self._take("(") else ():
            if not name:
                method.positional.append(item)
            elif name[0] != "*":
                method.named[name] = item
        if self._take("["):  # It says what `self` is in the block.
            self.items("]")
        self._take("?")
        if self._take("{"):
            block = self.method(is_block=True)
            method.block = WrittenType(FUNCTION, (block.result or WrittenType(), *block.positional))
            self._take("}")
        method.result = self._single() if self._take("->") else None
        while method.result and self._peek() == "|" and self._peek(1)[:1].isalpha() and self._take():
            method.result = WrittenType(UNION, (method.result, self._single()))
        return method

    def _sorbet_chain(self, token: str, *, is_function: bool) -> MethodType:
        method = MethodType()
        while token:
            items = self.items(")") if self._take("(") else []
            if token.endswith("params"):
                method.named = dict(items)
            elif token.endswith("returns") and items:
                method.result = items[0][1]
            token = self._take() if self._take(".") else ""
        if is_function:
            method.result = WrittenType(FUNCTION, (method.result or WrittenType(), *method.named.values()))
        return method

    def sorbet_signature(self) -> MethodType:
        return self._sorbet_chain(self._take(), is_function=False)


def parse_type(text: str) -> WrittenType:
    return _Parser(text).union()


def parse_rbs_method(text: str) -> MethodType:
    return _Parser(text).method()


def parse_sorbet_signature(text: str) -> MethodType:
    return _Parser(text).sorbet_signature()


def parse_type_parameters(text: str) -> tuple[str, ...]:
    return tuple(_TYPE_PARAMETER.findall(text))


def type_parameters_in_comments(comments: str) -> tuple[str, ...]:
    return parse_type_parameters(",".join(_GENERIC_TAG.findall(comments)))


def method_type_in_comments(comments: str) -> MethodType | None:
    """Read an inline RBS annotation, or else YARD's tags. The comment of an attribute gives its type as the result."""
    if match := _RBS_METHOD.search(comments):
        text = match[1].replace("#|", " ").strip()
        return parse_rbs_method(text) if "->" in text and text[0] != "^" else MethodType(parse_type(text))
    if "@" not in comments:
        return None
    if tags := _RBS_TAG.findall(comments):
        named = {name: parse_type(text.partition(" -- ")[0]) for name, text in tags if name[0] not in "*&"}
        blocks = [parse_type("^" + text.lstrip("? ")) for name, text in tags if name[0] == "&"]
        return MethodType(named.pop("return", None), named=named, block=next(iter(blocks), None))
    method, yielded = MethodType(is_checked=False), []
    for tag, before, text, after in () if "@overload" in comments else _YARD_TAG.findall(comments):
        written = parse_type(f"({text})")
        if tag == "param":
            method.named[before or after] = written
        elif tag == "yieldparam":
            yielded.append(written)
        else:
            method.result = WrittenType(UNION, (method.result, written)) if method.result else written
    method.block = WrittenType(FUNCTION, (WrittenType(), *yielded)) if yielded else None
    return method if method.result or method.named or method.block else None
