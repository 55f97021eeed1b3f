"""An import of all the files that match a pattern. It is stored as the specifier of an ordinary import."""

import re
from collections.abc import Callable, Collection, Iterator

import msgspec

from synapses_graph.errors import SynapsesError
from synapses_graph.languages.language import folder_of
from synapses_graph.sources.selection import matcher

# The resolver drops all from a `?` on, and takes what is left for a file that is missing.
_PREFIX = "./\0?"
_BEFORE_WILDCARD = re.compile(r"[^*?\[{(]*")
_CHOICE = re.compile(r"\{([^{}]*)\}|@?\(([^()]*\|[^()]*)\)")
_MAX_CHOICES = 8
_MATCH_SECONDS = 0.2  # A pattern comes from the repository, and could take for ever.


class GlobImport(msgspec.Struct, frozen=True):
    globs: tuple[str, ...]  # As Vite reads them: one that starts with `!` is an exception.
    regex: str = ""  # webpack also tests each path against this, as `./` and the path from the glob's folder.

    @property
    def specifier(self) -> str:
        return _PREFIX + msgspec.json.encode(self).hex()

    @classmethod
    def from_specifier(cls, specifier: str) -> "GlobImport | None":
        if not specifier.startswith(_PREFIX):
            return None
        return msgspec.json.decode(bytes.fromhex(specifier.removeprefix(_PREFIX)), type=cls)

    def matches(self, paths: Collection[str], find_folder: Callable[[str], str | None]) -> set[str]:
        """`find_folder` resolves the start of a glob, such as `../pages/` or `@/pages/`."""
        included, excluded = set[str](), set[str]()
        for written in self.globs:
            for glob in _without_choices(written.removeprefix("!")):
                start = folder_of(_BEFORE_WILDCARD.findall(glob)[0])
                folder = "" if glob.startswith("**") else find_folder(start)
                if folder is not None:
                    found = self._inside(folder, glob.removeprefix(start), paths)
                    (excluded if written.startswith("!") else included).update(found)
        return included - excluded

    def _inside(self, folder: str, glob: str, paths: Collection[str]) -> Iterator[str]:
        try:
            is_match = matcher([f"/{glob}"])
        except SynapsesError:  # A malformed glob imports nothing.
            return
        for path in paths:
            inner = path.removeprefix(folder)
            # In a `.gitignore`, a pattern that matches a folder also takes in its files.
            is_as_deep = "**" in glob or inner.count("/") == glob.count("/")
            if path.startswith(folder) and is_as_deep and is_match(inner) and self._passes_regex(f"./{inner}"):
                yield path

    def _passes_regex(self, path: str) -> bool:
        import regex

        try:
            return bool(regex.search(self.regex, path, timeout=_MATCH_SECONDS))
        except (regex.error, TimeoutError):  # Then it may match, and a rule must not pass on that.
            return True


def _without_choices(glob: str) -> list[str]:
    """Write `*.{js,ts}` and `*.(js|ts)` as one glob for each choice. Past a few, a choice is read as `*`."""
    globs = [glob]
    while choice := _CHOICE.search(globs[0]):
        options = re.split("[,|]", choice[1] or choice[2] or "") if len(globs) <= _MAX_CHOICES else ["*"]
        globs = [each.replace(choice[0], option, 1) for each in globs for option in options]
    return globs
