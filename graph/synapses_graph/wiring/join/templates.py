"""Find the file that a template's name refers to."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from synapses_graph.languages.paths import folder_of, join_path, path_proximity
from synapses_graph.model import Confidence
from synapses_graph.wiring.strings import HOLE, has_hole, literal_part

_MAX_POSSIBLE_TEMPLATES = 40  # One view often has a template for each kind of thing that it shows.
_TEMPLATE_ROOT = re.compile(r"(?:^|/)(?:[\w-]*templates?|views?|jinja2?|pages)/$", re.IGNORECASE)


class TemplateFinder:
    def __init__(self, paths: Iterable[str], used_names: Iterable[str] = ()) -> None:
        self._paths = sorted(paths)
        self._by_file_name: dict[str, list[str]] = defaultdict(list)
        for path in self._paths:
            self._by_file_name[posixpath.basename(path)].append(path)

    def find(self, names: Iterable[str], user: str) -> list[tuple[str, Confidence]]:
        """Return the templates for the first of the names that exists, as seen from the file `user`."""
        found: list[tuple[str, Confidence]] = []
        for name in names:
            if has_hole(name):
                found += [(path, Confidence.POSSIBLE) for path in self._fitting(name)]
            elif known := self._named(name, user):
                return found + known
        return found

    def _named(self, name: str, user: str) -> list[tuple[str, Confidence]]:
        alike = self._by_file_name.get(posixpath.basename(name), [])
        if name.startswith(("./", "../")):
            return [(path, Confidence.EXACT) for path in alike if path == join_path(folder_of(user), name)]
        name = name.lstrip("/")
        paths = [path for path in alike if f"/{path}".endswith(f"/{name}")]
        # A template may extend the one of its own name that it overrides.
        paths = [path for path in paths if path != user] or paths
        rooted = [path for path in paths if _TEMPLATE_ROOT.search(path[: -len(name)]) or path == name]
        # With a loader for each prefix, `admin/base.html` is `admin/templates/base.html`.
        prefix, _, rest = name.partition("/")
        prefixed = [path for path in alike if f"/{path}".endswith(f"/{prefix}/templates/{rest}")]
        candidates = rooted or prefixed or paths
        if len(candidates) < 2:
            return [(path, Confidence.EXACT if rooted else Confidence.LIKELY) for path in candidates]
        nearest = max(path_proximity(folder_of(path), folder_of(user)) for path in candidates)
        best = [path for path in candidates if path_proximity(folder_of(path), folder_of(user)) == nearest]
        confidence = Confidence.LIKELY if len(best) == 1 else Confidence.POSSIBLE
        return [(path, confidence if path in best else Confidence.POSSIBLE) for path in candidates][
            :_MAX_POSSIBLE_TEMPLATES
        ]

    def _fitting(self, name: str) -> list[str]:
        if not re.search(r"\w", re.sub(r"\.\w+$", "", literal_part(name))):
            return []
        pieces = HOLE.split(name.lstrip("/"))[::2]
        fits = re.compile(f"(?:^|/){'[^/]*'.join(map(re.escape, pieces))}$").search
        longest = max(pieces, key=len)
        paths = [path for path in self._paths if longest in path and fits(path)]
        return paths if len(paths) <= _MAX_POSSIBLE_TEMPLATES else []
