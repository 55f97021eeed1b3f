ADMIN = """
#- urls.py
from django.contrib import admin
from django.urls import path
urlpatterns = [path("staff/", admin.site.urls)]
#- books/__init__.py
#- books/models.py
from django.db import models
class Book(models.Model): ...
#- books/admin.py
from django.contrib import admin
from django.urls import path
from books.models import Book

@admin.register(Book)
class BookAdmin(admin.ModelAdmin):
    list_display = ("id", "cover")
    def cover(self, book): ...
    def save_model(self, request, book, form, change): ...
    def delete_view(self, request, object_id): ...
    def export(self, request): ...
    def get_urls(self):
        own = [path("export/", self.admin_site.admin_view(self.export), name="export")]
        return own + super().get_urls()
"""


def test_a_registered_model_has_the_admins_pages(wire):
    app = wire(ADMIN)
    assert app.routes(names=True) == [
        "* /staff/ -> ? named admin:index",
        "* /staff/books/book/ -> books/admin.py::BookAdmin named admin:books_book_changelist",
        "* /staff/books/book/<path:object_id>/change/ -> books/admin.py::BookAdmin named admin:books_book_change",
        "* /staff/books/book/<path:object_id>/delete/ -> books/admin.py::BookAdmin.delete_view"
        " named admin:books_book_delete",
        "* /staff/books/book/<path:object_id>/history/ -> books/admin.py::BookAdmin named admin:books_book_history",
        "* /staff/books/book/add/ -> books/admin.py::BookAdmin named admin:books_book_add",
        "* /staff/books/book/export/ -> books/admin.py::BookAdmin.export named admin:export",
        "* /staff/login/ -> ? named admin:login",
        "* /staff/logout/ -> ? named admin:logout",
        "* /staff/password_change/ -> ? named admin:password_change",
    ]
    assert [edge.partition("/book/")[2] for edge in app.edges("references") if " /" in edge] == [
        " -> books/admin.py::BookAdmin.cover (likely)",
        "<path:object_id>/change/ -> books/admin.py::BookAdmin.save_model (likely)",
        "add/ -> books/admin.py::BookAdmin.save_model (likely)",
    ]


def test_a_site_that_nothing_includes_has_an_unknown_prefix(wire):
    app = wire("""
#- staff/admin.py
from django.contrib import admin
from django.contrib.auth.models import Group, User

class Office(admin.AdminSite): ...
office = Office(name="office")
office.register(Group)
admin.site.register(User)
#- urls.py
from django.urls import path
from staff.admin import office
urlpatterns = [path("office/", office.urls)]
""")
    assert [route for route in app.routes(names=True) if "changelist" in route] == [
        "* /office/auth/group/ -> ? named office:auth_group_changelist",
        "* /{?admin}/auth/user/ -> ? named admin:auth_user_changelist",
    ]
