"""Maven and Gradle, for Java and Kotlin."""

import posixpath
import re

from synapses_graph.context.runners.command import RunCommand, as_operand
from synapses_graph.context.runners.project_files import ProjectFiles, folders_above, relative
from synapses_graph.context.runners.suite import Arguments, Suite, Target
from synapses_graph.model import CLASS_KINDS, SymbolKind

_GRADLE_BUILDS = ("build.gradle", "build.gradle.kts")
_GRADLE_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_SOURCE_SET = re.compile(r"(?:^|/)src/(\w+)/")
_PACKAGE_FOLDER = re.compile(r"(?:^|/)src/\w+/(?:java|kotlin)/(\w+(?:/\w+)*)$")
_ANDROID_PLUGIN = re.compile(r"(?m)^\s*android\s*\{")
# The modules that the tested one needs are built too, and have none of the chosen tests.
_IN_REACTOR = ("-am", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false")


class _JvmSuite(Suite, frozen=True):
    module: str = ""

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        """Kotest's tests are calls with titles, which no filter of the build tool can name."""
        if target.is_folder:
            return bool(_PACKAGE_FOLDER.search(target.path))
        classes = target.chain[:-1] if target.is_case else target.chain
        if target.is_case and (target.chain[-1].kind is not SymbolKind.METHOD or not self.can_name(target.names[-1])):
            return False
        is_named = all(symbol.kind in CLASS_KINDS and symbol.name.isidentifier() for symbol in classes)
        return is_named and bool(_classes(files, target))

    def can_name(self, method: str) -> bool:
        return method.isidentifier()


class Maven(_JvmSuite, frozen=True):
    runner = "Maven"

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        methods: dict[str, list[str]] = {}
        for target in targets:
            if package := _PACKAGE_FOLDER.search(target.path) if target.is_folder else None:
                methods[f"{package[1]}/**/*"] = []
            for name in () if target.is_folder else _classes(files, target):
                methods.setdefault(name, []).extend(target.names[-1:] if target.is_case else [])
        tests = ",".join(f"{name}#{'+'.join(chosen)}" if chosen else name for name, chosen in methods.items())
        return [[*self._module_options(), f"-Dtest={tests}"]]

    def run_all(self, files: ProjectFiles) -> list[RunCommand]:
        return [self.command(self._module_options()[:3])]

    def overview(self, files: ProjectFiles) -> list[RunCommand]:
        return [self.command([])]

    def _module_options(self) -> Arguments:
        module = relative(self.module, self.folder)
        return [] if module == "." or re.search("[,:!]", module) else ["-pl", as_operand(module), *_IN_REACTOR]


class Gradle(_JvmSuite, frozen=True):
    task: str = "test"
    takes_filters: bool = True

    runner = "Gradle"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        return self.takes_filters and super().can_select(files, target)

    def can_name(self, method: str) -> bool:
        return not re.search(r"[*.]", method)

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        patterns = []
        for target in targets:
            if package := _PACKAGE_FOLDER.search(target.path) if target.is_folder else None:
                patterns.append(f"{package[1].replace('/', '.')}.*")
            for name in () if target.is_folder else _classes(files, target):
                # Gradle takes a pattern for a class's own name only if it starts with a capital.
                pattern = name if name[0].isupper() else f"*{name}"
                patterns.append(f"{pattern}.{target.names[-1]}" if target.is_case else pattern)
        return [[*self._task(), *(word for pattern in dict.fromkeys(patterns) for word in ("--tests", pattern))]]

    def run_all(self, files: ProjectFiles) -> list[RunCommand]:
        return [self.command(self._task())]

    def overview(self, files: ProjectFiles) -> list[RunCommand]:
        """`allTests` runs every target of a multiplatform project, whose source sets need not be tasks."""
        is_multiplatform = files.has(self.module, "src/commonMain")
        return [self.command(["allTests" if is_multiplatform else self.task.replace("testDebugUnitTest", "test")])]

    def _task(self) -> Arguments:
        """A project is chosen by its folder, since the settings may give it any name."""
        return [f":{self.task}"] if self.module == self.folder else ["-p", self.operand(self.module), self.task]


def _classes(files: ProjectFiles, target: Target) -> list[str]:
    """Return the JVM's names for the classes of a target. Nested classes are not always run with the outer one."""
    if target.is_case:
        return ["$".join(target.names[:-1])] if len(target.chain) > 1 else []
    symbols = files.symbols(target.path)
    classes = [symbol for symbol in symbols if symbol.kind in CLASS_KINDS and symbol.outermost_key == symbol.key]
    outer = target.chain[-1:] or [c for c in classes if c.parent_key == symbols[0].key]
    has_nested = "@Nested" in files.text(target.path)
    names = []
    for symbol in (symbol for symbol in outer if symbol.name.isidentifier()):
        name = symbol.qualified_name.replace(".", "$")
        names += [name, f"{name}$*"] if has_nested and any(c.parent_key == symbol.key for c in classes) else [name]
    return names


def find_suite(files: ProjectFiles, path: str) -> Suite | None:
    module = files.nearest(path, "pom.xml", *_GRADLE_BUILDS, *_GRADLE_SETTINGS)
    if module is None:
        return None
    if files.has(module, "pom.xml") and (files.has(module, "mvnw") or not files.has(module, "gradlew")):
        reactor = module
        for folder in folders_above(module):
            if re.search(
                rf"<module>\s*(?:\./)?{re.escape(relative(reactor, folder))}[/<\s]", files.text(folder, "pom.xml")
            ):
                reactor = folder
        return Maven(reactor, (_launcher(files, reactor, "mvnw", "mvn"), "test"), module)
    build = files.nearest(path, *_GRADLE_SETTINGS)
    build = module if build is None else build
    source_set = _SOURCE_SET.search(path)
    if source_set and len(owner := path[: source_set.start()]) > len(module):
        module = owner  # A project needs no build file of its own.
    script = "".join(files.text(module, name) for name in _GRADLE_BUILDS)
    task, takes_filters = _gradle_task(source_set[1] if source_set else "test", script)
    return Gradle(build, (_launcher(files, build, "gradlew", "gradle"),), module, task, takes_filters)


def _gradle_task(source_set: str, script: str) -> tuple[str, bool]:
    if source_set in ("androidTest", "androidInstrumentedTest"):
        return "connectedAndroidTest", False
    if source_set in ("test", "androidUnitTest") and _ANDROID_PLUGIN.search(script):
        return ("test", False) if "productFlavors" in script else ("testDebugUnitTest", True)
    if source_set == "commonTest":
        return ("jvmTest", True) if re.search(r"\bjvm\s*[({]", script) else ("allTests", False)
    return source_set if source_set.endswith("Test") else "test", True


def _launcher(files: ProjectFiles, folder: str, wrapper: str, installed: str) -> str:
    found = files.nearest(posixpath.join(folder, "_"), wrapper)
    if found is None:
        return installed
    return f"./{wrapper}" if found == folder else relative(posixpath.join(found, wrapper), folder)
