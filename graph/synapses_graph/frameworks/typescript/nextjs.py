"""Next.js, with its app router and its pages router."""

import pathlib
import re
from urllib.parse import unquote

from synapses_graph.frameworks.typescript._file_routes import SCRIPT_SUFFIXES, Exports, application_folder, emit_route
from synapses_graph.frameworks.typescript._requests import emit_link
from synapses_graph.languages.paths import folder_and_ancestors
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Framework, Stub
from synapses_graph.wiring.patterns import PathSyntax, as_written
from synapses_graph.wiring.rows import Step
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import has_hole, hole
from synapses_graph.wiring.values import Record, Value, as_text

_SYNTAX = PathSyntax(parameter=r"(?P<rest>\[\[\.\.\.[^\]/]+\]\])|\[(?P<type>\.\.\.)?[^\]/]+\]", types={"...": ".+"})
_MAY_BE_ROUTE = re.compile(r"(?:^|/)(?:pages/|app/(?:.*/)?(?:page|route|sitemap|robots|manifest)\.[^/]+$)")
_ROUTE_FILE = re.compile(r"(?P<source>(?:src/)?)(?P<router>app|pages)/(?P<rest>.+)")
_NOT_IN_URL = re.compile(r"\([^()]*\)|@.*")  # These are a route group and a slot.
_PARAMETER_IN_LINK = re.compile(r"\[+\.*(\w+)\]+")
_PARAMETER_IN_MATCHER = re.compile(r"/:\w+([*+?]?)(?!\()|(?<=/):\w+")
_REGEX_TIMEOUT_SECONDS = 0.2
_METADATA_FILES = {"sitemap": "sitemap.xml", "robots": "robots.txt", "manifest": "manifest.webmanifest"}
_NOT_PAGES = ("_app", "_document", "_error", "_middleware")
_PAGE_FUNCTIONS = ("generateMetadata", "generateStaticParams", "getServerSideProps", "getStaticProps", "getStaticPaths")


def _application(evaluator: TermEvaluator) -> tuple[str, Record] | None:
    if (folder := application_folder(evaluator, evaluator.file.path, "next", "next.config")) is None:
        return None
    config = Exports.find(evaluator, f"{folder}next.config")
    return folder, config.configuration() if config else Record(())


def _base_path(config: Record) -> str:
    """A base path that comes from the environment is unset by default."""
    base = config.get("basePath")
    return base if isinstance(base, str) and not has_hole(base) else ""


def _read_routes(file: SourceFile) -> None:
    if not _MAY_BE_ROUTE.search(file.path) or (application := _application(file.evaluator)) is None:
        return
    folder, config = application
    extensions = file.evaluator.members.items(config.get("pageExtensions"))
    suffixes = [f".{e}" for e in extensions if isinstance(e, str)] or list(SCRIPT_SUFFIXES[:4])
    suffix = max((suffix for suffix in suffixes if file.path.endswith(suffix)), key=len, default="")
    found = _ROUTE_FILE.fullmatch(file.path[len(folder) :].removesuffix(suffix))
    if found is None or not suffix or file.path.endswith(".d.ts"):
        return
    *segments, name = found["rest"].split("/")
    is_app, exports = found["router"] == "app", Exports(file.evaluator, file.path)
    if is_app and name in ("page", "route", *_METADATA_FILES) and not any(s.startswith("_") for s in segments):
        segments = [unquote(s) for s in (*segments, _METADATA_FILES.get(name, "")) if not _NOT_IN_URL.fullmatch(s)]
    elif not is_app and name not in _NOT_PAGES and (exports.has("default") or exports.has("=")):
        segments += [] if name == "index" else [name]
    else:
        return
    source, path = folder + found["source"], "/" + "/".join(filter(None, segments))
    pattern, steps = _SYNTAX.parse(_base_path(config) + path).pattern, _middleware(file, source, path, suffixes)
    if is_app and name == "route":
        for method in exports.methods():
            handler, wrappers = exports.handler(method)
            emit_route(file, pattern, method, handler, steps + wrappers)
        return
    handler, wrappers = exports.handler("default" if exports.has("default") else "=")
    is_page = name == "page" if is_app else segments[:1] != ["api"]
    callbacks = (*_layouts(file, source, suffixes, is_app=is_app), *exports.keys(*_PAGE_FUNCTIONS)) if is_page else ()
    method = "GET" if is_page or is_app else ""
    emit_route(file, pattern, method, handler or file.module, steps + wrappers, callbacks, is_page=is_page)


def _layouts(file: SourceFile, source: str, suffixes: list[str], *, is_app: bool) -> list[int]:
    folders = [folder for folder in folder_and_ancestors(file.path) if len(folder) > len(source)]
    stems = [f"{folder}layout" for folder in folders] if is_app else [f"{source}pages/_app"]
    layouts = filter(None, (Exports.find(file.evaluator, stem, suffixes) for stem in stems))
    return [key for layout in layouts for key in layout.keys("default")]


def _middleware(file: SourceFile, source: str, path: str, suffixes: list[str]) -> tuple[Step, ...]:
    for name in ("middleware", "proxy"):
        if module := Exports.find(file.evaluator, source + name, suffixes):
            config = module.value("config")
            matchers = file.evaluator.members.items(config.get("matcher") if isinstance(config, Record) else None)
            if not matchers or any(_matches(matcher, as_written(path)) for matcher in matchers):
                return module.step(name) or module.step("default", name)
    return ()


def _matches(matcher: Value, path: str) -> bool:
    import regex

    source = as_text(matcher.get("source") if isinstance(matcher, Record) else matcher)
    by_modifier = {None: "", "": "/[^/]+", "?": "(?:/[^/]+)?", "*": "(?:/.*)?", "+": "/.+"}
    expression = _PARAMETER_IN_MATCHER.sub(lambda found: by_modifier[found[1]], source)
    try:
        return has_hole(source) or bool(regex.fullmatch(expression, path, timeout=_REGEX_TIMEOUT_SECONDS))
    except (regex.error, TimeoutError):
        return False


def _navigate(call: Call) -> Value:
    """Next.js puts the base path before each link. In the pages router, a link may be a pattern with a `query`."""
    if call.rows is not None and isinstance(url := call.argument("href.pathname|href|0.pathname|0|action"), str):
        application = _application(call.evaluator)
        url = _PARAMETER_IN_LINK.sub(lambda found: hole(found[1]), url)
        emit_link(call, url, "GET", Confidence.EXACT, _base_path(application[1]) if application else "")
    return call.result()


FRAMEWORK = Framework(
    name="Next.js",
    stub=Stub(pathlib.Path(__file__).with_name("nextjs.d.ts"), ("next.{NextPage,GetServerSideProps,NextApiResponse}",)),
    aliases={
        "next/{navigation,router,compat/router}.useRouter()": "next/router",
        "next/router.NextRouter()": "next/router",
    },
    rules=[
        Custom("{next/link,next/form,next/router.{push,replace}}", _navigate),
        Custom("next/navigation.{redirect,permanentRedirect}", _navigate),
    ],
    read_file=_read_routes,
)
