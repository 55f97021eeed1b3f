"""Rewrite the Ruby that is newer than the grammar. A replacement is as long as the original, to keep the offsets."""

import re

# Since Ruby 4.0, a logical operator may begin a line. The grammar knows only a dot there.
_LEADING_OPERATOR = re.compile(rb"(?m)^([ \t]*)(?:&&|\|\||and\b|or\b)")
# It is like `def greet = puts "hello"`. The command becomes the receiver of an operator.
_ENDLESS_COMMAND = re.compile(
    rb"""(\bdef [\w.?!]+(?:\(.*\))? += +[\w.?!@]+) (?=["'\w:@])(?!(?:if|unless|do|rescue)\b)"""
)
_SPECIAL_VARIABLE_SYMBOL = re.compile(rb"""(?<=:)\$[:'"`]""")
# It is like `tag.div id: "a", &` before an `end`. The grammar knows an anonymous argument only in parentheses.
_LAST_ANONYMOUS_ARGUMENT = re.compile(
    rb"(?:,\s*+|(?<=[\w?!]) )(?:&|\*\*?)(?=[ \t]*+(?:#.*+)?\s*+(?:(?:end|else|elsif|when|rescue|ensure)\b|\}))"
)


def rewritten(source: bytes) -> bytes:
    source = _LAST_ANONYMOUS_ARGUMENT.sub(lambda match: re.sub(rb"[,&*]", b" ", match[0]), source)
    source = _SPECIAL_VARIABLE_SYMBOL.sub(b"$_", source).replace(b"defined?: ", b"defined_: ")
    source = _LEADING_OPERATOR.sub(lambda match: (match[1] + b".|").ljust(len(match[0])), source)
    return _ENDLESS_COMMAND.sub(rb"\1|", source)
