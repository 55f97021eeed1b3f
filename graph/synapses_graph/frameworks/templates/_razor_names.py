"""The names by which C# and Razor files refer to actions, pages and views. ASP.NET Core ignores their case."""

import posixpath
import re

from msgspec import Struct

from synapses_graph.languages.paths import folder_and_ancestors, folder_of

VIEW_COMPONENTS = "view component"
_IN_VIEW_FOLDER = re.compile(r"((?:.*?/)??)(?:Areas/([^/]+)/)?(Views|Pages)/(.*?)\.cshtml(?:\.cs)?")


class ViewPlace(Struct, frozen=True):
    """Where a view or a page is in its application."""

    root: str
    area: str = ""
    name: str = ""  # This is its path below `Views` or `Pages`, without the extension.
    is_in_pages: bool = False


def place_of(path: str) -> ViewPlace:
    found = _IN_VIEW_FOLDER.fullmatch(path)
    if found is None:
        return ViewPlace(folder_of(path))
    return ViewPlace(found[1], found[2] or "", found[4], found[3] == "Pages")


def action_name(area: str, controller: str, action: str) -> str:
    return f"action {area}/{controller}/{action}".lower()


def page_name(area: str, page: str, handler: str = "") -> str:
    return f"page {area}/{page}?{handler}".lower().replace(".", "_")


def linked_page(current: ViewPlace, page: str) -> str:
    """A page's name is relative to the current page unless it starts with a slash. An empty one is the current page."""
    if not page:
        return current.name
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(current.name), page)).lstrip("/")


def page_router(view_path: str) -> str:
    return f"{view_path}#page"


def pages_router(root: str) -> str:
    return f"{root}#pages"


def view_paths(name: str, root: str, area: str, folders: list[str]) -> tuple[str, ...]:
    """Return where a view is looked for: in the caller's own `folders`, in the shared ones, and then in libraries."""
    if name.startswith(("~/", "/")):
        path = name.lstrip("~/").removesuffix(".cshtml") + ".cshtml"
        return root + path, path
    shared = [f"Areas/{area}/{kind}/Shared/" for kind in ("Views", "Pages") if area] + [
        "Views/Shared/",
        "Pages/Shared/",
    ]
    file_name = name.removesuffix(".cshtml") + ".cshtml"
    paths = [posixpath.normpath(folder + file_name) for folder in (*folders, *(root + folder for folder in shared))]
    return tuple(dict.fromkeys([*paths, *(folder + file_name for folder in shared)]))


def own_folders(path: str) -> list[str]:
    """A page also finds the views in the folders above it."""
    place, folder = place_of(path), folder_of(path)
    return list(folder_and_ancestors(folder))[: place.name.count("/") + 1] if place.is_in_pages else [folder]
