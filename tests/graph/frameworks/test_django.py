SITE = r"""
#- shop/__init__.py
#- shop/settings/__init__.py
#- shop/settings/base.py
import os
ROOT_URLCONF = "shop.urls"
STAFF_URL = os.environ.get("STAFF_URL", "staff/")
MIDDLEWARE = ["django.middleware.common.CommonMiddleware", "shop.middleware.Timing"]
#- shop/middleware.py
class Timing:
    def __call__(self, request): ...
#- shop/urls.py
from django.conf import settings
from django.conf.urls.i18n import i18n_patterns
from django.urls import include, path, re_path
from shop import feeds, views
from shop.legacy import urlpatterns as legacy

reports = [path("daily/", views.report, name="daily")]

def listing(view):
    return [path("all/", view)]

urlpatterns = [
    path("", views.home, name="home"),
    path("cart/", include("shop.cart")),
    path("v2/cart/", include("shop.cart", namespace="v2")),
    path("feeds/", include(feeds)),
    path(settings.STAFF_URL, include((reports, "reports"))),
    path("old/", include(legacy)),
    path("a/", include(listing(views.home))),
    path("b/", include(listing(views.report))),
    re_path(r"^archive/(?P<year>[0-9]{4})/$", views.report),
    *i18n_patterns(path("about/", views.home)),
]
if settings.DEBUG:
    urlpatterns += [path("debug/", views.report)]
for page in ("faq", "terms"):
    urlpatterns.append(path(f"{page}/", views.home))
#- shop/cart.py
from django.urls import path, register_converter
from shop import views

class Code:
    regex = "[A-Z]{3}"

register_converter(Code, "code")
app_name = "cart"
urlpatterns = [path("<code:code>/", views.pay, name="pay"), path("<slug:slug>/", views.home)]
#- shop/feeds.py
from django.urls import path
from shop import views
urlpatterns = [path("rss/", views.report)]
#- shop/legacy.py
from django.urls import path
from shop import views
urlpatterns = [path("index.php", views.home)]
#- shop/views.py
from django.views.decorators.http import require_POST
def home(request): ...
def report(request): ...
@require_POST
def pay(request, code): ...
"""


def test_every_form_of_include_gives_its_prefix_and_namespace(wire):
    assert wire(SITE).routes(names=True) == [
        "* / -> shop/views.py::home named home",
        "* /<language>/about/ -> shop/views.py::home",
        "* /a/all/ -> shop/views.py::home",
        "* /archive/(?P<year>[0-9]{4})/ -> shop/views.py::report",
        "* /b/all/ -> shop/views.py::report",
        "* /cart/<slug:slug>/ -> shop/views.py::home",
        "* /debug/ -> shop/views.py::report",
        "* /faq/ -> shop/views.py::home",
        "* /feeds/rss/ -> shop/views.py::report",
        "* /old/index.php -> shop/views.py::home",
        "* /staff/daily/ -> shop/views.py::report named reports:daily",
        "* /terms/ -> shop/views.py::home",
        "* /v2/cart/<slug:slug>/ -> shop/views.py::home",
        "POST /cart/<code:code>/ -> shop/views.py::pay named cart:pay",
        "POST /v2/cart/<code:code>/ -> shop/views.py::pay named v2:pay",
    ]


def test_only_the_projects_own_middleware_is_shown(wire):
    assert {route.partition(" after ")[2] for route in wire(SITE).routes(steps=True)} == {"Timing"}


def test_requests_of_the_test_client(wire):
    app = wire(f"""{SITE}
#- shop/tests.py
from django.test import Client, RequestFactory, TestCase
from django.urls import reverse

class Base(TestCase):
    @classmethod
    def setUpTestData(cls):
        cls.url = reverse("reports:daily")

class CartTest(Base):
    def test_converter(self):
        self.client.post("/cart/ABC/")
    def test_slug(self):
        self.client.post("/cart/abcd/")
    def test_name(self):
        Client().post(reverse("v2:pay", args=["ABC"]))
    def test_field(self):
        self.client.get(self.url + "?page=2")
    def test_language(self):
        self.client.get("/pt-br/about/")
    def test_redirect(self):
        self.assertRedirects(response, "/faq/")
        self.assertRedirects(response, "/terms/", fetch_redirect_response=False)
    def test_factory(self, rf):
        RequestFactory().get("/faq/")
        rf.post("/faq/")
""")
    assert app.requests() == [
        "shop/tests.py::Base.setUpTestData -> * /staff/daily/",
        "shop/tests.py::CartTest.test_converter -> POST /cart/<code:code>/ (likely)",
        "shop/tests.py::CartTest.test_field -> * /staff/daily/",
        "shop/tests.py::CartTest.test_language -> * /<language>/about/",
        "shop/tests.py::CartTest.test_name -> POST /v2/cart/<code:code>/",
        "shop/tests.py::CartTest.test_redirect -> * /faq/",
        "shop/tests.py::CartTest.test_slug -> * /cart/<slug:slug>/",
    ]


def test_edits_to_a_setting_and_a_list_update_the_routes_as_a_rebuild_would(wire, project):
    app = wire(SITE)
    app.routes()
    project.write("shop/settings/base.py", 'ROOT_URLCONF = "shop.urls"\nSTAFF_URL = "team/"\n')
    project.write("shop/feeds.py", 'from django.urls import path\nurlpatterns = [path("atom/", print)]\n')
    project.update()
    changed = [route for route in app.routes() if "daily" in route or "feeds" in route]
    assert changed == ["* /feeds/atom/ -> ?", "* /team/daily/ -> shop/views.py::report"]
    assert project.dump() == project.rebuilt().dump()


def test_a_prefix_that_cannot_be_worked_out_is_marked(wire):
    app = wire("""
#- settings.py
ROOT_URLCONF = "urls"
#- urls.py
from django.urls import include, path
def home(request): ...
urlpatterns = [path("", home), path("accounts/", include("allauth.urls")), path("plugin/", include(chosen()))]
#- plugin/urls.py
from django.urls import path
def status(request): ...
urlpatterns = [path("status/", status)]
""")
    assert app.routes() == [
        "* / -> urls.py::home",
        "* /accounts/{?allauth.urls} -> ?",
        "* /{?}status/ -> plugin/urls.py::status",
    ]


def test_many_conditional_additions_are_all_found(wire):
    branches = "".join(f'if flag({n}):\n    urlpatterns += [path("{n}/", home)]\n' for n in range(30))
    app = wire(f"""
#- urls.py
from django.urls import include, path
urlpatterns = [path("x/", include("more"))]
#- more.py
from django.urls import path
def home(request): ...
urlpatterns = []
{branches}""")
    assert app.routes() == sorted(f"* /x/{n}/ -> more.py::home" for n in range(30))


VIEWS = """
#- books/__init__.py
#- books/models.py
from django.db import models
class Book(models.Model): ...
#- books/views.py
from django import forms
from django.contrib.auth.mixins import LoginRequiredMixin
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views import View, generic
from books.models import Book

class BookForm(forms.Form):
    def clean_title(self): ...

class Shelf(generic.ListView):
    model = Book
    def get_queryset(self): ...
    def unused(self): ...

class Add(LoginRequiredMixin, generic.FormView):
    template_name = "books/add.html"
    form_class = BookForm
    def form_valid(self, form):
        return redirect("shelf")

class Page(View):
    def get(self, request):
        return render(request, self.layout)

class Lend(Page):
    def post(self, request):
        render_to_string(["books/missing.txt", "books/lent.txt"])
        return redirect("/books/add/") if ok else redirect("https://example.com/books/")
#- books/urls.py
from django.contrib.auth.decorators import login_required
from django.urls import path
from django.views.generic import TemplateView
from books import views
urlpatterns = [
    path("books/", views.Shelf.as_view(), name="shelf"),
    path("books/add/", views.Add.as_view()),
    path("books/lend/", login_required(views.Lend.as_view())),
    path("help/", TemplateView.as_view(template_name="help.html")),
]
#- books/templates/books/book_list.html
<ul></ul>
#- books/templates/books/add.html
<form></form>
#- books/templates/books/lent.txt
Lent.
#- books/templates/help.html
Help
"""


def test_a_class_based_view_has_a_route_for_each_method(wire):
    assert wire(VIEWS).routes(steps=True) == [
        "* /help/ -> ?",
        "GET /books/ -> books/views.py::Shelf",
        "GET /books/add/ -> books/views.py::Add after LoginRequiredMixin",
        "GET /books/lend/ -> books/views.py::Page.get after login_required",
        "POST /books/add/ -> books/views.py::Add after LoginRequiredMixin",
        "POST /books/lend/ -> books/views.py::Lend.post after login_required",
    ]


def test_a_route_uses_the_hooks_that_run_for_its_method(wire):
    assert [edge for edge in wire(VIEWS).edges("references") if " /" in edge] == [
        "books/urls.py::GET /books/ -> books/views.py::Shelf.get_queryset (likely)",
        "books/urls.py::POST /books/add/ -> books/views.py::Add.form_valid (likely)",
        "books/urls.py::POST /books/add/ -> books/views.py::BookForm.clean_title (likely)",
    ]


def test_templates_and_redirects_of_views(wire):
    app = wire(VIEWS)
    assert app.renders() == [
        "books/urls.py::urlpatterns -> books/templates/help.html",
        "books/views.py::Add -> books/templates/books/add.html",
        "books/views.py::Lend.post -> books/templates/books/lent.txt",
        "books/views.py::Shelf -> books/templates/books/book_list.html",
    ]
    assert app.requests() == [
        "books/views.py::Add.form_valid -> GET /books/",
        "books/views.py::Lend.post -> GET /books/add/ (likely)",
    ]


def test_method_decorators_and_an_override_that_renders_through_super(wire):
    app = wire("""
#- urls.py
from django.contrib.auth.decorators import login_required
from django.urls import path
from django.utils.decorators import method_decorator
from django.views.generic import TemplateView

def throttle(view): ...

@method_decorator(login_required, name="dispatch")
@method_decorator(throttle, name="post")
class Home(TemplateView):
    template_name = "home.html"
    def get(self, request):
        return super().get(request)
    def post(self, request): ...

urlpatterns = [path("", Home.as_view())]
#- templates/home.html
Home
""")
    assert app.routes(steps=True) == [
        "GET / -> urls.py::Home.get after login_required",
        "POST / -> urls.py::Home.post after login_required, throttle",
    ]
    assert app.renders() == ["urls.py::Home -> templates/home.html", "urls.py::Home.get -> templates/home.html"]


def test_websocket_consumers(wire):
    app = wire("""
#- asgi.py
from channels.generic.websocket import WebsocketConsumer
from channels.routing import URLRouter
from channels.testing import WebsocketCommunicator
from django.urls import path

class Chat(WebsocketConsumer): ...

application = URLRouter([path("ws/", URLRouter([path("<room>/", Chat.as_asgi())]))])

def join():
    return WebsocketCommunicator(application, "/ws/lobby/")
""")
    assert app.routes() == ["WS /ws/<room>/ -> asgi.py::Chat"]
    assert app.requests() == ["asgi.py::join -> WS /ws/<room>/"]


def test_an_entry_that_a_wrapper_stores_has_an_unknown_prefix(wire):
    app = wire("""
#- urls.py
from django.urls import path
def profile(request): ...
def add(name, view):
    registry.keep(path(name, view))
add("profile/", profile)
urlpatterns = []
""")
    assert app.routes() == ["* /{?}/profile/ -> urls.py::profile"]
