"""Django's models, queries and the classes that list their fields. See carets.py for the notation."""

MODELS = """
#- settings.py
AUTH_USER_MODEL = "hc.Member"
#- hc/models.py
from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
class Member(AbstractUser):
    nick = models.CharField()
class Stamped(models.Model):
    created = models.DateTimeField(db_column="made")
    class Meta:
        abstract = True
class Link(models.ForeignKey): ...
class CheckQuerySet(models.QuerySet):
    def late(self): return self.filter(status="late")
    # ^ references Check.status
class Check(Stamped):
    status = models.CharField()
    owner = Link(settings.AUTH_USER_MODEL, related_name="checks")
    tags = models.ManyToManyField("Tag")
    # ^ references Tag
    objects = CheckQuerySet.as_manager()
    def ping(self): ...
    class Meta:
        ordering = ["-created", "missing"]
        # ^ references Stamped.created
        constraints = [models.UniqueConstraint(fields=["owner"], condition=models.Q(status="tags"), name="created")]
        # ^ references Check.owner, Check.status
class Tag(models.Model):
    label = models.CharField()
class PingManager(models.Manager):
    def newest(self): return self.order_by("-body").first()
    # ^ references Ping.body
class Ping(models.Model):
    target = models.ForeignKey(to="hc.Check")
    # ^ references Check
    body = models.TextField()
    objects = PingManager()
    class Meta:
        db_table = "pings"
"""


def test_queries_and_relations_have_types(check):
    check(
        MODELS
        + """
#- views.py
from django.contrib.auth import get_user_model
from django.shortcuts import get_object_or_404
from hc.models import Check, Ping, Tag
def show(request, apps, unknown):
    check = Check.objects.late().get()
    check.ping()
    # ^ likely calls hc/models.py::Check.ping
    check.owner.nick, check.owner_id, check.get_status_display()
    # ^ likely references hc/models.py::Check.owner, hc/models.py::Check.status, hc/models.py::Member.nick
    for tag in check.tags.all()[:5]: tag.label
    # ^ likely references hc/models.py::Check.tags, hc/models.py::Tag.label
    check.ping_set.newest().body
    # ^ likely calls hc/models.py::PingManager.newest
    # ^ likely references hc/models.py::Ping.body, hc/models.py::Ping.target
    request.user.checks.late()
    # ^ likely calls hc/models.py::CheckQuerySet.late
    # ^ likely references hc/models.py::Check.owner
    tag, _ = Tag.objects.get_or_create()
    tag.check_set.first().created
    # ^ likely references hc/models.py::Check.tags, hc/models.py::Stamped.created
    get_object_or_404(Ping).target.status
    # ^ references hc/models.py::Check.status, hc/models.py::Ping, hc/models.py::Ping.target
    get_user_model().objects.create_user().nick
    # ^ likely references hc/models.py::Member.nick
    apps.get_model("hc", "Tag").objects.last().label
    # ^ references hc/models.py::Tag, hc/models.py::Tag.label
    Tag.objects.values().first().label, unknown.objects.get().label, tag.ping_set
    # ^ references hc/models.py::Tag
"""
    )


def test_keywords_and_strings_of_a_query_use_fields(check):
    check(
        MODELS
        + """
#- views.py
from django.db.models import Count, Exists, F, OuterRef, Q, Value
from django.shortcuts import get_object_or_404
from hc.models import Check, Ping
def find(check: Check, unknown):
    Ping(
        body="status",
        # ^ references hc/models.py::Ping.body
        target_id=1,
        # ^ references hc/models.py::Ping.target
    )
    rows = Ping.objects.all()
    rows.filter(target__owner__nick__iexact="body")
    # ^ likely references hc/models.py::Check.owner, hc/models.py::Member.nick, hc/models.py::Ping.target
    rows.values("target__status").order_by(F("body").desc())
    # ^ likely references hc/models.py::Check.status, hc/models.py::Ping.body, hc/models.py::Ping.target
    condition = Q(body="")
    # ^ likely references hc/models.py::Ping.body
    condition |= ~Q(target__created__year=1)
    # ^ likely references hc/models.py::Ping.target, hc/models.py::Stamped.created
    values = {"body": 1}
    # ^ likely references hc/models.py::Ping.body
    rows.exclude(condition).update(**values)
    rows.annotate(body=Value("target"), count=Count("target__tags"))
    # ^ likely references hc/models.py::Check.tags, hc/models.py::Ping.target
    rows.update_or_create(defaults={"body": "target"})
    # ^ likely references hc/models.py::Ping.body
    inner = rows.filter(body=OuterRef("status"))
    # ^ references hc/models.py::Check.status
    # ^ likely references hc/models.py::Ping.body
    checks = Check.objects.annotate(seen=Exists(inner))
    checks.filter(ping__body="").prefetch_related("ping_set")
    # ^ likely references hc/models.py::Ping.body, hc/models.py::Ping.target
    check.save(update_fields=["status"])
    # ^ references hc/models.py::Check.status
    get_object_or_404(checks, created=1)
    # ^ likely references hc/models.py::Stamped.created
    unknown.filter(status=1).order_by("status"), {}.get("status"), check.ping(status=1)
    # ^ calls hc/models.py::Check.ping
"""
    )


def test_forms_serializers_admins_and_factories_use_the_fields_of_their_model(check):
    check(
        MODELS
        + """
#- parts.py
import django_filters
import factory
from django import forms
from django.contrib import admin
from django.views.generic import UpdateView
from rest_framework import serializers
from hc.models import Check, Ping
class CheckForm(forms.ModelForm):
    note = forms.CharField()
    # ^ references
    class Meta:
        model = Check
        fields = ["status", "note"]
        # ^ references hc/models.py::Check.status, CheckForm.note
        labels = {"owner": "tags"}
        # ^ references hc/models.py::Check.owner
    def clean_status(self): ...
    # ^ references hc/models.py::Check.status
    def clean(self): self.cleaned_data["note"], self.instance.ping()
    # ^ likely calls hc/models.py::Check.ping
    # ^ references CheckForm.note
class PingSerializer(serializers.ModelSerializer):
    body = serializers.CharField()
    # ^ references hc/models.py::Ping.body
    state = serializers.CharField(source="target.status")
    # ^ references hc/models.py::Check.status, hc/models.py::Ping.target
    target = serializers.SerializerMethodField()
    # ^ references PingSerializer.get_target
    def get_target(self, obj): return obj.body
    # ^ likely references hc/models.py::Ping.body
    class Meta:
        model = Ping
        fields = ("body", "target")
        # ^ references hc/models.py::Ping.body, PingSerializer.body, PingSerializer.target
class PingFilter(django_filters.FilterSet):
    body = django_filters.CharFilter(field_name="target__status")
    # ^ references hc/models.py::Check.status, hc/models.py::Ping.target
    class Meta:
        model = Ping
        fields = {"target": ["body"]}
        # ^ references hc/models.py::Ping.target
@admin.register(Check)
class CheckAdmin(admin.ModelAdmin):
    list_display = ("ping", "age")
    # ^ references hc/models.py::Check.ping, CheckAdmin.age
    search_fields = ["^owner__nick"]
    # ^ references hc/models.py::Check.owner, hc/models.py::Member.nick
    fieldsets = [("status", {"fields": [("tags",)], "classes": ["owner"]})]
    # ^ references hc/models.py::Check.tags
    def age(self): ...
class PingAdmin(admin.ModelAdmin):
    list_filter = ["body"]
    # ^ references hc/models.py::Ping.body
admin.site.register(Ping, PingAdmin)
class Edit(UpdateView):
    model = Ping
    fields = ["body"]
    # ^ references hc/models.py::Ping.body
    def post(self): self.get_object().target, CheckForm(status=1).save().created
    # ^ calls CheckForm
    # ^ likely references hc/models.py::Ping.target, hc/models.py::Stamped.created
class PingFactory(factory.django.DjangoModelFactory):
    body = ""
    # ^ references hc/models.py::Ping.body
    class Meta:
        model = "hc.Ping"
        # ^ references hc/models.py::Ping
PingFactory(target__status="").body
# ^ calls PingFactory
# ^ references hc/models.py::Check.status, hc/models.py::Ping.body, hc/models.py::Ping.target
class Report:
    fields = ["body"]
    # ^ references
"""
    )


def test_migrations_and_sql_use_the_models_of_their_application(check):
    check(
        MODELS
        + """
#- other/models.py
from django.db import models
class Ping(models.Model):
    body = models.TextField()
#- hc/migrations/0001_first.py
from django.db import migrations, models
class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel(
            name="Ping",
            # ^ references hc/models.py::Ping
            fields=[("target", models.ForeignKey(to="hc.check"))],
            # ^ references hc/models.py::Check, hc/models.py::Ping.target
        ),
        migrations.RenameField("ping", "text", "body"),
        # ^ references hc/models.py::Ping, hc/models.py::Ping.body
        migrations.AddIndex(model_name="check", index=models.Index(fields=["status"], name="owner")),
        # ^ references hc/models.py::Check, hc/models.py::Check.status
    ]
#- report.py
LATE = "SELECT made, owner_id FROM hc_check WHERE status = %s"
# ^ references hc/models.py::Check, hc/models.py::Check.owner, hc/models.py::Check.status, hc/models.py::Stamped.created
PINGS = "SELECT body FROM pings"
# ^ references hc/models.py::Ping, hc/models.py::Ping.body
"""
    )


def test_a_changed_relation_updates_the_files_that_follow_it(wire):
    app = wire(MODELS + "#- use.py\nfrom hc.models import Tag\nTag().notes.filter(text=1)\n")
    note = "from django.db import models\nclass Note(models.Model):\n    text = models.TextField()\n    tag = {}\n"
    for relation, uses in [
        ("models.ForeignKey('hc.Tag', related_name='notes')", ["use.py:2 -> notes/models.py::Note.text"]),
        ("models.ForeignKey('hc.Ping', related_name='notes')", []),
    ]:
        app.project.write("notes/models.py", note.format(relation))
        assert app.uses("Note.text") == uses
        assert app.project.dump() == app.project.rebuilt().dump()


def test_data_fixtures_use_the_fields_of_their_models(wire):
    app = wire(
        MODELS
        + """
#- hc/fixtures/first.json
[{
  "fields": {
    "label": {
      "label": 1
    }
  },
  "model": "hc.tag"
}, {
  "model": "other.tag",
  "fields": {
    "label": ""
  }
}]
#- hc/fixtures/second.yaml
- model: hc.tag
  label: 1
  fields:
    label: new
"""
    )
    assert app.uses("Tag.label") == [
        "hc/fixtures/first.json:3 -> hc/models.py::Tag.label",
        "hc/fixtures/second.yaml:4 -> hc/models.py::Tag.label",
    ]


def test_views_receivers_and_rows_know_their_model(check):
    check(
        MODELS
        + """
#- parts.py
from crispy_forms.layout import Column, Layout
from django import forms
from django.db.models.signals import post_save
from django.dispatch import receiver
from rest_framework import serializers, viewsets
from hc.models import Ping
class PingSerializer(serializers.ModelSerializer):
    class Meta:
        model = Ping
    def validate(self, attrs): return attrs["body"]
    # ^ references hc/models.py::Ping.body
class PingViewSet(viewsets.ModelViewSet):
    serializer_class = PingSerializer
    def perform_create(self, serializer): serializer.save(body="")
    # ^ references hc/models.py::Ping.body
class PingForm(forms.ModelForm):
    class Meta:
        model = Ping
    def layout(self): return Layout(Column("body"))
    # ^ references hc/models.py::Ping.body
@receiver(post_save, sender=Ping)
def saved(sender, instance): instance.body
# ^ likely references hc/models.py::Ping.body
def report():
    PingForm(data={"body": ""})
    # ^ calls PingForm
    # ^ references hc/models.py::Ping.body
    forms.modelform_factory(Ping, fields=["body"])
    # ^ references hc/models.py::Ping, hc/models.py::Ping.body
    for row in Ping.objects.values():
        row["body"]
        # ^ likely references hc/models.py::Ping.body
"""
    )


def test_a_variable_that_another_librarys_class_makes_is_not_the_model_of_its_name(wire):
    app = wire("""
#- shop/models.py
from django.db import models
class Customer(models.Model):
    email = models.EmailField()
#- shop/billing.py
import stripe
from shop.models import Customer
def remote():
    customer = stripe.Customer.retrieve("id")
    return customer.email
def local(customer): return customer.email
""")
    assert [use.partition(" -> ")[0] for use in app.uses("::Customer.email")] == ["shop/billing.py:6"]
