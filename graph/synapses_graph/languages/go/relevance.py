"""Tell from a Go file's text how much of it may be wiring. Most files have none, and reading their terms is slow."""

import re
from typing import Final

_WEB_IMPORT = re.compile(
    rb'"(?:net/http(?:/httptest)?|(?:html|text)/template|[\w./-]*/(?:mux|chi|gin|echo)(?:/v\d)?'
    rb'|github.com/(?:hibiken/asynq|nats-io/nats.go|ThreeDotsLabs/watermill)[\w/-]*)"'
)
# A path starts a string, or follows a verb or a method. An import path and another host's URL do not match.
_PATH = rb'["`](?:%[sv]|[A-Z]+ |https?://(?:localhost|127\.)[^/"]*)?/(?:[\w{:%]|["`][,)\n])'
_TEMPLATE_FILE = rb'\.(?:html?|tmpl|gohtml)["`]'
_ROUTER_WORDS = rb"[rR]oute|[mM]ux\b|[rR]ender|[eE]ndpoint|\.Group\(|\.Register"

has_path: Final = re.compile(b"|".join((_PATH, _TEMPLATE_FILE))).search
may_hold_wiring: Final = re.compile(b"|".join((_PATH, _TEMPLATE_FILE, _ROUTER_WORDS))).search
# Tests and these packages are given URLs all the time, and do nothing with them that a model knows.
is_inert_callee: Final = re.compile(
    rb"(?:(?:assert|require|fmt|log|slog|errors|strings|bytes|os|io|path|filepath|url|reflect|regexp|json)\.\w+"
    rb"|t\.(?:Error|Fatal|Log|Skip|Run)f?|len|append|panic|string)$"
).match


def imports_web_package(source: bytes) -> bool:
    end_of_imports = source.find(b"\nfunc ")
    return bool(_WEB_IMPORT.search(source, 0, end_of_imports if end_of_imports > 0 else len(source)))
