"""Tell from its path what a file is for: code, a template, settings, a catalogue of texts and so on."""

import re
from enum import IntEnum

import numpy as np

from synapses_graph.index.graph import Graph
from synapses_graph.languages import CODE_TEMPLATE_EXTENSIONS, is_code
from synapses_graph.languages.text.locales import is_base_locale
from synapses_graph.search.documents import BoolArray, DocumentTable


class FileRole(IntEnum):
    CODE = 0
    TEMPLATE = 1
    SETTINGS = 2
    STYLESHEET = 3
    SQL = 4
    BASE_CATALOGUE = 5
    OTHER_CATALOGUE = 6
    PROSE = 7  # Any other text counts as prose too.


CATALOGUE_ROLES = (FileRole.BASE_CATALOGUE, FileRole.OTHER_CATALOGUE)

_EXTENSIONS = {
    FileRole.TEMPLATE: """
        html htm xhtml jinja jinja2 j2 djhtml njk twig liquid ejs hbs handlebars mustache erb tmpl tpl gohtml gotmpl
        tera templ jsp jspf ftl ftlh vm mako cshtml razor pug jade astro mjml xaml heex eex
    """,
    FileRole.SETTINGS: "yml yaml toml ini cfg conf config properties json jsonc json5 xml tf hcl neon service",
    FileRole.STYLESHEET: "css scss sass less styl pcss",
    FileRole.SQL: "sql",
}
_ROLE_BY_EXTENSION = {extension: role for role, text in _EXTENSIONS.items() for extension in text.split()}
_CATALOGUE_EXTENSIONS = frozenset("json yml yaml toml xlf xliff properties ftl arb ini resx xml php js ts".split())  # noqa: SIM905
_LOCALE = r"[a-z]{2,3}(?:[-_][A-Za-z]{2,8}){0,2}"
_CATALOGUE = re.compile(
    r"(?:^|/)_?(?:i18n|l10n|intl|locales?|langs?|languages|translations?|messages|dictionaries)/(?:.*/)?"
    rf"(?:(?!src/|lib/|api/){_LOCALE}/(?:[\w.-]+/)?[\w.-]+|(?:[\w+-]+[._])?(?!api\.){_LOCALE}(?:\.all)?)\.\w+$"
    rf"|[mM]essages(?:_{_LOCALE})?\.properties$|\.(?:resx|xlf|xliff|arb)$|/values[^/]*/\w*strings\w*\.xml$"
)
_ENGLISH = re.compile(r"[/._]en(?:[-_]\w\w)?[./]|/values/")
_SETTINGS = re.compile(
    r"(?:^|/)(?:\.?env\.[\w.]+|[\w.-]*(?:Docker|Proc|Caddy|Make)file[\w.-]*|\w*settings\.py|settings/\w+\.py"
    r"|[\w.-]+\.config\.[cm]?[jt]s|[\w.-]+\.(?:ya?ml|toml|ini|conf|json)\.(?:example|sample|dist))$"
    r"|^config/(?!routes)[\w/.-]+\.(?:php|rb)$"
)
_SETTINGS_HINT = re.compile(r"env\.|file|settings|config|\.(?:example|sample|dist)$")
_TEMPLATE = re.compile(r"(?:^|/)(?:templates?|views)/.*\.(?:txt|text|xml|svg)$|/res/(?:layout|menu)[^/]*/\w+\.xml$")
_IN_MANUAL = re.compile(r"(?:^|/)(?:docs?|documentation)/")


def role_of(path: str) -> FileRole:
    extension = path.rpartition(".")[2].lower()
    if extension in _CATALOGUE_EXTENSIONS and _CATALOGUE.search(path):
        is_base = is_base_locale(path) or _ENGLISH.search(path)
        return FileRole.BASE_CATALOGUE if is_base else FileRole.OTHER_CATALOGUE
    if _SETTINGS_HINT.search(path) and _SETTINGS.search(path):
        return FileRole.SETTINGS
    if path.endswith(CODE_TEMPLATE_EXTENSIONS):
        return FileRole.TEMPLATE
    if is_code(path):
        return FileRole.CODE
    if _IN_MANUAL.search(path):
        return FileRole.PROSE
    return FileRole.TEMPLATE if _TEMPLATE.search(path) else _ROLE_BY_EXTENSION.get(extension, FileRole.PROSE)


def has_role(graph: Graph, documents: DocumentTable, *roles: FileRole) -> BoolArray:
    """Return whether each document's file has one of the roles."""
    if documents.file_roles is None:
        files, by_file = graph.file_keys(), np.zeros(documents.count, np.int64)
        by_file[documents.ids_for_keys([key for key, _ in files])] = [role_of(path) for _, path in files]
        documents.file_roles = by_file[documents.file_document]
    if roles not in (masks := documents.role_mask_cache):
        masks[roles] = np.array([role in roles for role in FileRole])[documents.file_roles]
    return masks[roles]
