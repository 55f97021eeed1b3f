"""Turn a Prisma schema into symbols, and into the outline of the client that is generated from it.

The client's types are hidden declarations. `frameworks/typescript/prisma.d.ts` has what is the same for every model.
"""

import re

from synapses_graph.languages.expressions import UNKNOWN, ExpressionTable
from synapses_graph.languages.extractor import MAX_DOC_CHARS, MAX_SIGNATURE_CHARS, one_line
from synapses_graph.languages.facts import (
    Declaration,
    Definition,
    FileBody,
    FileFacts,
    Op,
    Outline,
    UseSite,
    WrittenName,
    extension_key,
    file_definition,
)
from synapses_graph.languages.language import Language
from synapses_graph.languages.paths import folder_of, join_path
from synapses_graph.languages.typescript.prisma import discovery
from synapses_graph.languages.typescript.prisma.syntax import Block, Member, parse_blocks
from synapses_graph.languages.typescript.stubs import stub_type
from synapses_graph.model import EdgeKind, SymbolKind

_SCALARS = frozenset("String Boolean Int BigInt Float Decimal DateTime Json Bytes Unsupported".split())  # noqa: SIM905
_KIND_BY_KEYWORD = {"enum": SymbolKind.ENUM} | dict.fromkeys(("model", "view", "type"), SymbolKind.CLASS)
_INPUTS = ("Where", "WhereUnique", "ScalarWhere", "OrderByWithRelation", "OrderByWithAggregation", "UpdateManyMutation")
_WRITES = [f"{form}{write}" for form in ("", "Unchecked") for write in ("Create", "Update", "CreateMany", "UpdateMany")]
_FIELD_TYPES = ("Select", "Include", "Omit", "SelectScalar", *(f"{name}Input" for name in (*_INPUTS, *_WRITES)))
_QUERIES = "Default FindMany FindFirst FindUnique FindFirstOrThrow FindUniqueOrThrow Create CreateMany Update"
_ARGUMENT_TYPES = [
    f"{name}Args" for name in ("", *f"{_QUERIES} UpdateMany Upsert Delete DeleteMany Count Aggregate GroupBy".split())
]
_AGGREGATES = ("_count", "_sum", "_avg", "_min", "_max")
_FIELD_LIST = re.compile(r"(?:(\w+):\s*)?\[([^\]]*)\]")
_NOT_A_FIELD = re.compile(r'\([^()]*\)|"[^"]*"')
_OUTPUT = re.compile(r'=\s*"([^"]+)"')


class SchemaExtractor:
    def __init__(self, language: Language, path: str, text: str) -> None:
        self._language, self._path = language, path
        self._blocks = parse_blocks(text)
        self._table = ExpressionTable()
        self._definitions = [file_definition(path, text, is_test=language.is_test(path))]
        self._exports: dict[str, int] = {}
        self._types: dict[str, int] = {}
        self._declarations = [Declaration("", SymbolKind.FILE, 0, members=self._exports)]
        self._hidden: list[Declaration] = []
        self._delegates: dict[str, int] = {}
        self._sites: list[UseSite] = []
        self._names: list[WrittenName] = []
        self._module = self._table.add(Op.MODULE, discovery.SCHEMA_SPECIFIER)
        self._enums = {block.name for block in self._blocks if block.keyword == "enum"}

    def extract(self) -> FileFacts:
        types = [(block, self._define(block)) for block in self._blocks if block.keyword in _KIND_BY_KEYWORD]
        for block, ordinal in types:
            if block.keyword != "enum":
                self._add_model(block, ordinal)
        entries = [(discovery.FILES_KEY, self._path), *self._generator_entries()]
        published = self._add_client(is_root=len(entries) > 1)
        entries += [(f"{self._language.family}:{key}", self._path) for key in published]
        rows = list(self._table.rows)
        outline = Outline(rows, self._declarations, self._language.name, self._hidden, None, published)
        for block, ordinal in types:
            self._add_uses(block, ordinal)
        lines = [definition.name_line for definition in self._definitions]
        body = FileBody(self._table.rows, self._sites, lines, written_names=self._names)
        unclosed = next((f"syntax error near line {b.end_line}" for b in self._blocks if not b.is_closed), None)
        return FileFacts(self._definitions, outline, body, unclosed, entries)

    def _generator_entries(self) -> list[tuple[str, str]]:
        entries = []
        for block in (block for block in self._blocks if block.keyword == "generator"):
            settings = {m.name: found[1] for m in block.members if (found := _OUTPUT.search(m.code))}
            is_client = settings.get("provider", "").startswith("prisma-client") and "output" in settings
            output = join_path(folder_of(self._path), settings["output"]) if is_client else ""
            entries.append((discovery.GENERATORS_KEY, f"{self._path}\n{output}"))
        return entries

    def _define(self, block: Block) -> int:
        ordinal = self._add_symbol(_KIND_BY_KEYWORD[block.keyword], block, 0, f"{block.keyword} {block.name}")
        self._definitions[ordinal].end_line = block.end_line
        self._exports[block.name] = self._types[block.name] = self._table.symbol(ordinal)
        fields = {m.name: self._add_symbol(SymbolKind.VARIABLE, m, ordinal, m.code) for m in block.members}
        self._declarations[ordinal].members = {name: self._table.symbol(field) for name, field in fields.items()}
        return ordinal

    def _add_symbol(self, kind: SymbolKind, part: Block | Member, parent: int, signature: str) -> int:
        ordinal, line = len(self._definitions), part.line
        qualified_name = f"{self._definitions[parent].name}.{part.name}" if parent else part.name
        definition = Definition(part.name, qualified_name, kind, parent, ordinal, line, line, line, line, line + 1)
        definition.signature = one_line(signature, MAX_SIGNATURE_CHARS)
        definition.doc, definition.doc_start_line = one_line(part.doc, MAX_DOC_CHARS), part.doc_line
        definition.is_test = self._definitions[0].is_test
        repeats = sum(other.qualified_name == qualified_name for other in self._definitions[parent:])
        definition.id_suffix = f"#{repeats + 1}" if repeats else ""
        self._definitions.append(definition)
        self._declarations.append(Declaration(part.name, kind, parent))
        return ordinal

    def _add_hidden(self, declaration: Declaration) -> int:
        self._hidden.append(declaration)
        return self._table.symbol(-len(self._hidden))

    def _alias(self, ordinal: int, value: int) -> int:
        """Return a name that the client has for a symbol of the schema, which has a value of its own."""
        name = self._declarations[ordinal].name
        return self._add_hidden(Declaration(name, SymbolKind.VARIABLE, 0, value, stands_for=ordinal))

    def _named(self, name: str) -> int:
        """Another file of the schema may declare the name, or a later block of this one."""
        return self._types.get(name) or self._table.member(self._module, name)

    def _add_model(self, block: Block, ordinal: int) -> None:
        table, model = self._table, self._table.symbol(ordinal)
        keys: dict[str, int] = {}
        base = stub_type(table, "prisma", "Fields")
        fields = self._add_hidden(Declaration("", SymbolKind.CLASS, 0, bases=(base,), members=keys))
        arguments = stub_type(table, "prisma", "Arguments", fields)
        for field, member in enumerate(block.members, ordinal + 1):
            value = UNKNOWN if member.type_name in _SCALARS else table.instance(self._named(member.type_name))
            self._declarations[field].value = table.builtin_instance("Array", value) if member.is_list else value
            keys[member.name] = self._alias(field, self._key_value(member)) if value else table.symbol(field)
        for _, code in block.attributes:
            if code.startswith(("@@id", "@@unique")) and (names := _FIELD_LIST.search(code)):
                own_name = re.search(r'\bname:\s*"(\w+)"', code)
                keys[own_name[1] if own_name else "_".join(_listed_fields(names[2]))] = table.instance(fields)
        members = self._declarations[ordinal].members or {}
        self._declarations[ordinal].members = dict.fromkeys(_AGGREGATES, table.instance(model)) | members
        aliases = dict.fromkeys(_FIELD_TYPES, self._alias(ordinal, fields))
        aliases |= dict.fromkeys(_ARGUMENT_TYPES, self._alias(ordinal, arguments))
        aliases |= dict.fromkeys(("GetPayload", "Model"), self._alias(ordinal, model))
        aliases["ScalarFieldEnum"] = self._alias(ordinal, table.instance(model))
        self._exports = self._declarations[0].members = {block.name + k: v for k, v in aliases.items()} | self._exports
        delegate = table.instance(stub_type(table, "prisma", "Delegate", model, fields))
        self._delegates[block.name[0].lower() + block.name[1:]] = self._alias(ordinal, delegate)

    def _key_value(self, member: Member) -> int:
        """A relation's key takes the related model's fields, or a query of its own. An enum's takes a value."""
        table = self._table
        if member.type_name in self._enums:
            return table.instance(self._named(member.type_name))
        fields = table.value_of(table.member(self._module, f"{member.type_name}Select"))
        query = table.instance(stub_type(table, "prisma", "Arguments", fields))
        return query if member.is_list else table.either((table.instance(fields), query))

    def _add_client(self, *, is_root: bool) -> dict[str, int]:
        """The file with the generator declares the client, and each other file extends it."""
        table = self._table
        if not is_root:
            target = table.member(self._module, "PrismaClient")
            extension = Declaration("", SymbolKind.CLASS, 0, target, members=self._delegates, is_extension=True)
            return {extension_key("PrismaClient"): self._add_hidden(extension)}
        self._add_alternative()
        base = stub_type(table, "prisma", "Client")
        client = self._add_hidden(Declaration("PrismaClient", SymbolKind.CLASS, 0, 0, False, (), (base,)))
        self._hidden[-1].members = self._delegates
        self._exports |= dict.fromkeys(("PrismaClient", "TransactionClient"), client)
        self._exports |= dict.fromkeys(("Prisma", "$Enums", "default"), self._module)
        self._exports["validator"] = stub_type(table, "prisma", "validator")
        return {}

    def _add_alternative(self) -> None:
        """Code that uses the client also uses the schema of another database, if the project has one."""
        table = self._table
        other = table.add(Op.MODULE, discovery.ALTERNATIVE_PREFIX + self._path)
        client = table.instance(table.member(other, "PrismaClient"))
        for rows, holder in ((self._exports, other), (self._delegates, client)):
            rows.update({name: table.either((row, table.member(holder, name))) for name, row in rows.items()})

    def _add_uses(self, block: Block, ordinal: int) -> None:
        model, is_table = self._table.symbol(ordinal), block.keyword in ("model", "view")
        if is_table:
            self._names.append(WrittenName(block.table, "table", (), ordinal, block.line, block.line))
        for field, member in enumerate(block.members, ordinal + 1):
            if member.type_name and member.type_name not in _SCALARS:
                related = self._named(member.type_name)
                self._sites.append((EdgeKind.REFERENCES, field, member.line, related))
                for default in re.findall(r"@default\((\w+)\)", member.code):
                    self._use_fields(related, [default], field, member.line)
                for label, names in _FIELD_LIST.findall(member.code):
                    self._use_fields(model if label == "fields" else related, _listed_fields(names), field, member.line)
            if is_table and "@relation" not in member.code:
                column = f"{block.table}.{member.column}"
                self._names.append(WrittenName(column, "column", (), field, member.line, member.line))
        for line, code in block.attributes:
            for _, names in _FIELD_LIST.findall(code):
                self._use_fields(model, _listed_fields(names), ordinal, line)

    def _use_fields(self, container: int, names: list[str], owner: int, line: int) -> None:
        instance = self._table.instance(container)
        self._sites += [(EdgeKind.REFERENCES, owner, line, self._table.member(instance, name)) for name in names]


def _listed_fields(text: str) -> list[str]:
    return re.findall(r"\w+", _NOT_A_FIELD.sub("", text))
