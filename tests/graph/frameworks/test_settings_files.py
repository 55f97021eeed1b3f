"""The keys of settings files, and Python's settings modules."""

import pytest


def uses(app, *paths):
    """Return the uses of settings in some files. A target's file is given only by its first folder."""
    ids = {symbol.rpartition(":")[0] for symbol in app.symbols("setting")}
    found = (use.replace(" (likely)", "").split(" -> ") for use in app.uses())
    kept = [(place, target) for place, target in found if target in ids and place.startswith(paths)]
    return [f"{place.rpartition('/')[2]} {to.partition('/')[0]}::{to.partition('::')[2]}" for place, to in kept]


def test_spring(wire):
    app = wire("""
#- shop/src/main/resources/application.yml
shop:
  max-items: 5
  mail:
    from-address: ${MAIL_FROM:a@b}
  name: @project.name@
#- shop/src/main/resources/application-prod.properties
shop.maxItems=9
#- other/src/main/resources/application.properties
shop.max-items=1
other.only=1
#- shop/src/main/java/Shop.java
@ConfigurationProperties(prefix = Shop.PREFIX)
class Shop { static final String PREFIX = "shop";
    private int maxItems;
    private MailProperties mail;
    private int unknown;
}
#- shop/src/main/java/MailProperties.java
record MailProperties(String fromAddress) {}
#- shop/src/main/java/Use.java
@ConditionalOnProperty(prefix = "shop",
    name = "name", havingValue = "mail")
class Use {
    @Value("${shop.max-items:3}") int a;
    @Value("${other.only}") int b;
    String f() { return env.getProperty("shop.mail.from-address") + "shop.name"; }
}
#- shop/src/test/java/UseTest.java
@SpringBootTest(properties = {"shop.max-items=1"})
class UseTest {}
#- shop/compose.yml
environment:
  SHOP_MAXITEMS: 2
""")
    assert uses(app, "shop") == [
        *("compose.yml:2 shop::shop.max-items", "MailProperties.java:1 shop::shop.mail.from-address"),
        *("Shop.java:2 shop::shop", "Shop.java:3 shop::shop.max-items", "Shop.java:4 shop::shop.mail"),
        *("Use.java:2 shop::shop.name", "Use.java:4 shop::shop.max-items", "Use.java:5 shop::other.only"),
        *("Use.java:6 shop::shop.mail.from-address", "application-prod.properties:1 shop::shop.max-items"),
        *("application.yml:4 shop::MAIL_FROM", "UseTest.java:1 shop::shop.max-items"),
    ]


def test_a_key_is_in_the_document_that_no_profile_restricts(wire):
    app = wire("#- application.yml\nspring.config.activate.on-profile: dev\nport: 1\n---\nport: 2\n")
    assert "application.yml::port:4" in app.symbols("setting")


def test_dotnet(wire):
    app = wire("""
#- web/appsettings.json
{
  // A comment and a last comma are allowed.
  "ConnectionStrings": {"Shop": ""},
  "Smtp": {
    "Host": "h",
    "Retry": {"Count": 2},
  }
}
#- web/appsettings.Development.json
{"smtp": {
  "host": "x"}}
#- web/SmtpOptions.cs
class SmtpOptions {
    public const string SectionName = "Smtp";
    public string Host { get; set; }
}
#- web/Program.cs
var a = builder.Configuration["Smtp:Host"];
var b = configuration.GetConnectionString("shop");
var section = configuration.GetSection("Smtp");
var c = section.GetSection("Retry")
    .GetValue<int>("Count");
services.Configure<SmtpOptions>(builder.Configuration.GetSection(SmtpOptions.SectionName));
var d = headers["Smtp"];
#- web/compose.yml
environment:
  - Smtp__Retry__Count=1
  - SMTP_HOST=x
""")
    assert uses(app, "web") == [
        *("Program.cs:1 web::Smtp:Host", "Program.cs:2 web::ConnectionStrings:Shop", "Program.cs:3 web::Smtp"),
        *("Program.cs:4 web::Smtp:Retry", "Program.cs:5 web::Smtp:Retry:Count", "Program.cs:6 web::Smtp"),
        *("SmtpOptions.cs:2 web::Smtp", "SmtpOptions.cs:3 web::Smtp:Host", "appsettings.Development.json:1 web::Smtp"),
        *("appsettings.Development.json:2 web::Smtp:Host", "compose.yml:2 web::Smtp:Retry:Count"),
    ]


def test_viper_and_koanf(wire):
    app = wire('''
#- app/config.toml.sample
note = """
fake = 1
"""
[db]
host = "h"
max_open = 2
#- app/main.go
package main
import "github.com/spf13/viper"
type Config struct {
    Database struct {
        MaxOpen int `mapstructure:"max_open"`
    } `mapstructure:"db"`
}
func main() {
    viper.SetEnvPrefix("shop")
    viper.SetDefault("log.level", "info")
    viper.GetString("DB.host")
    header.Get("db.host")
}
#- app/run.sh
SHOP_DB_HOST=x DB_MAX_OPEN=1 ./app
#- docs/config.toml
title = "Another program's"
''')
    sample = "app/config.toml.sample"
    assert app.symbols("setting") == [
        *(f"{sample}::db.host:5", f"{sample}::db.max_open:6", f"{sample}::db:4", f"{sample}::note:1"),
        "app/main.go::log.level:10",
    ]
    assert uses(app, "app") == [
        *("main.go:4 app::db", "main.go:5 app::db.max_open", "main.go:10 app::log.level", "main.go:11 app::db.host"),
        "run.sh:1 app::db.host",
    ]


def test_node_config_and_nest(wire):
    app = wire("""
#- app/config/default.json
{"db": {"host": "h"}}
#- app/config/custom-environment-variables.yml
db:
  host: DB_HOST
#- app/mail.ts
export default registerAs("mail", () => ({
  port: 25,
}))
#- app/main.ts
import config from "config"
config.get<string>("db.host")
this.configService.getOrThrow("mail.port")
cache.get("db.host")
""")
    assert uses(app, "app") == [
        *("custom-environment-variables.yml:1 app::db", "custom-environment-variables.yml:2 app::DB_HOST"),
        *("custom-environment-variables.yml:2 app::db.host", "main.ts:2 app::db.host", "main.ts:3 app::mail.port"),
    ]


def test_django_and_flask(wire):
    app = wire("""
#- site/conf/settings/base.py
PAGE_SIZE = 5
#- site/conf/settings/prod.py
PAGE_SIZE = 9
#- other/conf/settings.py
PAGE_SIZE = 1
#- site/shop/views.py
from django.conf import settings as conf
def a(): return conf.PAGE_SIZE
def b(): return getattr(conf, "PAGE_SIZE", 1)
def c(user): return user.conf.PAGE_SIZE, settings.PAGE_SIZE
#- site/shop/tests.py
@override_settings(
    OTHER={"PAGE_SIZE": 1},
    PAGE_SIZE=2)
def test_a(self): self.settings(PAGE_SIZE=1)
#- other/app.py
def option(key): return current_app.config.get(key)
a = app.config["PAGE_SIZE"]
b = option("PAGE_SIZE")
c = row["PAGE_SIZE"]
#- other/page.html
{{ config.PAGE_SIZE }} config.PAGE_SIZE
""")
    own = ["other/app.py:2 -> other/conf/settings.py::PAGE_SIZE"]
    own += [f"other/{place} -> other/conf/settings.py::PAGE_SIZE (likely)" for place in ("app.py:3", "page.html:1")]
    assert app.uses("PAGE_SIZE") == own + [
        f"site/shop/{place} -> site/conf/settings/{name}.py::PAGE_SIZE (likely)"
        for place in ("tests.py:3", "tests.py:4", "views.py:2", "views.py:3")
        for name in ("base", "prod")
    ]


def test_the_settings_of_some_tests_do_not_hide_those_of_the_product(wire):
    app = wire("""
#- lib/conf/settings.py
PAGE_SIZE = 5
#- tests/slow/settings.py
PAGE_SIZE = 9
#- tests/quick/test_a.py
def test_a(self): self.settings(PAGE_SIZE=1)
""")
    assert app.uses("PAGE_SIZE") == ["tests/quick/test_a.py:1 -> lib/conf/settings.py::PAGE_SIZE"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("application.yml", "a: [1\n b: }"),
        ("application.yml", "a: " + "[\n" * 40_000),
        ("appsettings.json", '{"a' + "[" * 300),
        ("config.toml", "[a\nb ="),
    ],
    ids=["yaml", "deep yaml", "json", "toml"],
)
def test_a_malformed_file_loses_only_its_own_keys(wire, path, text):
    app = wire(f"#- {path}\n{text[:49_000]}\n#- application.properties\nshop.name=a\n")
    assert app.symbols("setting") == ["application.properties::shop.name:1"]
