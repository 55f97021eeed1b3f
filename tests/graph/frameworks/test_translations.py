"""The keys of the base locale, and the code and templates that show them."""

import json

WEB = """
#- locales/en/common.json
{"cart": {"title": "Your cart", "items_one": "One item", "items_other": "{{count}} items"},
 "expired": "Your session expired {{minutes}} minutes ago, so sign in again",
 "Save": "Save"}
#- locales/en/admin.json
{"expired": "Expired", "users": {"add": "Add a user", "list": "Users"}}
#- locales/de/common.json
{"only": {"german": "Nur"}}
#- cart.tsx
function Cart() {
  const { t } = useTranslation()
  return t("cart.items", { count }) + t("Save") + t("only.german")
}
function Banner() { return t("expired") }
#- admin.tsx
const { t } = useTranslation("admin")
t("expired")
t("common:cart.title")
const label = useTranslations("users")
label("add")
#- labels.ts
export const labels = { add: "users.add", list: "users.list" }
#- events.ts
emit("users.add"); emit("users.removed"); emit("users.changed")
#- Page.vue
<template><p>{{ $t('cart.title') }}</p></template>
#- message.tsx
const a = <FormattedMessage id="cart.title" />
"""


def test_javascript(wire):
    common, admin = "locales/en/common.json", "locales/en/admin.json"
    assert [use for use in wire(WEB).uses() if ".json::" in use] == [
        f"Page.vue:1 -> {common}::cart.title",
        f"admin.tsx:2 -> {admin}::expired",
        f"admin.tsx:3 -> {common}::cart.title",
        f"admin.tsx:5 -> {admin}::users.add",
        f"cart.tsx:3 -> {common}::cart.items_one (likely)",
        f"cart.tsx:3 -> {common}::cart.items_other (likely)",
        f"cart.tsx:5 -> {common}::expired",
        f"labels.ts:1 -> {admin}::users.add (likely)",
        f"labels.ts:1 -> {admin}::users.list (likely)",
        f"message.tsx:1 -> {common}::cart.title",
    ]


def test_spring_dotnet_and_go(wire):
    app = wire("""
#- messages.properties
owner=Owner
# fake=1
too.long=Too \\
  long
#- messages_de.properties
owner=Halter
#- owner.html
<h2 th:text="#{owner}">owner</h2>
#- Owner.java
class Owner { @Size(message = "{too.long}") String name; }
#- Resources.resx
<root><!-- <data name="Name1"><value>x</value></data> -->
<data name="Welcome" xml:space="preserve"><value>Hi</value></data></root>
#- Resources.de.resx
<root><data name="Willkommen"><value>Hi</value></data></root>
#- Home.cs
class Home { string a = _localizer["Welcome"];
  string b = Resources.Welcome; string c = headers["Welcome"]; }
#- active.en.toml
[Unread]
one = "One"
other = "Many"
#- page.tmpl
{{ t "Unread" }}
#- main.go
package main
var c = i18n.LocalizeConfig{MessageID: "Unread"}
""")
    keys = ["Resources.resx::Welcome:2", "active.en.toml::Unread:1"]
    assert app.symbols("setting") == [*keys, "messages.properties::owner:1", "messages.properties::too.long:3"]
    assert app.uses() == [
        *("Home.cs:1 -> Resources.resx::Welcome", "Home.cs:2 -> Resources.resx::Welcome"),
        *("Owner.java:1 -> messages.properties::too.long", "main.go:2 -> active.en.toml::Unread"),
        *("owner.html:1 -> messages.properties::owner", "page.tmpl:1 -> active.en.toml::Unread"),
    ]


def test_the_text_on_the_screen_leads_to_the_code_that_shows_it(project):
    project.load(WEB)
    found = [result["id"] for result in project.search("Your session expired").data["results"]]
    assert found[:2] == ["cart.tsx::Banner", "locales/en/common.json::expired"]
    packet = project.context("Users see Your session expired 12 minutes ago, so sign in again all the time")
    assert "cart.tsx::Banner" in [entity["id"] for entity in packet.data["entities"][:2]]
    assert "has a text" not in project.context("add a user to your cart").markdown


def test_a_long_base_locale_is_indexed_and_no_other(project):
    text = json.dumps({f"page.key{number}": "Some words " * 5 for number in range(900)}, indent=1)
    app = project.load(f"#- i18n/en.json\n{text}\n#- i18n/de.json\n{text}\n")
    assert {item["path"] for item in app.dump() if item["type"] == "symbol"} == {"i18n/en.json"}
