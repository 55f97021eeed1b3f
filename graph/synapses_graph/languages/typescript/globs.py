"""A glob import loads all the files that match a pattern. It is stored as the specifier of an ordinary import."""

import re
from collections.abc import Callable, Collection, Iterator

import msgspec

from synapses_graph.errors import SynapsesError
from synapses_graph.languages.paths import folder_of
from synapses_graph.languages.typescript.manifests import REGEX_TIMEOUT_SECONDS
from synapses_graph.sources.selection import pattern_matcher

# The resolver drops everything from the `?` on, and treats the rest as a missing file.
_ENCODED_GLOB_PREFIX = "./\0?"
_BEFORE_WILDCARD = re.compile(r"[^*?\[{(]*")
_GLOB_ALTERNATIVES = re.compile(r"\{([^{}]*)\}|@?\(([^()]*\|[^()]*)\)")
_MAX_EXPANDED_GLOBS = 8


class GlobImport(msgspec.Struct, frozen=True):
    globs: tuple[str, ...]  # They have Vite's syntax, in which a glob that starts with `!` excludes files.
    regex: str = ""  # webpack also tests this against `./` plus each file's path from the glob's folder.

    @property
    def specifier(self) -> str:
        return _ENCODED_GLOB_PREFIX + msgspec.json.encode(self).hex()

    @classmethod
    def from_specifier(cls, specifier: str) -> "GlobImport | None":
        if not specifier.startswith(_ENCODED_GLOB_PREFIX):
            return None
        return msgspec.json.decode(bytes.fromhex(specifier.removeprefix(_ENCODED_GLOB_PREFIX)), type=cls)

    def matches(self, paths: Collection[str], find_folder: Callable[[str], str | None]) -> set[str]:
        """Return the matching paths. `find_folder` resolves the start of a glob, such as `../pages/` or `@/pages/`."""
        included, excluded = set[str](), set[str]()
        for pattern in self.globs:
            for glob in _expand_alternations(pattern.removeprefix("!")):
                start = folder_of(_BEFORE_WILDCARD.findall(glob)[0])
                folder = "" if glob.startswith("**") else find_folder(start)
                if folder is not None:
                    matched = self._match_in_folder(folder, glob.removeprefix(start), paths)
                    (excluded if pattern.startswith("!") else included).update(matched)
        return included - excluded

    def _match_in_folder(self, folder: str, glob: str, paths: Collection[str]) -> Iterator[str]:
        try:
            is_match = pattern_matcher([f"/{glob}"])
        except SynapsesError:  # A malformed glob imports nothing.
            return
        for path in paths:
            relative = path.removeprefix(folder)
            # The matcher follows `.gitignore`, where a pattern that matches a folder also matches its files.
            has_same_depth = "**" in glob or relative.count("/") == glob.count("/")
            is_in_reach = path.startswith(folder) and has_same_depth
            if is_in_reach and is_match(relative) and self._passes_regex(f"./{relative}"):
                yield path

    def _passes_regex(self, path: str) -> bool:
        import regex

        try:
            return bool(regex.search(self.regex, path, timeout=REGEX_TIMEOUT_SECONDS))
        except (regex.error, TimeoutError):  # The path may match, so a rule must not pass by ignoring it.
            return True


def _expand_alternations(glob: str) -> list[str]:
    """Expand `*.{js,ts}` and `*.(js|ts)` to one glob per alternative. Past the limit, an alternation becomes `*`."""
    globs = [glob]
    while choice := _GLOB_ALTERNATIVES.search(globs[0]):
        options = re.split("[,|]", choice[1] or choice[2] or "") if len(globs) <= _MAX_EXPANDED_GLOBS else ["*"]
        globs = [template.replace(choice[0], option, 1) for template in globs for option in options]
    return globs
