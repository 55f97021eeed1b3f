"""Variables of the environment: where they are read, set and described."""


def places(app, name):
    """Return the lines that use a setting, with `?` after each that is only likely."""
    uses = (use.partition(" -> ") for use in app.uses(f"::{name}"))
    return [place + ("?" if "(" in target else "") for place, _, target in uses]


def test_each_language_reads_the_one_symbol(wire):
    app = wire("""
#- .env.example
DB_URL=postgres://db
# POOL_SIZE=4
#- a.py
import os
from decouple import config
a, b = os.environ["DB_URL"], 1
c = os.getenv(
    "DB_URL", "")
d = config("DB_URL") if "POOL_SIZE" in os.environ else 0
def wsgi(environ): return environ["DB_URL"], environ["REQUEST_METHOD"], {"DB_URL": 1}
#- test_a.py
def test_a(monkeypatch): monkeypatch.setenv("DB_URL", "x")
@patch.dict(os.environ, {
    "DB_URL": "y"})
def test_b(): ...
#- a.ts
const a = process.env.DB_URL ?? import.meta.env["POOL_SIZE"]
const { PORT,
  DB_URL: url } = process.env
const b = Deno.env.get("DB_URL"), c = other.NO_VARIABLE, d = env.NO_VARIABLE
// process.env.ONLY_IN_A_COMMENT
const e = this.configService.get<string>("DB_URL")
#- b.ts
import { DB_URL } from "$env/static/private"
#- a.go
package a
func F() { os.Getenv("DB_URL") }
type Options struct {
    URL string `env:"DB_URL,required"`
}
#- A.java
class A { String a = System.getenv("DB_URL"); }
#- A.cs
class A { string a = Environment.GetEnvironmentVariable("DB_URL"); }
#- a.rs
fn f() { std::env::var("DB_URL"); }
struct Options {
    #[arg(long, env)]
    db_url: String,
}
#- a.c
void f() { getenv("DB_URL"); forgetenv_x("NO_VARIABLE"); }
#- a.rb
ENV.fetch("DB_URL")
""")
    assert app.symbols("setting") == [".env.example::DB_URL:1", ".env.example::POOL_SIZE:2", "a.ts::PORT:2"]
    assert places(app, "DB_URL") == [
        *("A.cs:1", "A.java:1", "a.c:1", "a.go:2", "a.go:4", "a.py:3", "a.py:5", "a.py:6", "a.rb:1", "a.rs:1"),
        *("a.rs:4", "a.ts:1", "a.ts:3", "a.ts:4", "a.ts:6", "b.ts:1", "test_a.py:1", "test_a.py:3?"),
    ]
    assert places(app, "POOL_SIZE") == ["a.py:6", "a.ts:1"]


def test_a_name_is_followed_through_wrappers_and_constants(wire):
    app = wire("""
#- util.py
import os
def flag(name, default): return os.getenv(f"APP_{name}", default) == "True"
def required_flag(name): return flag(name, None)
def label(name): return name.lower()
#- main.py
a = flag("DEBUG", "False")
b = required_flag("SAFE_MODE")
c = label("NOT_ONE"), table.get("NOT_ONE")
#- keys.go
package a
const portKey = "HTTP_PORT"
const state = "NOT_ONE"
#- main.go
package a
func number(into *int, name string) { os.LookupEnv(name) }
func main() { os.Getenv(portKey) }
func load() { number(&n, "MAX_JOBS") }
""")
    assert app.symbols("setting") == [
        *("keys.go::HTTP_PORT:2", "main.go::MAX_JOBS:4", "main.py::APP_DEBUG:1", "main.py::APP_SAFE_MODE:2")
    ]


def test_schemas_declare_variables(wire):
    app = wire("""
#- env.ts
const schema = z.object({
  API_KEY: z.string(),
})
const values = schema.parse(process.env)
export const key = values.API_KEY
#- use.ts
env.API_KEY; Kind.API_KEY
const body = z.object({ NOT_ONE: z.string() })
#- base.py
class BaseConfig(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="app_")
    debug: bool = False
    token: str = Field(
        validation_alias=AliasChoices("auth_token", "CI_TOKEN"))
#- mail.py
class MailConfig(BaseConfig):
    smtp_host: str
class Other(AppConfig):
    name: str
#- settings.py
env = environ.Env(CACHE_ON=(bool, False))
HOSTS = env.list("SITE_HOSTS")
#- config/parse.go
package config
func Parse() { lines(os.Environ()) }
#- config/options.go
package config
var options = map[string]int{"WORKER_COUNT": 1}
#- other/options.go
package other
var options = map[string]int{"NOT_ONE": 1}
""")
    assert app.symbols("setting") == [
        *("base.py::APP_DEBUG:3", "base.py::AUTH_TOKEN:5", "base.py::CI_TOKEN:5", "config/options.go::WORKER_COUNT:2"),
        *("env.ts::API_KEY:2", "mail.py::APP_SMTP_HOST:2", "settings.py::CACHE_ON:1", "settings.py::SITE_HOSTS:2"),
    ]
    assert places(app, "API_KEY") == ["env.ts:2", "env.ts:5?", "use.ts:1?"]


DEPLOYED = """
#- app.py
import os
def connect(): return os.environ["DB_URL"], os.getenv("PORT")
#- .env.example
DB_URL=
#- .env
DB_URL=postgres://user:s3cr3tPassw0rd@db
ONLY_SECRET=1
#- compose.yml
services:
  web:
    environment:
      - DB_URL=${DB_URL}
      - PORT
  db:
    environment:
      POSTGRES_DB: shop
    labels:
      NOT_ONE: x
#- Dockerfile
ENV LANG=C \\
    DB_URL=none
#- .github/workflows/ci.yml
env:
  DB_URL: x
  TAG: y
#- chart/templates/web.yaml
{{- if .Values.web }}
env:
  - name: DB_URL
#- k8s.yaml
env:
  - name: POD_IP
    value: x
#- Properties/launchSettings.json
{"profiles": {"web": {"environmentVariables": {"DB_URL": ""}}}}
#- app.json
{"env": {"DB_URL": {"required": true}}}
#- run.sh
psql "$DB_URL" "$UNKNOWN_NAME"
#- README.md
Set DB\\_URL and `PORT`.
Any PORT will do, and OLD_DB_URL is another name.
#- shop.1
\\fBDB_URL\\fR
#- CHANGELOG.md
Added DB_URL.
"""


def test_a_variable_leads_to_where_it_is_set_and_described(wire):
    app = wire(DEPLOYED)
    assert app.symbols("setting") == [
        *(".env.example::DB_URL:1", "Dockerfile::LANG:1", "app.py::PORT:2", "compose.yml::POSTGRES_DB:8"),
        "k8s.yaml::POD_IP:2",
    ]
    assert places(app, "DB_URL") == [
        *(".github/workflows/ci.yml:2", "Dockerfile:2", "Properties/launchSettings.json:1", "README.md:1?"),
        *("app.json:1", "app.py:2", "chart/templates/web.yaml:3?", "compose.yml:4", "run.sh:1?", "shop.1:1?"),
    ]
    assert places(app, "PORT") == ["README.md:1?", "app.py:2", "compose.yml:5"]
    assert "s3cr3t" not in str(app.project.dump())


def test_a_variable_is_found_by_its_name(project):
    project.load(DEPLOYED)
    assert "app.py::connect" in project.run("show", "DB_URL").stdout
    assert "app.py::connect" in [item["id"] for item in project.impact(symbols=["DB_URL"]).data["callers"]]
    assert "app.py" in project.context("where is DB_URL used?").markdown


def test_an_update_equals_a_rebuild(project):
    project.load(DEPLOYED).write("main.py", 'x = flag("SAFE_MODE")\n')
    project.update()
    project.write("util.py", "import os\ndef flag(name): return os.getenv(name)\n")
    project.write(".env.example", "PORT=1\n")
    project.update()
    assert {"main.py::SAFE_MODE", ".env.example::PORT", "app.py::DB_URL"} <= {item.get("id") for item in project.dump()}
    assert project.dump() == project.rebuilt().dump()


def test_no_part_of_a_value_becomes_a_name(wire):
    app = wire("""
#- Dockerfile
ENV DSN="host=db password=abc" MODE=1
ENV OLD_FORM a b=c
#- .env.example
UNCLOSED="abc
CERT="abc
c2VjcmV0==
"
LAST=1
#- src/main/resources/application.properties
app.cert=MIIB
c2VjcmV0IGtleSBvZiB0aGUgYXBw
app.empty=
""")
    names = {symbol.split(":")[2] for symbol in app.symbols("setting")}
    assert names == {"DSN", "MODE", "OLD_FORM", "UNCLOSED", "CERT", "LAST", "app.cert", "app.empty"}


def test_code_that_is_quoted_or_commented_out_reads_nothing(wire):
    app = wire("""
#- shop/settings.py
LIMIT = 1
#- a.py
from django.conf import settings
a = 'Use os.environ["QUOTED"], or settings.LIMIT'
b = f"At most {max(d['a'], settings.LIMIT)}"
#- a.ts
const a = "Set process.env.QUOTED", b = `It's ${process.env.READ}`
#- templates/a.html
{# {{ settings.LIMIT }} #}{% comment %}
{{ settings.LIMIT }}{% endcomment %}
{{ settings.LIMIT }}
""")
    assert app.symbols("setting") == ["a.ts::READ:1"]
    assert places(app, "LIMIT") == ["a.py:2?", "a.py:3", "templates/a.html:3?"]


def test_a_django_project_does_not_read_the_settings_of_another(wire):
    app = wire("""
#- one/site/settings.py
ROOT_URLCONF, LIMIT = "urls", 1
#- two/site/settings.py
ROOT_URLCONF = "urls"
#- two/views.py
from django.conf import settings
a = settings.LIMIT
#- shared/views.py
from django.conf import settings
a = settings.LIMIT
""")
    assert places(app, "LIMIT") == ["shared/views.py:2"]


def test_the_pages_that_a_generator_built_do_not_describe_a_variable(wire):
    app = wire("""
#- .env.example
DB_URL=
#- docs/install.rst
Set DB_URL.
#- docs/written.html
<p>Set DB_URL.</p>
#- docs/en/_sources/install.rst.txt
Set DB_URL.
#- docs/en/install.html
<!-- Generated with Sphinx 8 --><p>Set DB_URL.</p>
#- docs/site/index.html
<meta name="generator" content="mkdocs-1.6"><p>Set DB_URL.</p>
""")
    assert places(app, "DB_URL") == ["docs/install.rst:1?", "docs/written.html:1?"]
