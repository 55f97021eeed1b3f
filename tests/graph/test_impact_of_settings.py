"""What a diff breaks when it renames or removes a setting."""

import pytest

SHOP = """
#- shop/settings.py
import os
QUEUE_URL = os.environ["QUEUE_URL"]
MAX_ITEMS = 5
#- shop/views.py
from django.conf import settings
def page(): return settings.MAX_ITEMS
#- .env.example
QUEUE_URL=
#- compose.yml
services:
  web:
    environment:
      QUEUE_URL: redis://queue
#- README.md
Set QUEUE_URL.
#- src/main/resources/application.yml
shop:
  page-size: 5
#- src/main/resources/application-prod.yml
shop:
  page-size: 9
#- src/main/java/Page.java
class Page { @Value("${shop.page-size}") int size; }
#- i18n/en.json
{"cart.title": "Cart"}
#- cart.ts
export const title = () => t("cart.title")
"""
BASE, PROD = (f"src/main/resources/application{profile}.yml" for profile in ("", "-prod"))


def lines(reply, section):
    return sorted({f"{item['path']}:{line['line']}" for item in reply.data[section] for line in item["lines"]})


@pytest.mark.parametrize(
    ("path", "old", "new", "broken"),
    [
        ("shop/settings.py", "MAX_ITEMS = 5\n", "", ["shop/views.py:2"]),
        ("shop/settings.py", '"QUEUE_URL"', '"BROKER_URL"', [".env.example:1", "README.md:1", "compose.yml:4"]),
        (".env.example", "QUEUE", "BROKER", ["README.md:1", "compose.yml:4", "shop/settings.py:2"]),
        (BASE, "page-size", "page-length", ["src/main/java/Page.java:1", f"{PROD}:2"]),
        ("src/main/java/Page.java", "page-size", "page-length", [f"{PROD}:2", f"{BASE}:2"]),
        ("i18n/en.json", "cart.title", "cart.heading", ["cart.ts:1"]),
    ],
    ids=["Django setting", "variable in code", "variable in the example", "key", "key in code", "translation"],
)
def test_the_places_with_the_old_name_are_broken(project, path, old, new, broken):
    project.load(SHOP).commit().write(path, (project.root / path).read_text().replace(old, new))
    assert lines(project.impact(), "broken") == broken


@pytest.mark.parametrize(
    ("path", "old", "new", "reader"),
    [
        (BASE, "5", "6", "src/main/java/Page.java:1"),
        (BASE, "page-size", "pageSize", "src/main/java/Page.java:1"),
        (PROD, "page-size", "other", "src/main/java/Page.java:1"),
        ("compose.yml", "QUEUE", "BROKER", "shop/settings.py:2"),
    ],
    ids=["value", "spelling", "profile", "deployment"],
)
def test_a_change_that_breaks_nothing_still_lists_the_readers(project, path, old, new, reader):
    project.load(SHOP).commit().write(path, (project.root / path).read_text().replace(old, new))
    reply = project.impact()
    assert reply.data["broken"] == []
    assert reader in lines(reply, "callers")


def test_a_whole_rename_breaks_nothing(project):
    project.load(SHOP).commit().load(SHOP.replace("QUEUE_URL", "BROKER_URL").replace("page-size", "page-length"))
    reply = project.impact()
    assert (reply.data["broken"], reply.data["mentions"]) == ([], [])


def test_a_variable_stands_for_the_setting_that_it_is_read_from_and_a_section_for_its_keys(project):
    project.load(SHOP)
    assert "compose.yml:4" in lines(project.impact(symbols=["shop/settings.py::QUEUE_URL"]), "callers")
    assert "src/main/java/Page.java:1" in lines(project.impact(symbols=[f"{BASE}::shop"]), "callers")
    assert "compose.yml" in project.run("show", "QUEUE_URL").stdout


def test_a_key_stands_for_the_field_that_is_bound_to_it_by_name(project):
    bound = (
        '@ConfigurationProperties("shop")\nclass Shop {\n  int pageSize;\n  int twice() { return 2 * pageSize; }\n}\n'
    )
    project.load(SHOP).write("src/main/java/Shop.java", bound)
    assert "src/main/java/Shop.java:4" in lines(project.impact(symbols=["shop.page-size"]), "callers")


DEFAULTS = """
#- shop/settings.py
TIME_ZONE = "UTC"
MAX_ITEMS = 5
#- shop/views.py
from django.conf import settings
def zone(): return settings.TIME_ZONE
def lenient(): return getattr(settings, "MAX_ITEMS", 3), hasattr(settings, "MAX_ITEMS")
def strict(): return max(settings.MAX_ITEMS, 3)
#- .env.example
LOG_LEVEL=info
#- log.py
import os
LOG_LEVEL = os.environ.get("LOG_LEVEL", "info")
level = os.environ["LOG_LEVEL"]
#- log.ts
export const level = process.env.LOG_LEVEL ?? "info"
#- src/main/resources/application.yml
shop.size: 5
#- src/main/java/Page.java
class Page { @Value("${shop.size:1}") int size;
  @Value("${shop.size}") int limit; }
#- config.yaml
port: 1
#- main.go
package main
import "github.com/spf13/viper"
func main() { viper.SetDefault("port", 1); viper.GetInt("port") }
"""
PAGE = "src/main/java/Page.java"


@pytest.mark.parametrize(
    ("path", "old", "new", "broken", "listed"),
    [
        ("shop/settings.py", 'TIME_ZONE = "UTC"', "", [], ["shop/views.py:2"]),
        ("shop/settings.py", "MAX_ITEMS = 5", "", ["shop/views.py:4"], ["shop/views.py:3"]),
        ("shop/settings.py", "MAX_ITEMS", "LIMIT", ["shop/views.py:3", "shop/views.py:4"], []),
        (".env.example", "LOG_LEVEL=info", "", ["log.py:3"], ["log.py:2", "log.ts:1"]),
        (BASE, "shop.size: 5", "", [f"{PAGE}:2"], [f"{PAGE}:1"]),
        ("config.yaml", "port: 1", "", [], ["main.go:3"]),
    ],
    ids=["Django's", "getattr", "renamed", "environment", "Spring", "viper"],
)
def test_a_default_makes_up_for_a_removed_definition(project, path, old, new, broken, listed):
    project.load(DEFAULTS).commit().write(path, (project.root / path).read_text().replace(old, new))
    reply = project.impact()
    assert lines(reply, "broken") == broken
    assert set(listed) <= set(lines(reply, "callers"))


def test_flask_does_not_have_djangos_defaults(project):
    project.load('#- config.py\nLANGUAGES = []\n#- app.py\ndef f(app): return app.config["LANGUAGES"]\n').commit()
    project.write("config.py", "\n")
    assert lines(project.impact(), "broken") == ["app.py:1"]


@pytest.mark.parametrize("own", ["build: .", "image: acme/shop"])
def test_another_container_still_needs_its_variable(project, own):
    project.load(f"""
#- db.py
import os
user = os.environ["POSTGRES_USER"]
#- .env.example
POSTGRES_USER=
#- compose.yml
services:
  web:
    {own}
    environment:
      POSTGRES_USER: shop
  db:
    environment:
      - POSTGRES_USER=shop
    image: postgres:16
""").commit()
    project.write("db.py", 'import os\nuser = os.environ["DB_USER"]\n')
    reply = project.impact()
    assert lines(reply, "broken") == ["compose.yml:5"]
    assert {".env.example:1", "compose.yml:8"} <= set(lines(reply, "callers"))


def test_a_settings_file_that_an_edit_makes_invalid_is_named_with_the_line(project):
    path = "src/main/resources/application.yml"
    project.load(f"#- {path}\nserver:\n  port: 80\n").commit().write(path, "server:\n\tport: 80\n")
    reason = "its keys could not be read: it is not valid YAML near line 2"
    assert project.impact().data["unread"] == [{"path": path, "reason": reason}]


def test_a_line_that_names_both_a_setting_and_its_variable_is_listed_once(project):
    settings = 'import os\nINSTALLED_APPS = []\nSECRET_KEY = ""\n'
    project.load(f"""
#- site/settings.py
{settings}BODY_LIMIT = os.getenv("BODY_LIMIT", "10")
#- site/views.py
from django.conf import settings
def ping(): return settings.BODY_LIMIT
#- .env.example
BODY_LIMIT=10
#- README.md
Set `BODY_LIMIT` to keep more.
""").commit()
    project.write("site/settings.py", settings)
    reply = project.impact().data
    assert [item["path"] for item in (*reply["broken"], *reply["callers"])].count("README.md") == 1


def test_the_options_of_a_nest_read_are_no_default(project):
    config = "import { registerAs } from '@nestjs/config';\nexport default registerAs('app', () => ({ %sport: 1 }));\n"
    project.load(f"""
#- app.config.ts
{config % "domain: 'a', "}
#- mail.ts
import {{ ConfigService }} from '@nestjs/config';
export function link(config: ConfigService) {{
  return config.getOrThrow('app.domain', {{
    infer: true,
  }});
}}
export function safe(config: ConfigService) {{ return config.get('app.domain', 'b', {{ infer: true }}); }}
""").commit()
    project.write("app.config.ts", config % "")
    assert [item["id"] for item in project.impact().data["broken"]] == ["mail.ts::link"]


def test_a_key_is_found_beside_code_of_its_name_and_by_its_line_and_its_id(project):
    project.load("""
#- appsettings.json
{
  "Editor": "html",
  "Theme": "dark"
}
#- Page.cs
class Page { string Kind(IConfiguration configuration) => configuration["Editor"]; }
#- widgets.js
export function Editor() {}
export function Theme() {}
""")
    key = "appsettings.json::Editor"
    for query, expected in {
        "Editor": ["widgets.js::Editor", key],
        "Theme": ["widgets.js::Theme"],
        "appsettings.json:2": [key],
        key: [key],
    }.items():
        assert [symbol["id"] for symbol in project.impact(query).data["symbols"]] == expected
