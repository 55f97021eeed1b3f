"""Quoted texts, the words that the code lacks, and tasks about templates and settings."""

import pytest

MESSAGES = r"""
#- billing.py
def charge(card):
    raise ValueError("Card %(number)s was declined by the bank" % card)
def refund(order):
    raise ValueError(
        f"Order {order.id} is too old "
        "to be refunded"
    )
def declined_cards(bank):
    '''List each card that was declined by the bank.'''
    # Order 5 is too old to be refunded
    return ["card", "was", "declined", "by", "the", "bank"]
#- store.go
package store
func Open(path string) error { return fmt.Errorf("cannot open the ledger %q: %w", path, err) }
func Lock() error { return errors.New("another process holds the lock") }
func OpenLedgerLock() {}
#- Quota.java
class Quota {
    void check(User user) { throw new IllegalStateException("The quota of " + user.name() + " is used up"); }
    void quotaUsed() {}
}
#- seat.rb
def book(row) = raise("No seat is left in row #{row} tonight")
#- cart.ts
export function add(n: number) { throw new Error(`You can add ${max - n} more items at most`) }
#- templates/goodbye.html
<p>Your account <b>{{ user.email }}</b> will be
<a href="/undo">closed</a> tomorrow.</p>
#- tests/test_billing.py
def test_charge(): assert "Card 4242 was declined by the bank"
"""

SIGN_IN = """
#- locales/en.json
{
  "login": {
    "webauthn_button": "Sign in with a passkey",
    "webauthn_failed": "This passkey is not known",
    "password": "Password",
    "locked": "Try again in {{minutes}} minutes"
  }
}
#- locales/de.json
{
  "login": {
    "locked": "Versuche es in {{minutes}} Minuten erneut"
  }
}
#- src/form.ts
export function button() { return t("login.webauthn_button") }
export function throttle() { return t("login.locked") }
#- src/keys.ts
export function removeWebauthn(id: string) { return id }
export function removeUser(id: string) { return id }
export function pagination(size: number) { return size }
export function getUserProfile() {}
export function reauthenticate() {}
export function scaleDown() {}
#- docs/images.md
Thumbnails are made by `scaleDown`.
"""

SITE = """
#- app.py
import os
from flask import Flask, render_template
app = Flask(__name__)
@app.route("/login")
def login():
    return render_template("login.html")
def check_login(name, password):
    return name and password
def connect():
    return os.environ["POOL_TIMEOUT"]
#- templates/login.html
<h1>Welcome</h1>
<input name="password">
<button>Go</button>
#- templates/about.html
<p>Nothing here</p>
#- .env.example
POOL_TIMEOUT=30
"""


def first(project, task, count=1):
    entities = project.context(task).data["entities"][:count]
    return [
        (entity["id"].rpartition("::")[2], [line["line"] for line in entity.get("lines", [])]) for entity in entities
    ]


def test_a_message_is_found_through_holes_joints_and_markup(project):
    project.load(MESSAGES)
    expected = {
        "It fails\n2031-01-02 ERROR Card 4242 4242 was declined by the bank": ("charge", [2]),
        'I get "Order 17 is too old to be refunded"': ("refund", [5, 6]),
        "IllegalStateException: The quota of Ann Lee is used up": ("Quota.check", [2]),
        "No seat is left in row F tonight": ("book", [1]),
        "why does it say You can add 0 more items at most": ("add", [1]),
    }
    assert {task: first(project, task)[0] for task in expected} == expected
    [page] = project.context("Your account a@b.org will be closed tomorrow").data["entities"][:1]
    assert (page["path"], page["why"]) == ("templates/goodbye.html", "has a text of the task")


def test_comments_docstrings_lists_and_tests_hold_no_message(project):
    project.load(MESSAGES)
    results = project.search("Order 5 is too old to be refunded: card X was declined by the bank").data["results"]
    assert sorted(result["name"] for result in results if result["lines"]) == ["charge", "refund"]


def test_each_part_of_a_wrapped_error_is_found(project):
    project.load(MESSAGES)
    task = 'err="cannot open the ledger \\"/var/a.db\\": another process holds the lock"'
    assert sorted(first(project, task, 2)) == [("Lock", [3]), ("Open", [2])]


def test_a_text_in_another_language_leads_to_the_code_and_to_both_lines(project):
    packet = project.load(SIGN_IN).context('Bei mir steht "Versuche es in 5 Minuten erneut"').data
    assert [(e["path"], e["why"], e["lines"][0]["line"]) for e in packet["entities"][:3]] == [
        ("src/form.ts", "shows login.locked", 2),
        ("locales/de.json", "has a text of the task", 3),
        ("locales/en.json", "has a text of the task", 6),
    ]
    assert packet["remarks"] == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("config/locales/de.yml", "de:\n  cart:\n    empty: Dein Korb ist leer\n"),
        ("lang/de/cart.php", "<?php\nreturn [\n    'empty' => 'Dein Korb ist leer',\n];\n"),
        ("messages_de.properties", "cart.empty=Dein Korb ist leer\n"),
        ("Texts.de.resx", '<root>\n<data name="cart.empty">\n<value>Dein Korb ist leer</value>\n</data></root>'),
        ("translations/a.de.xlf", "<unit>\n<source>cart.empty</source>\n<target>Dein Korb ist leer</target></unit>"),
        ("locales/de/main.ftl", "cart.empty =\n    Dein Korb ist leer\n"),
    ],
)
def test_each_format_of_catalogue_leads_to_the_user_of_its_key(project, path, text):
    project.load(
        f"#- {path}\n{text}\n#- show.js\nfunction a() {{ t('cart.empty') }}\nfunction b() {{ t('cart.full') }}\n"
    )
    results = project.search("Dein Korb ist leer").data["results"]
    assert [(result["name"], result["why"]) for result in results if result["path"] == "show.js"] == [
        ("a", "likely shows cart.empty")
    ]


def test_a_word_of_the_screen_leads_to_the_word_of_the_code(project):
    packet = project.load(SIGN_IN).context("Removing a passkey does nothing").data
    assert packet["entities"][0]["name"] == "removeWebauthn"
    assert packet["remarks"] == [
        '"passkey" is only in translations. The code may call it "webauthn", which was searched for too.'
    ]


def test_a_word_of_the_docs_leads_to_the_name_beside_it(project):
    packet = project.load(SIGN_IN).context("thumbnails for a user").data
    assert 'docs/images.md names it beside "thumbnails"' in [entity["why"] for entity in packet["entities"]]
    assert packet["remarks"] == ['"thumbnails" is only in docs.']


def test_a_missing_word_is_named_with_the_nearest_names_unless_it_is_ordinary(project):
    project.load(SIGN_IN)
    expected = {
        "pagnation size": ['Not in the code: pagnation. Nearest names: pagination. Searched for "pagination" too.'],
        "remove user in loadUserProfile": ["Not in the code: loadUserProfile. Nearest names: getUserProfile."],
        "remove a user's voucher": ["Not in the code: voucher."],
        "Remove user is painfully slow and weird": [],
        "Remove user\nMy colleague from accounting pressed remove on Tuesday, and the user profile size stayed": [],
    }
    assert {task: project.context(task).data["remarks"] for task in expected} == expected


def test_a_template_leads_only_when_the_task_is_about_it(project):
    project.load(SITE)
    page, *others = project.context("the button on the login page has the wrong label").data["entities"]
    assert (page["path"], page["lines"]) == ("templates/login.html", [{"line": 3, "text": "<button>Go</button>"}])
    assert "renders login.html" in next(entity["why"] for entity in others if entity["name"] == "login")
    assert first(project, "login accepts an empty password")[0][0] == "check_login"


def test_a_setting_comes_with_the_code_that_reads_it(project):
    entities = project.load(SITE).context("raise the pool timeout in the config").data["entities"]
    assert {entity["path"]: [line["line"] for line in entity["lines"]] for entity in entities[:2]} == {
        ".env.example": [1],
        "app.py": [10],
    }


def test_a_text_is_found_in_catalogues_that_the_index_lacks(project):
    padding = "".join(f'  "filler{number}": "{"Wort " * 10}",\n' for number in range(1000))
    project.load(SIGN_IN).write("locales/de.json", f'{{\n{padding}  "login": {{"locked": "Bitte später erneut"}}\n}}')
    project.write("templates/hi.html", "<p>\n{% blocktrans %}Welcome back, {{ name }}{% endblocktrans %}</p>")
    entry = 'msgid "Welcome back, %(name)s"\nmsgstr ""\n"Schön, dich wieder "\n"zu sehen, %(name)s"\n'
    project.write("locale/de/LC_MESSAGES/django.po", entry)
    assert first(project, 'It says "Bitte später erneut"', 2) == [("throttle", [2]), ("login.locked", [6])]
    packet = project.context('"Schön, dich wieder zu sehen, Ann" is too long').data
    assert (packet["entities"][0]["path"], packet["remarks"]) == ("templates/hi.html", [])
    project.configure(exclude=["*.po"])
    assert project.context('"Schön, dich wieder zu sehen, Ann"').data["entities"] == []


def test_a_rare_word_in_a_long_title_gets_a_remark_and_plain_english_does_not(project):
    project.load(SITE).write("export.py", "def export(): ...")
    long = "login with kerberos fails to check the name and password, so the pool cannot connect or render a template"
    expected = {long: ["Not in the code: kerberos."], "Who checks an incoming login?": []}
    expected["check the login port"] = ["Not in the code: port."]
    assert {task: project.context(task).data["remarks"] for task in expected} == expected
