import pytest

SHOP = """
#- shop/settings.py
MAX_ITEMS = 5
tasks = ["shop.jobs.sweep"]
#- shop/models.py
class Customer:
    email = Field()
    def __init__(self):
        self.nickname = ""
#- shop/jobs.py
def sweep(): ...
#- shop/views.py
from django.conf import settings
from shop.jobs import sweep
from shop.models import Customer

def page(request, customer: Customer):
    sweep()
    print(customer.email, request.user.nickname)
    Order.objects.filter(customer__email="a")
    Customer.objects.create(email="a")
    return render("shop/page.html", settings.MAX_ITEMS, settings.QUEUE_URL)

def unrelated(email):
    _email = emails = email
#- templates/shop/page.html
{{ customer.email }}
#- compose.yml
QUEUE_URL: redis://queue
PORT: 80
#- README.md
Set MAX_ITEMS.
#- deploy.ini
limit = MAX_ITEMS
"""


def places(reply):
    return [f"{mention['path']}:{mention['line']}" for mention in reply.data["mentions"]]


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("shop/settings.py", "MAX_ITEMS = 5\n", "", ["deploy.ini:1"]),
        ("shop/models.py", "email", "mail", ["shop/views.py:8", "templates/shop/page.html:1", "shop/views.py:9"]),
        ("shop/models.py", "nickname", "alias", ["shop/views.py:7"]),
        ("shop/jobs.py", "sweep", "tidy", ["shop/settings.py:2"]),
        ("compose.yml", "QUEUE_URL", "BROKER_URL", ["shop/views.py:10"]),
    ],
    ids=["setting", "field", "attribute", "dotted path", "key"],
)
def test_a_name_that_is_gone_is_found_where_no_edge_explains_it(project, path, old, new, expected):
    project.load(SHOP).commit().write(path, (project.root / path).read_text().replace(old, new))
    assert places(project.impact()) == expected


def test_a_moved_module_or_template_is_found_by_its_path(project):
    project.load(SHOP).commit().git("mv", "templates/shop/page.html", "templates/shop/home.html")
    project.git("mv", "shop/jobs.py", "shop/tasks.py")
    assert sorted(places(project.impact())) == ["shop/settings.py:2", "shop/views.py:10"]


def test_a_symbol_that_is_asked_about_has_its_mentions(project):
    reply = project.load(SHOP).impact("sweep")
    assert reply.data["mentions"] == [
        {"path": "shop/settings.py", "line": 2, "text": 'tasks = ["shop.jobs.sweep"]', "name": "sweep"}
    ]
    assert '- shop/settings.py:2\ttasks = ["shop.jobs.sweep"]\n' in reply.markdown


def test_a_common_word_is_narrowed_by_its_owner_and_the_rest_are_counted(project):
    project.load(SHOP).write("templates/signup.html", "<input type=email>\n" * 40)
    reply = project.impact("Customer.email")
    assert places(reply) == ["shop/views.py:8", "templates/shop/page.html:1", "shop/views.py:9"]
    assert "`email` is a common word: it is also in 41 more lines" in reply.markdown
    assert reply.data["unlisted_mentions"] == 41  # With one of a local variable.


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("#- a.py\nclass A:\n  def f(self):\n    self.old_name = 1\n    return self.old_name\n", ["a.py:4"]),
        ("#- a.py\nclass A:\n  def f(self):\n    self.old_name = 1\n    self.old_name = 2\n", []),
        ("#- a.yml\na:\n  old_name: 1\nb:\n  old_name: 2\n#- a.py\nget('a.old_name')\n", ["a.py:1", "a.yml:4"]),
        (
            "#- a.py\nclass A:\n  old_name = 1\n"
            "#- b.py\nclass B:\n  def old_name(self): ...\n  def f(self, a): self.old_name(a.old_name)\n",
            ["b.py:3"],
        ),
    ],
    ids=["still read", "still set", "key of another section", "beside an edge to a namesake"],
)
def test_what_is_left_of_a_name_does_not_hide_its_loss(project, files, expected):
    project.load(files).commit().load(files.replace("old_name", "new_name", 1))
    assert sorted(places(project.impact())) == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ts", "export type Page = {\n  old_name?: number\n}\n"),
        ("a.ts", "export enum State {\n  old_name,\n}\n"),
        ("a.ts", "export const limits = {\n  old_name: 3,\n}\n"),
        ("a.rb", "class A\n  has_many :old_name\nend\n"),
        ("a.rb", "class A\n  def f\n    @old_name ||= 1\n  end\nend\n"),
        ("a.php", "<?php\nclass A {\n  function f() {\n    $this->old_name = 1;\n  }\n}\n"),
        ("app.xml", '<settings>\n  <add key="old_name" value="1"/>\n</settings>\n'),
    ],
    ids=["type", "enum", "object", "macro", "instance variable", "php attribute", "xml key"],
)
def test_a_member_that_is_no_symbol_has_mentions_once_it_is_gone(project, path, text):
    project.load(f"#- page.html\n{{{{ x.old_name }}}}\n#- {path}\n{text}").commit()
    project.write(path, text.replace("old_name", "new_name"))
    assert places(project.impact()) == ["page.html:1"]


def test_a_common_attribute_is_narrowed_by_its_class(project):
    project.load(SHOP + "#- a.html\n" + "nickname\n" * 40 + "#- b.html\n{{ customer.nickname }}\n").commit()
    project.write("shop/models.py", (project.root / "shop/models.py").read_text().replace("nickname", "alias"))
    assert places(project.impact()) == ["b.html:1", "shop/views.py:7"]


def test_documentation_and_migrations_come_after_code(project):
    reply = project.load("""
#- models.py
class Check:
    manual_resume = False
#- docs/api.html
<dt>Check.manual_resume</dt>
#- migrations/0001.py
add("Check", "manual_resume")
#- views.py
KEYS = ["manual_resume"]
""").impact("Check.manual_resume")
    assert [mention["path"] for mention in reply.data["mentions"]] == [
        "views.py",
        "docs/api.html",
        "migrations/0001.py",
    ]
