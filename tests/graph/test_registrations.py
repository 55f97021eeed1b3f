"""A task that adds something gets the nearest sibling, and the places that name it."""

import pytest

from workspace import ids

SERVICES = {"pager_duty": "PagerDuty", "gotify": "Gotify", "zulip": "Zulip"}
NOTIFIER = (
    "".join(
        f"""
#- app/integrations/{module.replace("_", "")}/client.py
class {name}Client:
    def send(self, text):
        return post("{module}", text)
#- templates/{module.replace("_", "")}.html
<h1>Set up</h1>
"""
        for module, name in SERVICES.items()
    )
    + """
#- app/registry.py
SENDERS = {
    "pager_duty": 1,
    "gotify": 2,
    "zulip": 3,
}
#- app/settings.py
PAGERDUTY_ENABLED = True
GOTIFY_ENABLED = True
ZULIP_ENABLED = True
#- app/escalation.py
def escalate(client): return client.kind == "PagerDuty"
#- app/words.py
NOT_IT = "repagerduty pagerdutyish"
#- app/migrations/0009_kinds.py
KINDS = ["gotify", "pager_duty"]
#- app/migrations/0010_kinds.py
KINDS = ["gotify", "pager_duty", "zulip"]
#- locales/en.json
{"pager_duty": "Pager Duty", "gotify": "Gotify", "zulip": "Zulip"}
#- locales/de.json
{"pager_duty": "Pager Duty", "gotify": "Gotify", "zulip": "Zulip"}
#- locales/fr.json
{"pager_duty": "Pager Duty", "gotify": "Gotify", "zulip": "Zulip"}
#- app/i18n.py
LANGUAGES = ["en", "de", "fr"]
#- app/greeting.py
HELLO = "tour de France"
"""
)
ACCOUNTS = """
#- model/user.go
package model
type User struct {
    DisplayName string
    TimeZone string
    HomePage string
}
type Invoice struct {
    DueDate string
    NetAmount int
}
#- store/user.go
package store
const columns = `display_name,
time_zone,
home_page`
#- web/profile.ts
export interface Profile { displayName: string; timeZone: string; homePage: string }
#- store/invoice.go
package store
const invoiceColumns = `due_date, net_amount`
#- cli/main.go
package main
import "flag"
func main() {
    flag.Bool("skip-cache", false, "")
    flag.Bool("reset-password", false, "")
}
#- manual.md
Pass --skip-cache or --reset-password.
"""


def places(packet):
    return {note["path"]: note["sibling_count"] for note in packet.data.get("registrations", []) if "lines" in note}


def sibling(packet):
    return packet.data["registrations"][0]["sibling"]


def test_named_sibling_is_found_in_every_spelling_and_only_as_a_whole_word(project):
    packet = project.load(NOTIFIER).context("Add a Mattermost integration like PagerDuty", intent="add")
    assert places(packet) == {
        "app/registry.py": 3,
        "app/settings.py": 3,
        "locales/en.json": 3,
        "app/migrations/0010_kinds.py": 3,
        "app/escalation.py": 1,
    }
    assert "- Its own files: app/integrations/pagerduty/client.py, templates/pagerduty.html\n" in packet.markdown
    assert "- app/settings.py (3/3)\n  1\tPAGERDUTY_ENABLED = True\n" in packet.markdown
    assert "likewise locales/*.json for de fr\n" in packet.markdown
    assert "0010_kinds.py (3/3), the last of 2 migrations" in packet.markdown
    assert 'return post("pager_duty", text)' in packet.markdown


def test_file_that_names_the_peers_is_listed_without_the_sibling(project):
    project.load(NOTIFIER + "#- app/icons.css\n.gotify {}\n.zulip {}\n#- app/one.css\n.zulip {}\n")
    packet = project.context("Add an integration similar to pager_duty", intent="add")
    assert places(packet)["app/icons.css"] == 2
    assert "app/icons.css (2/3), for `" in packet.markdown
    assert "app/one.css" not in places(packet)


@pytest.mark.parametrize(
    "task", ["Add a Mattermost integration", "feat(ui): add integration 'Ntfy' (#12)", "Add Ntfy as a new integration"]
)
def test_unknown_name_of_a_known_kind_is_no_weak_match(project, task):
    packet = project.load(NOTIFIER).context(task, intent="add")
    assert packet.data["registrations"][0]["family"] == "folders in app/integrations/"
    assert not [remark for remark in packet.data["remarks"] if "match" in remark]


def test_only_add_and_the_default_intent_of_a_plain_addition_get_registrations(project):
    project.load(NOTIFIER)
    asked = [
        ("Add a Mattermost integration", "understand"),
        ("Add a Mattermost integration", "debug"),
        ("Mattermost integration", "add"),
        ("Mattermost integration", "understand"),
        ("Add tests for the Gotify integration", "add"),
        ("Add a frobnicator", "add"),
        ("Add error handling to the Gotify client", "add"),
    ]
    found = [bool(places(project.context(task, intent=intent))) for task, intent in asked]
    assert found == [True, False, True, False, False, False, False]


def test_field_is_followed_through_the_layers_of_its_own_model(project):
    packet = project.load(ACCOUNTS).context("add a `nickname` field to users", intent="add")
    assert places(packet) == {"model/user.go": 3, "store/user.go": 3, "web/profile.ts": 3}


def test_option_of_the_command_line_is_the_nearest_by_its_words(project):
    packet = project.load(ACCOUNTS).context("add a --purge option that empties the cache", intent="add")
    assert (sibling(packet), places(packet)) == ("--skip-cache", {"cli/main.go": 2, "manual.md": 2})


def test_environment_variable_has_another_for_its_sibling(project):
    project.load(
        ACCOUNTS
        + """
#- config/config.go
package config
import "os"
type Config struct { PageSize int; SiteName string }
func Load() { use(os.Getenv("SMTP_HOST"), os.Getenv("CACHE_DIR")) }
#- deploy.md
Set SMTP_HOST and CACHE_DIR.
"""
    )
    packet = project.context("Add an environment variable for the cache's lifetime", intent="add")
    assert (sibling(packet), places(packet)) == ("CACHE_DIR", {"config/config.go": 2, "deploy.md": 2})


def test_language_is_registered_where_the_other_codes_are(project):
    packet = project.load(NOTIFIER).context("add a Dutch translation", intent="add")
    assert (sibling(packet), places(packet)) == ("German", {"app/i18n.py": 2})
    assert "- Its own files: locales/de.json\n" in packet.markdown


def test_route_is_named_by_its_handler_and_its_url(project):
    project.load("""
#- app.py
from flask import Flask
import store
app = Flask(__name__)
@app.get("/v1/users/<uid>/export")
def export_user(uid):
    return store.dump_user(uid)
@app.post("/v1/login")
def login():
    return 1
#- store.py
def dump_user(uid): return {}
#- docs/api.md
GET /v1/users/{id}/export
#- docs/files.md
Users can export their data.
""")
    packet = project.context("add an endpoint that exports feeds", intent="add")
    assert (sibling(packet), places(packet)) == ("GET /v1/users/<uid>/export", {"app.py": 2, "docs/api.md": 1})
    assert "store.py::dump_user" in ids(packet)


def test_functions_that_one_decorator_registers_are_a_family(project):
    project.load("""
#- filters.py
@register.filter
def truncate_words(text): ...
@register.filter(name="upper")
def to_upper(text): ...
@register.tag
def truncate_block(text): ...
#- admin.py
class DateFilter: ...
class TextFilter: ...
#- docs/filters.md
truncatewords
""")
    packet = project.context("Where would I add a filter that truncates to a number of words?", intent="add")
    assert (sibling(packet), places(packet)) == ("truncate_words", {"filters.py": 2, "docs/filters.md": 1})


@pytest.mark.parametrize("budget", [100, 300, 1000, 4000])
def test_files_that_do_not_fit_are_counted(project, budget):
    project.load(NOTIFIER)
    for number in range(30):
        project.write(f"app/table_{number}.py", "KINDS = ['gotify', 'zulip', 'pager_duty']\n")
    packet = project.context("Add an integration like Gotify", intent="add", budget=budget)
    notes = packet.data.get("registrations", [])
    cut = sum(entry["count"] for entry in packet.data["omitted"] if entry["what"] == "registrations")
    assert packet.data["tokens"] <= budget
    assert (cut == 0) == (budget >= 1000)  # Every file is named before any gets a line.
    # The older migration is counted in the newer one's note.
    assert sum(len(note.get("paths", ())) for note in notes) + cut >= 38


def test_scope_limits_the_places(project):
    packet = project.load(NOTIFIER).context("Add an integration like Gotify", intent="add", scope=["locales"])
    assert places(packet) == {"locales/en.json": 3}


def test_strings_of_a_function_that_is_named_by_chance_are_no_family_for_the_default_intent(project):
    keys = '    "alpha_one",\n    "beta_two",\n    "gamma_three",\n'
    project.write("model.py", f"def hash_include():\n  return [\n{keys}  ]")
    project.write("a.py", f"A = [\n{keys}]")
    assert "registrations" not in project.context("Add a search hash to the cache key").data
    project.write("model.py", f"HASHES = [\n{keys}]")
    assert places(project.context("Add a search hash")) == {"model.py": 3, "a.py": 3}


def test_fields_of_a_mongoose_schema_are_a_family_and_a_django_manager_is_no_field(project):
    project.load("""
#- post.js
const postSchema = new mongoose.Schema({
  title: String,
  summary: String,
});
#- models.py
class Timer:
    started = models.DateTimeField()
    stopped = models.DateTimeField()
    objects = models.Manager()
""")
    fields = {"Add a tags field to posts": "title summary", "Add a field to Timer": "started stopped"}
    for task, expected in fields.items():
        heading = project.context(task, intent="add").data["registrations"][0]
        assert {heading["sibling"], *heading["peers"]} == set(expected.split())
