"""The members that templates read from the variables that they are given."""

MODELS = """
#- shop/models.py
from django.db import models
class Person(models.Model):
    email = ""
    name = ""
    def greeting(self): ...
class Check(models.Model):
    owner: Person
    name = ""
    def watchers(self) -> list[Person]: ...
class Report:
    name = ""
"""


def template_uses(app):
    found = [use.split(" -> ") for use in app.uses() if not use.split(":")[0].endswith((".py", ".go", ".java", ".cs"))]
    return [f"{place.rpartition('/')[2]} {target.partition('::')[2]}" for place, target in found]


def test_a_django_view_gives_types_through_loops_includes_layouts_and_tags(wire):
    app = wire(
        MODELS
        + """
#- shop/views.py
from django.shortcuts import render
from .models import Check, Person, Report
def details(request, item: Check, boss: Person, reports: list[Report]):
    ctx = {"item": item}
    if boss:
        ctx["boss"] = boss
    ctx.update(reports=reports)
    return render(request, "details.html", ctx)
#- shop/templatetags/cards.py
from django import template
from shop.models import Report
register = template.Library()
@register.inclusion_tag("card.html")
def card(subject):
    return {"who": subject.owner}
@register.simple_tag
def latest() -> Report: ...
#- shop/templates/details.html
{% extends "base.html" %}{% load cards %}
{{ item.owner.email }} item.name {# item.name #} {{ "item.name" }}
{% for w in item.watchers %}{% include "row.html" with first=reports.0 %}{% endfor %}
{{ w.name }} {{ item.missing.name }}
{% with item=reports|first %}{{ item.name }}{% endwith %}
{% card item %}{% latest as newest %}
{{ newest.name }}
{% include "alone.html" only %}
#- shop/templates/base.html
{{ boss.greeting }}
#- shop/templates/row.html
{{ w.name }}
{{ first.name }}
#- shop/templates/card.html
{{ who.email }}
#- shop/templates/alone.html
{{ item.name }}
"""
    )
    assert template_uses(app) == [
        "base.html:1 Person.greeting",
        "card.html:1 Person.email",
        "details.html:2 Check.owner",
        "details.html:2 Person.email",
        "details.html:3 Check.watchers",
        "details.html:5 Report.name",
        "details.html:6 card",
        "details.html:6 latest",
        "details.html:7 Report.name (likely)",
        "row.html:1 Person.name",
        "row.html:2 Report.name",
    ]


def test_generic_views_name_their_objects_and_a_model_form_has_its_models_fields(wire):
    app = wire(
        MODELS
        + """
#- shop/views.py
from django import forms
from django.views.generic import ListView, UpdateView
from .models import Check, Person, Report
class CheckForm(forms.ModelForm):
    confirm = ""
    class Meta:
        model = Check
class People(ListView):
    model = Person
    context_object_name = "staff"
    def get_context_data(self, **kwargs):
        context = super().get_context_data(**kwargs)
        context["summary"] = Report()
        return context
class Edit(UpdateView):
    form_class = CheckForm
    template_name = "edit.html"
#- shop/templates/shop/person_list.html
{% for p in staff %}{{ p.email }}{% endfor %}
{% for p in object_list|dictsort:"name" %}{% endfor %}
{{ summary.name }}
#- shop/templates/edit.html
{{ object.owner }}
{{ form.confirm }} {{ form.name.errors }} {{ form.watchers }}
"""
    )
    assert [use.removesuffix(" (likely)") for use in template_uses(app)] == [
        "edit.html:1 Check.owner",
        "edit.html:2 Check.name",
        "edit.html:2 CheckForm.confirm",
        "person_list.html:1 Person.email",
        "person_list.html:2 Person.name",
        "person_list.html:3 Report.name",
    ]


def test_a_variable_of_unknown_type_goes_by_its_name_only_if_that_is_a_data_models(wire):
    app = wire(
        MODELS
        + """
#- shop/views.py
from django.shortcuts import render
from decimal import Decimal
def show(request):
    return render(request, "foreign.html", {"person": Decimal()})
#- shop/templates/any.html
{{ check.owner.email }}
{{ check.email }} {{ report.name }} {{ thing.name }}
{% for c in checks %}{{ c.name }}{% endfor %}
#- shop/templates/foreign.html
{{ person.name }}
#- web/app.component.html
{{ person.name }}
"""
    )
    assert template_uses(app) == [
        "any.html:1 Check.owner (likely)",
        "any.html:1 Person.email (likely)",
        "any.html:3 Check.name (likely)",
    ]


def test_flask_passes_keywords_and_jinja_passes_arguments_to_macros(wire):
    app = wire(
        MODELS
        + """
#- shop/app.py
from flask import Flask, render_template
from .models import Check, Report
app = Flask(__name__)
@app.context_processor
def everywhere():
    return {"site": Report()}
def show(item: Check):
    return render_template("show.html", item=item)
#- shop/templates/show.html
{% from "macros.html" import badge %}
{% set boss = item.watchers()[0] %}
{{ badge(item.owner, about=item) }}
{{ boss["email"] }} {{ site.name }}
#- shop/templates/macros.html
{% macro badge(who, about=None) %}
{{ who.greeting() }}
{{ about.name }}
{% endmacro %}
"""
    )
    assert template_uses(app) == [
        "macros.html:2 Person.greeting",
        "macros.html:3 Check.name",
        "show.html:2 Check.watchers",
        "show.html:3 Check.owner",
        "show.html:3 badge",
        "show.html:4 Person.email",
        "show.html:4 Report.name",
    ]


def test_an_edit_of_a_class_that_no_view_names_updates_the_templates_edges(wire):
    app = wire("""
#- people.py
class Person:
    name = ""
#- checks.py
from people import Person
class Check:
    owner: Person
#- views.py
from django.shortcuts import render
from checks import Check
def show(request, item: Check):
    return render(request, "show.html", {"item": item})
#- templates/show.html
{{ item.owner.email }}
""")
    app.project.write("people.py", 'class Person:\n    age = 0\n    name = ""\n    email = ""\n')
    app.project.update()
    assert template_uses(app) == ["show.html:1 Check.owner", "show.html:1 Person.email"]
    assert app.project.dump() == app.project.rebuilt().dump()
    # The stored edges are kept through this edit, and dropped by the next.
    views = (app.project.root / "views.py").read_text()
    for edited in (f"\n{views}", views.replace('{"item"', '{"other"')):
        app.project.write("views.py", edited)
        app.project.update()
        assert app.project.dump() == app.project.rebuilt().dump()
    assert template_uses(app) == []


def test_razor_reads_the_members_of_its_model(wire):
    app = wire("""
#- Models.cs
namespace Shop;
public class Line { public string Name { get; set; } public int Units { get; set; } }
public class Order { public List<Line> Lines { get; set; } public string Note { get; set; } }
public static class Links { public static string Home => "/"; }
#- Views/Order/Detail.cshtml
@model Shop.Order
<input asp-for="Note" />
@foreach (var line in Model.Lines.Where(l => l.Units > 0)) {
<p>@line.Name</p> @other.Name @* @Model.Note *@
}
@Html.DisplayFor(m => m.Note) @Links.Home
#- Views/Order/Lines.cshtml
@model IEnumerable<Line>
@Html.DisplayNameFor(model => model.Units)
@Model.First().Name
""")
    assert template_uses(app) == [
        "Detail.cshtml:1 Order",
        "Detail.cshtml:2 Order.Note",
        "Detail.cshtml:3 Line.Units",
        "Detail.cshtml:3 Order.Lines",
        "Detail.cshtml:4 Line.Name",
        "Detail.cshtml:6 Links.Home",
        "Detail.cshtml:6 Order.Note",
        "Lines.cshtml:1 Line",
        "Lines.cshtml:2 Line.Units",
        "Lines.cshtml:3 Line.Name",
    ]


def test_thymeleaf_reads_the_properties_of_springs_model(wire):
    app = wire("""
#- Pet.java
class Pet { String name; boolean isOld() { return true; } }
#- Owner.java
import java.util.List;
class Owner { private String city; String getCity() { return city; } List<Pet> getPets() { return null; } }
#- Owners.java
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.*;
@Controller class Owners {
  @GetMapping("/owner") String show(Owner form, Model model) {
    model.addAttribute("best", new Pet());
    return "owner";
  }
}
#- templates/owner.html
<form th:object="${owner}"><input th:field="*{city}">
<p th:each="pet, row : *{pets}">
<b th:if="${pet.old}" th:replace="~{parts :: tag(${pet})}"></b></p>
</form><i th:text="*{city} + ${pet.name} + #{best.name}"></i>
<i>[[${best.name}]]</i>
#- templates/parts.html
<b th:fragment="tag(animal)" th:text="${animal.name}"></b>
""")
    assert [use.removesuffix(" (likely)") for use in template_uses(app)] == [
        "owner.html:1 Owner.city",
        "owner.html:1 Owner.getCity",
        "owner.html:2 Owner.getPets",
        "owner.html:3 Pet.isOld",
        "owner.html:5 Pet.name",
        "parts.html:1 Pet.name",
    ]


def test_go_templates_read_fields_from_a_struct_or_a_map(wire):
    app = wire("""
#- go.mod
module shop
#- main.go
package main
import "html/template"
type Entry struct { Title string }
type Feed struct { Title string; Entries []*Entry }
func (f *Feed) Size() int { return 0 }
func list(w any, feed *Feed) {
    template.Must(template.ParseFiles("list.html")).Execute(w, map[string]any{"feed": feed})
}
func one(w any, feed *Feed) {
    template.Must(template.ParseFiles("one.html")).Execute(w, feed)
}
#- list.html
{{ .feed.Title }} {{ .Title }}
{{ range $i, $e := .feed.Entries }}
{{ .Title }}
{{ $.feed.Size }} {{ template "row" dict "item" $e }}
{{ else }}{{ .feed.Title }}{{ end }}
#- one.html
{{ with index .Entries 0 }}
{{ .Title }}{{ end }}
#- row.html
{{ define "row" }}{{ .item.Title }}{{ end }}
""")
    assert [use.removesuffix(" (likely)") for use in template_uses(app)] == [
        "list.html:1 Feed.Title",
        "list.html:2 Feed.Entries",
        "list.html:3 Entry.Title",
        "list.html:4 Feed.Size",
        "list.html:5 Feed.Title",
        "one.html:1 Feed.Entries",
        "one.html:2 Entry.Title",
        "row.html:1 Entry.Title",
    ]


def test_a_removed_field_breaks_the_templates_that_still_read_it(project):
    project.load(MODELS + "#- templates/a.html\n{{ check.owner.email }}\n{{ check.name }}\n").commit()
    project.write("shop/models.py", (project.root / "shop/models.py").read_text().replace("email", "address"))
    broken = project.impact().data["broken"]
    assert [(item["path"], at["line"]) for item in broken for at in item["lines"]] == [("templates/a.html", 1)]


def test_a_renamed_field_breaks_no_template_while_its_getter_stays(project):
    owner = "class Owner {\n  private String phone;\n  public String getPhone() { return phone; }\n}\n"
    project.load(f"""
#- src/main/java/Owner.java
{owner}
#- src/main/java/Pages.java
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
@Controller class Pages {{
  @GetMapping("/") String show(Model model) {{ model.addAttribute("owner", new Owner()); return "owner"; }}
}}
#- src/main/resources/templates/owner.html
<td th:text="${{owner.phone}}"></td>
""").commit()
    project.write("src/main/java/Owner.java", owner.replace(" phone", " number"))
    assert project.impact().data["broken"] == []
    project.write("src/main/java/Owner.java", owner.replace(" phone", " number").replace("Phone", "Number"))
    assert {item["id"] for item in project.impact().data["broken"]} == {"src/main/resources/templates/owner.html"}
