import pytest

from synapses_graph.frameworks import models_for
from synapses_graph.languages.typescript import Tsx


def extract(code, path="app.tsx"):
    return Tsx().extract(path, code, models_for("typescript").call_filter)


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ('api.get("/a", guard(() => {}), async () => {});', ["get /a handler"]),
        ('api.route("/a").get(() => {}).post(guard, wrap(() => {}));', ["get /a handler", "post /a handler"]),
        ('router.post("users.list", () => {});', ["post users.list handler"]),
        ("app.get(PATHS.home, function () {});", ["get PATHS.home handler"]),
        ("module.exports = { list: wrap(async (req, res) => {}), size: memo(() => 1) };", ["list"]),
        ("router({ byId: publicProcedure.input(id).query(() => {}), rows: db.query(() => {}) });", ["byId"]),
        ('cache.get("key", () => {}); emitter.on("done", () => {}); read("/a", () => {});', []),
        ("export default (app) => {};", ["default"]),
    ],
)
def test_which_functions_in_arguments_are_symbols(code, names):
    assert [definition.name for definition in extract(code).definitions[1:]] == names


def test_calls_that_only_share_a_word_with_wiring_are_not_kept():
    code = 'function set(doc, path) { doc.get(path); doc.parts.push(path); doc.on("save", mark(path)); }'
    assert extract(code).body.calls == []
    assert [call.line for call in extract("function read(path) {\n  fetch(path);\n}").body.calls] == [2]


def test_a_bundle_has_no_wiring():
    assert extract('fetch("/a");', "vendor.min.js").terms is None
