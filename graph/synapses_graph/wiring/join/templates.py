"""Find the file that a template's name refers to.

Loaders are configured at run time, so a name is matched with the ends of the project's paths. What comes before the
name in a path is that template's root.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from synapses_graph.languages.paths import folder_of, join_path, path_proximity
from synapses_graph.model import Confidence
from synapses_graph.wiring.rows import TemplateRootRow
from synapses_graph.wiring.strings import HOLE, has_hole, literal_part

_Found = list[tuple[str, Confidence]]
_MAX_POSSIBLE_TEMPLATES = 40  # One view often has a template for each kind of thing that it shows.
_MAX_POSSIBLE_NAMESAKES = 4  # More files of one name than this belong to separate applications.
_ROOT_NAME = r"(?:^|(?<=/))(?:[\w-]*templates?|views?|jinja2?|pages)/"
_TEMPLATE_ROOT = re.compile(f"{_ROOT_NAME}$", re.IGNORECASE)
_HAS_TEMPLATE_ROOT = re.compile(_ROOT_NAME, re.IGNORECASE)
_THEME = re.compile(r"((?:^|.*/)(?:themes|skins)/)([^/]+)/")
_SAMPLE = re.compile(r"(?:^|/)(?:tests?|testing|examples?|demos?|docs|sandbox)(?:[_-]\w+)?/")
_MIN_SHARE_NAMED_BY_PREFIX = 0.25


class TemplateFinder:
    def __init__(
        self, paths: Iterable[str], used_names: Iterable[str] = (), roots: Iterable[TemplateRootRow] = ()
    ) -> None:
        """`used_names` are all the names that the project renders."""
        self._paths = sorted(paths)
        self._used_names = set(used_names)
        self._roots = sorted({(root.rank, root.prefix, root.folder) for root in roots})
        self._by_file_name: dict[str, list[str]] = defaultdict(list)
        self._found: dict[str, _Found] = {}
        for path in self._paths:
            self._by_file_name[posixpath.basename(path)].append(path)

    def find(self, names: Iterable[str], user: str) -> _Found:
        """Return the templates for the first of the names that exists, as seen from the file `user`."""
        found: _Found = []
        for name in names:
            name = name.partition("#")[0]  # Django names a partial as `page.html#row`.
            if in_roots := [folder + name[len(p) :] for _, p, folder in self._roots if name.startswith(p)]:
                if has_hole(name):
                    found += [fit for path in in_roots for fit in self._fitting(path)]
                elif known := self._first_existing(in_roots, user):
                    return found + known
            elif has_hole(name):
                found += self._fitting(join_path(folder_of(user), name) if name.startswith(("./", "../")) else name)
            elif known := self._named(name, user):
                return found + known
        return found

    def _first_existing(self, paths: list[str], user: str) -> _Found:
        """A template may extend the one that it overrides. Several applications may each have a prefix's folder."""
        existing = [p for p in paths if p != user and p in self._by_file_name.get(posixpath.basename(p), ())]
        return [(path, Confidence.EXACT if len(existing) == 1 else Confidence.LIKELY) for path in existing[:1]]

    def _named(self, name: str, user: str) -> _Found:
        alike = self._by_file_name.get(posixpath.basename(name), [])
        if name.startswith(("./", "../")):
            return [(path, Confidence.EXACT) for path in alike if path == join_path(folder_of(user), name)]
        name = name.lstrip("/")
        paths = [path for path in alike if f"/{path}".endswith(f"/{name}")]
        has_root = _HAS_TEMPLATE_ROOT.search(name)
        rooted = [path for path in paths if has_root or _TEMPLATE_ROOT.search(path[: -len(name)]) or path == name]
        # With a loader for each prefix, `admin/base.html` is `admin/templates/base.html`.
        prefix, _, rest = name.partition("/")
        prefixed = [path for path in alike if f"/{path}".endswith(f"/{prefix}/templates/{rest}")]
        # A template may extend the one of its own name that it overrides.
        candidates = [path for path in rooted or prefixed or paths if path != user]
        candidates = [path for path in candidates if not self._needs_prefix(path, name)] or candidates
        if user in paths and any(_are_sibling_themes(path, user) for path in candidates):
            return [(path, Confidence.POSSIBLE) for path in candidates]
        if len(candidates) > 1:
            return _among_namesakes(candidates, name, user)
        if candidates and not rooted and not prefixed and _belongs_to_other_root(candidates[0], name, user):
            return [(candidates[0], Confidence.POSSIBLE)]
        return [(path, Confidence.EXACT if rooted else Confidence.LIKELY) for path in candidates]

    def _needs_prefix(self, path: str, name: str) -> bool:
        return (theme := _THEME.match(path[: -len(name)])) is not None and theme[0] in self._prefixed_themes

    @cached_property
    def _prefixed_themes(self) -> set[str]:
        """A theme whose files are rendered as `admin/users.html` is a part of the site, and not one of its looks."""
        is_named: dict[str, list[bool]] = defaultdict(list)
        for path in self._paths:
            if (theme := _THEME.match(path)) and (name := path.removeprefix(f"{theme[0]}templates/")) != path:
                is_named[theme[0]].append(f"{theme[2]}/{name}" in self._used_names)
        return {theme for theme, named in is_named.items() if sum(named) > _MIN_SHARE_NAMED_BY_PREFIX * len(named)}

    def _fitting(self, name: str) -> _Found:
        if not re.search(r"\w", re.sub(r"\.\w+$", "", literal_part(name))):
            return []
        if name not in self._found:
            pieces = HOLE.split(name.lstrip("/"))[::2]
            fits = re.compile(f"(?:^|/){'[^/]*'.join(map(re.escape, pieces))}$").search
            longest = max(pieces, key=len)
            paths = [path for path in self._paths if longest in path and fits(path)]
            self._found[name] = (
                [(p, Confidence.POSSIBLE) for p in paths] if len(paths) <= _MAX_POSSIBLE_TEMPLATES else []
            )
        return self._found[name]


def _among_namesakes(paths: list[str], name: str, user: str) -> _Found:
    """Choose among several templates that have the same name under different roots."""
    # The user's own root comes first. Otherwise a template of a test or an example is only for that folder's use.
    paths = [p for p in paths if not (sample := _SAMPLE.search(p)) or user.startswith(p[: sample.end()])] or paths
    proximity = {path: path_proximity(path[: -len(name)], folder_of(user)) for path in paths}
    nearest = max(proximity.values())
    best = [path for path in paths if proximity[path] == nearest]
    is_own_theme = bool(_THEME.match(best[0])) and len(best) == 1 and bool(_THEME.match(user))
    # Each theme's copy is the one that is rendered while that theme is switched on.
    themed = [] if is_own_theme else [p for p in paths if _THEME.match(p[: -len(name)]) and _serves(p, best[0], user)]
    if themed:
        unthemed = [path for path in best if path not in themed]
        likely = [*themed, *(unthemed if len(unthemed) == 1 else ())]
    else:
        likely = _overriding(paths, name, user) or (best if len(best) == 1 else [])
    others = [path for path in (paths if likely else best) if path not in likely]
    limit = _MAX_POSSIBLE_NAMESAKES if likely else _MAX_POSSIBLE_TEMPLATES
    possible = [(path, Confidence.POSSIBLE) for path in others] if len(others) <= limit else []
    return [*((path, Confidence.LIKELY) for path in likely), *possible]


def _overriding(paths: list[str], name: str, user: str) -> list[str]:
    """The project's folder is searched before an app's, so `templates/blog/x` hides `blog/templates/blog/x`."""
    app = name.partition("/")[0]
    originals = [path for path in paths if f"/{path}".endswith(f"/{app}/templates/{name}")]
    if len(originals) != 1:
        return []
    copies = [path for path in paths if path != originals[0]]
    outer = [path for path in copies if originals[0].startswith(_TEMPLATE_ROOT.sub("", path[: -len(name)]))]
    return outer if len(outer) == 1 else []


def _serves(themed: str, nearest: str, user: str) -> bool:
    """Return whether a theme belongs to the user's application, which the nearest template does."""
    theme = _THEME.match(themed)
    return theme is not None and nearest.startswith(folder_of(theme[1][:-1]))


def _are_sibling_themes(path: str, other: str) -> bool:
    themes = _THEME.match(path), _THEME.match(other)
    return themes[0] is not None and themes[1] is not None and themes[0][1] == themes[1][1]


def _belongs_to_other_root(path: str, name: str, user: str) -> bool:
    """`admin/base.html` is a library's template, and not `templates/shop/admin/base.html`, unless its user is there."""
    root = path[: -len(name)]
    is_below_root = "/" in name and "templates/" in root
    return is_below_root and "templates/" in user and not user.startswith(root)
