"""The routes that Devise declares for `devise_for :users`, which depend on the modules that the model lists."""

from collections.abc import Iterator

from synapses_graph.frameworks.ruby._route_scope import Options, RouteScope, text_of, words_of
from synapses_graph.languages.inflections import singularize

_FORM = (("get", "new", "new"), ("post", "create", "collection"))
_CHANGE = (("get", "edit", "member"), ("patch", "update", "member"), ("put", "update", "member"))
# For each module, its resource, and the method, action and level of each of its routes.
_MODULES = {
    "database_authenticatable": ("session", ()),
    "recoverable": ("password", (_FORM[0], *_CHANGE, _FORM[1])),
    "registerable": (
        "registration",
        (("get", "cancel", "member"), _FORM[0], *_CHANGE, ("delete", "destroy", "member"), _FORM[1]),
    ),
    "confirmable": ("confirmation", (_FORM[0], ("get", "show", "member"), _FORM[1])),
    "lockable": ("unlock", (_FORM[0], ("get", "show", "member"), _FORM[1])),
}
DeviseRoute = tuple[RouteScope, str, str | None, Options]  # These are the scope, the action, a path and the options.


def devise_routes(outer: RouteScope, word: str, options: Options, modules: list[str]) -> Iterator[DeviseRoute]:
    names, controllers = (_hash(options, key) for key in ("path_names", "controllers"))
    name = text_of(options.get("singular")) or singularize(word)
    base = outer.with_options({"path": options.get("path", word), "as": name})
    for module in filter(_MODULES.__contains__, modules):
        kind, routes = _MODULES[module]
        only, skipped = (words_of(options.get(key)) for key in ("only", "skip"))
        if {"all", f"{kind}s", kind} & set(skipped) or ("only" in options and not {f"{kind}s", kind} & set(only)):
            continue
        default = f"/{text_of(options.get('module')) or outer.module or 'devise'}/{kind}s"
        path = "" if kind == "session" else names.get(kind, "" if kind == "registration" else kind)
        own = {"new": names.get("sign_up", "sign_up"), **names} if kind == "registration" else {}
        resource = {"controller": controllers.get(f"{kind}s") or default, "path": path}
        scope = base.with_options({"path_names": own}).with_resource(kind, resource, is_singular=True)
        yield from ((scope.at(level), action, None, {"via": via}) for via, action, level in routes)
        if kind == "session":
            sign_in, sign_out = (text_of(names.get(key, key)) for key in ("sign_in", "sign_out"))
            yield scope.at("member"), "new", sign_in, {"via": "get", "as": "new"}
            yield scope.at("member"), "create", sign_in, {"via": "post"}
            via = options.get("sign_out_via") or "delete"
            yield scope.at("member"), "destroy", sign_out, {"via": via, "as": "destroy"}
    is_skipped = not {"all", "omniauth_callbacks"}.isdisjoint(words_of(options.get("skip")))
    if not is_skipped and "omniauth_callbacks" in words_of(options.get("only", "omniauth_callbacks")):
        own = {"controller": controllers.get("omniauth_callbacks"), "via": ["get", "post"]}
        for provider in (module[1:] for module in modules if module.startswith("/")):
            yield base, "passthru", f"auth/{provider}", {**own, "as": f"{provider}_omniauth_authorize"}
            yield base, provider, f"auth/{provider}/callback", {**own, "as": f"{provider}_omniauth_callback"}


def _hash(options: Options, key: str) -> Options:
    return value if isinstance(value := options.get(key), dict) else {}
