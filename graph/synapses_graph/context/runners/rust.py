"""`cargo test`."""

import re

from synapses_graph.context.runners.command import RunCommand
from synapses_graph.context.runners.project_files import ProjectFiles, folders_above, relative
from synapses_graph.context.runners.suite import Arguments, Suite, Target

_MAKES_SEVERAL_TESTS = re.compile(r"#\[(?:\w+::)*(?:rstest|test_case|case|test_matrix|apply)\b")
_CRATE_ROOTS = ("lib", "main", "mod")


class Cargo(Suite, frozen=True):
    runner = "cargo"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        return not target.is_folder and self._locate(files, target.path) is not None

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        by_binary: dict[tuple[str, ...], list[tuple[str, bool]]] = {}
        for target in targets:
            binary, modules = self._locate(files, target.path) or ((), [])
            is_exact = target.is_case and not _MAKES_SEVERAL_TESTS.search(files.text(target.path))
            name = "::".join([*modules, *target.names, *([] if target.is_case else [""])])
            by_binary.setdefault(binary, []).append((name, is_exact))
        commands: list[Arguments] = []
        whole: Arguments = []
        for binary, filters in by_binary.items():
            if all(name for name, _ in filters):
                exact = ["--exact"] if all(is_exact for _, is_exact in filters) else []
                commands.append([*binary, "--", *exact, *(name for name, _ in filters)])
            else:
                whole += [word for word in binary if word not in whole]
        return [whole, *commands] if whole else commands

    def overview(self, files: ProjectFiles) -> list[RunCommand]:
        for folder in folders_above(f"{self.folder}/_".lstrip("/")):
            if "[workspace]" in files.text(folder, "Cargo.toml"):
                return [RunCommand(folder or ".", (*self.program, "--workspace"), self.runner)]
        return self.run_all(files)

    def _locate(self, files: ProjectFiles, path: str) -> tuple[tuple[str, ...], list[str]] | None:
        """Return the options that choose a file's test binary, and the file's module there, by Cargo's usual layout."""
        top, *parts = relative(path, self.folder).removesuffix(".rs").split("/")
        if not parts or not all(re.fullmatch(r"\w[\w-]*", part) for part in parts):
            return None
        modules = parts[:-1] if parts[-1] in _CRATE_ROOTS else parts
        manifest = files.text(self.folder, "Cargo.toml")
        if top == "tests":
            is_binary = len(parts) == 1 or files.has(self.folder, f"tests/{parts[0]}/main.rs")
            is_usual = is_binary and not re.search(r"\[\[test\]\]|autotests", manifest)
            return ((f"--test={parts[0]}",), modules[1:]) if is_usual else None
        if top != "src" or re.search(r"""(?m)^path\s*=\s*["']src/(?!lib\.rs|main\.rs|bin/)""", manifest):
            return None
        if parts[0] == "bin" or parts == ["main"]:
            return ("--bins",), modules[2:]
        roots = {"--lib": "src/lib.rs", "--bins": "src/main.rs"}
        declaration = re.compile(rf"\bmod {parts[0]}\b")
        owners = [option for option, root in roots.items() if declaration.search(files.text(self.folder, root))]
        return (("--lib",), []) if parts == ["lib"] else (tuple(owners), modules) if owners else None


def find_suite(files: ProjectFiles, path: str) -> Suite | None:
    package = files.nearest(path, "Cargo.toml")
    return None if package is None else Cargo(package, ("cargo", "test"))
