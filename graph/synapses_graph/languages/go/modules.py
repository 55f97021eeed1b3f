"""Which folder holds a module for an importer, by `go.mod` and `go.work`."""

import re
from collections.abc import Iterator

from synapses_graph.languages.language import Files, folder_of, folders_around, joined

_DIRECTIVE = re.compile(r"(?m)^\s*(module|require|replace|use)\b[ \t]*(?:\(([^)]*)\)|(.+))")
_WORD = re.compile(r'"([^"]*)"|`([^`]*)`|(=>|[^\s=]+)')


def read(path: str, text: str) -> list[tuple[str, str]]:
    folder, found = folder_of(path), []
    for verb, words in _directives(text):
        if verb == "module":
            found += [(f"go module {words[0]}", folder), (f"go root {folder}", words[0])]
        elif verb == "require":
            found.append((f"go require {path} {words[0]}", words[-1]))
        elif verb == "use":
            found.append((f"go work {folder}", _folder(folder, words[0])))
        elif "=>" in words[1:-1]:
            target = words[words.index("=>") + 1].replace("\\", "/")
            replaced = " ".join(words[: words.index("=>")])
            found.append((f"go replace {path} {replaced}", _folder(folder, target) if target.startswith(".") else "/"))
    if path.endswith("go.mod") and f"go root {folder}" not in dict(found):
        raise ValueError("it has no `module` line")
    return found


def _directives(text: str) -> Iterator[tuple[str, list[str]]]:
    for verb, block, line in _DIRECTIVE.findall(re.sub(r"//.*", "", text)):
        for entry in (block or line).splitlines():
            if words := ["".join(groups) for groups in _WORD.findall(entry)]:
                yield verb, words


def _folder(base: str, relative: str) -> str:
    return f"{path}/" if (path := joined(base, relative)) else ""


class Build:
    """The main modules of an importer: its own, and the others of its workspace."""

    def __init__(self, importer: str, files: Files) -> None:
        self._files = files
        own = next((folder for folder in folders_around(importer) if files.lookup(f"go root {folder}")), None)
        self.roots = [] if own is None else [own]
        self._manifests = []
        workspace = next((f for f in folders_around(importer) if files.lookup(f"go work {f}")), None)
        if workspace is not None and own in (used := files.lookup(f"go work {workspace}")):
            self.roots += [root for root in used if root != own]
            self._manifests.append(f"{workspace}go.work")
        self._manifests += [f"{root}go.mod" for root in self.roots]

    def folder_of(self, module: str) -> str | None:
        for root in self.roots:
            if module in self._files.lookup(f"go root {root}"):
                return root
        replaced = [*(f"{module} {version}" for version in self.required_versions(module)), module]
        keys = (f"go replace {manifest} {name}" for manifest in self._manifests for name in replaced)
        return next((folder for key in keys for folder in self._files.lookup(key)), None)

    def required_versions(self, module: str) -> list[str]:
        return [version for path in self._manifests for version in self._files.lookup(f"go require {path} {module}")]
