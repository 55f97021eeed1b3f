API = """
#- books/__init__.py
#- books/models.py
from django.db import models
class Book(models.Model): ...
#- books/views.py
from rest_framework import generics, mixins, permissions, serializers, viewsets
from rest_framework.decorators import action, api_view, permission_classes
from books.models import Book

class IsOwner(permissions.BasePermission):
    def has_permission(self, request, view): ...

class BookSerializer(serializers.Serializer):
    def validate_title(self, title): ...

class Books(mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet):
    queryset = Book.objects.order_by("id")
    serializer_class = BookSerializer
    permission_classes = [permissions.IsAuthenticated]
    lookup_field = "isbn"
    def retrieve(self, request, isbn): ...
    def perform_create(self, serializer): ...
    @action(detail=True, methods=["post"], permission_classes=[IsOwner])
    def lend_out(self, request, isbn): ...
    @lend_out.mapping.delete
    def take_back(self, request, isbn): ...
    @action(detail=False, url_path="new")
    def recent(self, request): ...

class Notes(viewsets.ViewSet):
    def list(self, request): ...
    def destroy(self, request, pk): ...

class Profile(generics.RetrieveUpdateAPIView):
    def update(self, request): ...

@api_view(["GET", "POST"])
@permission_classes([IsOwner])
def search(request): ...
#- urls.py
from django.urls import include, path
from rest_framework.routers import DefaultRouter, SimpleRouter
from rest_framework_nested.routers import NestedSimpleRouter
from books import views

router = DefaultRouter()
router.register("books", views.Books)
nested = NestedSimpleRouter(router, "books", lookup="book")
nested.register("notes", views.Notes, basename="book-note")
bare = SimpleRouter(trailing_slash=False)
bare.register("notes", views.Notes, "note")

urlpatterns = [
    path("api/", include((router.urls + nested.urls, "api"))),
    path("me/", views.Profile.as_view()),
    path("search/", views.search),
    path("mine/", views.Notes.as_view({"get": "list"})),
]
urlpatterns += bare.urls
"""
BOOK = "/api/books/(?P<isbn>[^/.]+)/"
NOTES = "/api/books/(?P<book_pk>[^/.]+)/notes/"  # FIXME: the framework takes `isbn` from the parent.


def test_routers_and_view_sets(wire):
    assert [route.replace("books/views.py::", "") for route in wire(API).routes(names=True, steps=True)] == [
        f"DELETE {NOTES}(?P<pk>[^/.]+)/ -> Notes.destroy named api:book-note-detail",
        f"DELETE {BOOK}lend_out/ -> Books.take_back named api:book-lend-out after IsOwner",
        "DELETE /notes/(?P<pk>[^/.]+) -> Notes.destroy named note-detail",
        "GET /api/books/ -> Books named api:book-list after IsAuthenticated",
        f"GET {NOTES} -> Notes.list named api:book-note-list",
        f"GET {BOOK} -> Books.retrieve named api:book-detail after IsAuthenticated",
        "GET /api/books/new/ -> Books.recent named api:book-recent after IsAuthenticated",
        "GET /me/ -> Profile",
        "GET /mine/ -> Notes.list",
        "GET /notes -> Notes.list named note-list",
        "GET /search/ -> search after IsOwner",
        "PATCH /me/ -> Profile.update",
        "POST /api/books/ -> Books named api:book-list after IsAuthenticated",
        f"POST {BOOK}lend_out/ -> Books.lend_out named api:book-lend-out after IsOwner",
        "POST /search/ -> search after IsOwner",
        "PUT /me/ -> Profile.update",
    ]


def test_creating_runs_the_views_and_the_serializers_hooks(wire):
    assert [edge for edge in wire(API).edges("references") if " /api/books/ " in edge] == [
        "urls.py::POST /api/books/ -> books/views.py::BookSerializer.validate_title (likely)",
        "urls.py::POST /api/books/ -> books/views.py::Books.perform_create (likely)",
    ]


def test_the_api_client_sends_requests_and_the_factory_does_not(wire):
    app = wire(f"""{API}
#- books/tests.py
from rest_framework.reverse import reverse
from rest_framework.test import APIClient, APIRequestFactory, APITestCase

class BookTest(APITestCase):
    def test_create(self):
        self.client.post(reverse("api:book-list"))
    def test_recent(self):
        APIClient().get("/api/books/new/")
        APIRequestFactory().get("/search/")
""")
    assert app.requests() == [
        "books/tests.py::BookTest.test_create -> POST /api/books/",
        "books/tests.py::BookTest.test_recent -> GET /api/books/new/",
    ]


def test_subclasses_of_the_router_and_the_client_with_default_permissions(wire):
    app = wire("""
#- settings.py
REST_FRAMEWORK = {"DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"]}
#- urls.py
from django.urls import include, path
from rest_framework import routers, viewsets

class Router(routers.DefaultRouter):
    @property
    def urls(self):
        return super().urls

class Notes(viewsets.ViewSet):
    def list(self, request): ...
    def destroy(self, request, pk): ...

router = Router()
router.register("notes", Notes, "note")
urlpatterns = [path("api/", include(router.urls))]
#- tests.py
from django.urls import reverse
from rest_framework.test import APIClient

class Api(APIClient):
    def get(self, path):
        return super().get(f"/api{path}")

def test_list():
    Api().get("/notes/")

def test_destroy(note):
    Api().delete(f"{reverse('note-list')}{note.id}/")
""")
    assert app.routes(steps=True) == [
        "DELETE /api/notes/(?P<pk>[^/.]+)/ -> urls.py::Notes.destroy after IsAdminUser",
        "GET /api/notes/ -> urls.py::Notes.list after IsAdminUser",
    ]
    assert app.requests() == [
        "tests.py::test_destroy -> DELETE /api/notes/(?P<pk>[^/.]+)/",
        "tests.py::test_destroy -> GET /api/notes/",
        "tests.py::test_list -> GET /api/notes/",
    ]


def test_merged_routers_generic_bases_and_another_packages_view_set(wire):
    app = wire("""
#- urls.py
from django.urls import include, path
from djoser.views import UserViewSet
from rest_framework import routers, viewsets

class Users(UserViewSet): ...
class Tags(viewsets.ReadOnlyModelViewSet[Tag]): ...

router, accounts = routers.SimpleRouter(), routers.SimpleRouter()
router.register("tags", Tags)
accounts.register("users", Users)
router.registry.extend(accounts.registry)
urlpatterns = [path("api/", include(router.urls))]
""")
    assert app.routes() == [
        "* /api/users/ -> urls.py::Users",
        "* /api/users/(?P<pk>[^/.]+)/ -> urls.py::Users",
        "GET /api/tags/ -> urls.py::Tags",
        "GET /api/tags/(?P<pk>[^/.]+)/ -> urls.py::Tags",
    ]
