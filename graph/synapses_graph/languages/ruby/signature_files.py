"""Read an RBS file. It defines no symbols, and only gives types to the methods that Ruby files define."""

import re
from functools import partial

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.facts import STATIC_PREFIX, FileFacts
from synapses_graph.languages.language import Language
from synapses_graph.languages.open_classes import SIGNATURES_KEY, parameter_key, signature_key
from synapses_graph.languages.ruby.adapter import RubyExtractor
from synapses_graph.languages.ruby.names import Context
from synapses_graph.languages.ruby.written_types import (
    MethodType,
    WrittenType,
    parse_rbs_method,
    parse_type,
    parse_type_parameters,
)
from synapses_graph.languages.scopes import LazyExpr, ScopeKind
from synapses_graph.languages.text.sections import split_into_sections
from synapses_graph.model import SymbolKind

_COMMENT = re.compile(r"#.*")
_DECLARATION_START = re.compile(
    r"(?m)^[ \t]*(?:(?:private|public)[ \t]+)?"
    r"(?=(?:class|module|interface|def|attr_\w+|include|extend|prepend|alias|type|private|public)\s(?!:)|end\s*$|(?:self\.)?@)"
)
_OPENING = re.compile(r"(class|module|interface)\s+((?:::)?\w+(?:::\w+)*)(?!\S*\s*=\s)(?:\[([^\]]*)\])?")
_MEMBER = re.compile(r"(?:(def|attr_\w+)\s+)?(self\??\.)?([^\s:(]+)\s*(?:\([^)]*\)\s*)?:(.*)", re.DOTALL)


class SignatureExtractor(RubyExtractor):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, "")
        self._declarations = _DECLARATION_START.split(_COMMENT.sub("", text))

    def after_first_pass(self) -> None:
        self.lookup_entries.append((f"{self.language.family}:{SIGNATURES_KEY}", ""))
        for declaration in self._declarations:
            if opening := _OPENING.match(declaration):
                self._open(opening[2].split("::"), parse_type_parameters(opening[3] or ""))
                if declaration.partition("\n")[0].rstrip().endswith(" end"):
                    self._close()
            elif declaration.split()[:1] == ["end"]:
                self._close()
            elif (member := _MEMBER.match(declaration)) and (owner := self.context.owner):
                self._declare(owner, *member.groups(""))

    def _open(self, path: list[str], type_parameters: tuple[str, ...]) -> None:
        draft, nesting = self.define_hidden(SymbolKind.CLASS, ""), self.context.nesting
        draft.declaration.is_instantiable = True
        draft.declaration.full_names, draft.declaration.type_parameters = self.full_names_of(path), type_parameters
        for full_name in draft.declaration.full_names:
            self.published[signature_key(full_name)].append(self.table.symbol(draft.ordinal))
        scope = self.enter_synthetic_scope(ScopeKind.CLASS, draft)
        self.contexts[scope] = Context((draft, *nesting), draft, self_class=draft)

    def _close(self) -> None:
        self.scope = self.scope.parent or self.scope

    def _declare(self, owner: DefinitionDraft, keyword: str, receiver: str, name: str, text: str) -> None:
        written = parse_rbs_method(text) if keyword == "def" else MethodType(parse_type(text))
        members = self.members[owner.ordinal]
        for prefix in {"": ("",), "self.": (STATIC_PREFIX,)}.get(receiver, ("", STATIC_PREFIX)):
            if keyword != "def":
                members[f"{prefix}@{name.lstrip('@')}"] = self._value(written.result, written)
            if keyword:
                members[prefix + name] = partial(self.table.symbol, self._define_method(written).ordinal)

    def _define_method(self, written: MethodType) -> DefinitionDraft:
        method = self.define_hidden(SymbolKind.METHOD, "")
        method.declaration.type_parameters = written.type_parameters
        method.values.append(self.lazy_value(self._value(written.result, written), is_declared=True))
        method.parameters = [self.lazy_value(self._value(written.block, written), is_declared=True)]
        by_position = {str(position): parameter for position, parameter in enumerate(written.positional)}
        for name, parameter in (by_position | written.named).items():
            self.members[method.ordinal][parameter_key(name)] = self._value(parameter, written)
        return method

    def _value(self, written: WrittenType | None, method: MethodType) -> LazyExpr:
        return partial(self.bound_expr, self.lazy_value(partial(self.declared_value, written, method)))


def read_signature_file(language: Language, path: str, text: str) -> FileFacts:
    facts = split_into_sections(path, text, [], is_test=language.is_test(path))
    typed = SignatureExtractor(language, path, text).extract()
    facts.outline, facts.lookup_entries = typed.outline, typed.lookup_entries
    return facts
