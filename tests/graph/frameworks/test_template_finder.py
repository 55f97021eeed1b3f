import pytest

from synapses_graph.wiring.join.templates import TemplateFinder
from synapses_graph.wiring.rows import TemplateRootRow
from synapses_graph.wiring.strings import hole


def find(paths, name, user, used_names=()):
    found = TemplateFinder(paths.split(), used_names).find([name], user)
    return {path: confidence.label for path, confidence in found}


def test_name_is_taken_from_a_root_and_not_from_a_folder_below_it():
    paths = "templates/base.html templates/mail/base.html docs/base.html"
    assert find(paths, "base.html", "templates/mail/hello.html") == {"templates/base.html": "exact"}


def test_each_application_has_its_own_templates():
    paths = "a/templates/x.html b/templates/x.html a/tests/templates/x.html"
    assert find(paths, "x.html", "a/views.py") == {"a/templates/x.html": "likely", "b/templates/x.html": "possible"}


def test_project_overrides_an_apps_template_and_may_extend_it():
    original, override = "blog/templates/blog/x.html", "templates/blog/x.html"
    assert find(f"{original} {override}", "blog/x.html", "blog/views.py") == {override: "likely", original: "possible"}
    assert find(f"{original} {override}", "blog/x.html", override) == {original: "exact"}


@pytest.mark.parametrize("name", ["admin/base.html", "admin/list.html"])
def test_librarys_template_is_not_taken_for_one_of_the_projects(name):
    paths = "templates/admin/base.html templates/shop/admin/base.html templates/shop/admin/list.html"
    assert set(find(paths, name, "templates/admin/base.html").values()) <= {"possible"}


THEMES = " ".join(f"themes/{theme}/templates/page.html" for theme in ("admin", "dark", "light"))


def test_every_theme_is_rendered_under_some_setting_except_one_that_is_named_by_prefix():
    assert find(THEMES, "page.html", "views.py", ["admin/page.html"]) == {
        "themes/dark/templates/page.html": "likely",
        "themes/light/templates/page.html": "likely",
    }
    assert find(THEMES, "admin/page.html", "views.py") == {"themes/admin/templates/page.html": "likely"}


def test_theme_uses_its_own_templates():
    assert find(THEMES, "page.html", "themes/dark/templates/home.html", ["admin/page.html"]) == {
        "themes/dark/templates/page.html": "likely",
        "themes/light/templates/page.html": "possible",
    }


def test_name_with_a_hole_may_be_any_that_fits():
    paths = "templates/errors/404.html templates/errors/old/500.html templates/home.html"
    assert find(paths, f"errors/{hole()}.html", "app.py") == {"templates/errors/404.html": "possible"}
    assert find(paths, f"{hole()}.html", "app.py") == {}


def test_prefix_leads_to_the_first_of_its_folders_that_has_the_template():
    roots = [TemplateRootRow("@shop/", "shop/views/", 1), TemplateRootRow("@shop/", "overrides/")]
    finder = TemplateFinder(["shop/views/a.twig", "shop/views/b.twig", "overrides/a.twig", "c.twig"], roots=roots)
    found = [finder.find([f"@shop/{name}.twig"], "page.twig") for name in "abc"]
    assert [[path for path, _ in paths] for paths in found] == [["overrides/a.twig"], ["shop/views/b.twig"], []]
