import pytest

from synapses_graph.frameworks.templates.html import FRAMEWORK
from synapses_graph.wiring.strings import with_holes_shown


def requests(text, path="templates/page.html"):
    rows = sorted(FRAMEWORK.scan_text(path, text), key=lambda row: row.line)
    return [f"{row.method or '?'} {with_holes_shown(row.url)}" for row in rows]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<form action="/carts" method=post></form>', ["POST /carts"]),
        ("<FORM ACTION='/search'>", ["GET /search"]),
        ('<form action="/a" method="{{ verb }}">', ["? /a"]),
        ('<form action="/a" method="post"><input name="_method" value="delete"></form>', ["DELETE /a"]),
        ('<form action="/a?_method=PUT" method="post">', ["PUT /a?_method=PUT"]),
        ('<form action="/a" method="post"><button formaction="/b"></form>', ["POST /a", "POST /b"]),
        ('<form action="/a"><button formmethod="post"></form>', ["GET /a", "POST /a"]),
        ('<form method="post"></form><form action="/a" method="dialog">', []),
        ('<form method="post" action="{% url "shop:buy" item.id %}">', ["POST shop:buy"]),
        ("""<a href="{{ url_for('login') }}?next={{ url_for('home') }}">""", ["GET login"]),
        ("""<a href="/login?next={{ url_for('home') }}">""", ["GET /login?next={?url_for}"]),
        ('<a {% if n > 1 %}class="x"{% endif %} href="/items/{{ item.id }}">', ["GET /items/{?item.id}"]),
        ('<a href="{% if new %}/a{% else %}/b{% endif %}">', ["GET /a", "GET /b"]),
        ('<a href="/a/<%= a.id %>/${b}">', ["GET /a/{?a.id}/{?b}"]),
        ('<a href="edit"><a href="#top"><a href="mailto:a@b.c"><a href="{{ next }}"><a href="?page=2">', []),
        ('<a href="/mock.html" th:href="@{/real}">', []),
        ('<tr hx-delete="/rows/{{ n }}" data-hx-get="/rows">', ["DELETE /rows/{?n}", "GET /rows"]),
        ('<img src="/logo.png"><script src="{{ STATIC_URL }}/x"></script><img src="/qr/{{ n }}">', ["GET /qr/{?n}"]),
        ('<!-- <a href="/a"> -->{# <a href="/b"> #}{% comment %}<a href="/c">{% endcomment %}', []),
        ('<script type="text/template"><a href="/a"></script>', ["GET /a"]),
        ("""<button onclick="location.href = '/a/' + id">""", ["GET /a/{?id}"]),
    ],
)
def test_markup(markup, expected):
    assert requests(markup) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("fetch('/a')", ["GET /a"]),
        ("fetch(`/a/${item.id}`, {headers: {type: 'x'}, method: 'put'})", ["PUT /a/{?item.id}"]),
        ("fetch('/a', options); fetch('/b', {method}); fetch('/c', {...rest})", ["? /a", "? /b", "? /c"]),
        ("""fetch("{% url "buy" %}", {method: "POST"})""", ["POST buy"]),
        ("fetch({{ url_for('buy')|tojson }}, {method: 'POST'})", ["POST buy"]),
        ("axios.delete('/a/' + id + '/b'); axios({url: '/c', method: 'post'})", ["DELETE /a/{?id}/b", "POST /c"]),
        ("$.ajax({type: 'POST', url: '/a'}); $.getJSON('/b', show); $('/c')", ["POST /a", "GET /b"]),
        ("xhr.open('PATCH', '/a'); dialog.open('/b'); cache.get('/c')", ["PATCH /a"]),
        ("// fetch('/a')\n/* fetch('/b') */ log(\"fetch('/c')\"); if (location.href == '/d') {}", []),
    ],
)
def test_inline_script(code, expected):
    assert requests(f"<script>{code}</script>") == expected


def test_vue_markup():
    markup = """
<a :href="`/a/${a.id}`" /><router-link to="/b" /><RouterLink :to="{name: 'cart'}" /><v-btn :to="{path: '/c/' + n}" />
<Teleport to="/d" /><script>fetch("/read-as-a-module")</script>"""
    assert requests(markup, "App.vue") == ["GET /a/{?a.id}", "GET /b", "GET cart", "GET /c/{?n}"]


def test_svelte_markup():
    markup = """{#if a}<a href="/a/{a.id}">{/if}<a on:click={() => n > 1} href={`/b/${b}`}><a href={other}>"""
    assert requests(markup, "Nav.svelte") == ["GET /a/{?a.id}", "GET /b/{?b}"]


def test_razor_markup():
    assert requests('<a href="~/a/@Model.Id/b">@* <a href="/c"> *@', "Index.cshtml") == ["GET /a/{?Model.Id}/b"]


@pytest.mark.parametrize("path", ["README.md", "docs/api/index.html", "notes.txt", "reader/testdata/page.html"])
def test_documentation_and_saved_pages_make_no_requests(path):
    assert requests('<a href="/a">', path) == []


def test_sveltekit_forms_are_sent_to_their_own_page():
    markup = """<form method="POST"></form>
<form use:enhance={() => { return () => { if (a) { update({b}) } } }} method="POST" action="?/save"></form>
<a href={resolve('/(shop)/items/[id]', {id})}>"""
    others = ["POST /carts/{?id}?/save", "GET /items/{?id}"]
    assert requests(markup, "src/routes/(shop)/carts/[id]/+page.svelte") == ["POST /carts/{?id}", *others]
    assert requests(markup, "src/routes/(shop)/carts/[id]/Row.svelte") == others
    assert requests(markup, "src/lib/Row.svelte") == ["GET /items/{?id}"]


def test_a_form_has_the_method_that_thymeleaf_gives_it():
    assert requests('<form action="/a" th:method="put"></form>') == ["PUT /a"]
    assert "GET /a" not in requests('<form action="/a" th:method="${verb}"></form>')
