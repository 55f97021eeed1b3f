import pytest

APP = """
#- app/build.gradle.kts
android {
    namespace = "shop.app"
}
#- app/src/main/AndroidManifest.xml
<manifest xmlns:android="http://schemas.android.com/apk/res/android">
  <application android:label="@string/app_name">
    <activity android:name=".Main" />
    <!-- <activity android:name=".Unused" android:label="@string/unused" /> -->
    <service android:name="shop.app.Sync" />
  </application>
</manifest>
#- app/src/main/res/values/strings.xml
<resources>
  <string name="app_name">Corner <b>shop</b></string>
  <string name="cancel">Stop</string>
  <string name="unused">Never</string>
  <color name="accent">#fff</color>
</resources>
#- app/src/main/res/values-de/strings.xml
<resources><string name="app_name">Laden</string></resources>
#- app/src/main/res/layout/main_page.xml
<layout tools:context=".Main">
  <data><variable name="cart" type="shop.app.Cart" /></data>
  <shop.app.Badge android:text="@{cart.owner.name}"
      android:onClick="@{() -> cart.clear()}" />
  <Button android:onClick="pay" android:textColor="@color/accent" android:text="@android:string/cancel" />
  <include layout="@layout/row" />
</layout>
#- app/src/main/res/layout/row.xml
<TextView />
#- app/src/main/res/layout-land/row.xml
<TextView />
#- other/src/main/res/layout/row.xml
<TextView />
#- app/src/main/java/Main.kt
package shop.app
import shop.app.databinding.MainPageBinding
class Main {
    fun start() { MainPageBinding.inflate(null); pay(1) }
    fun pay(view: Any) { show(R.layout.row, R.string.app_name, android.R.string.cancel) }
}
class Unused
class Sync
class Badge
class Cart(val owner: Owner) { fun clear() {} }
#- app/src/main/java/Owner.java
package shop.app;
class Owner { String getName() { return text(R.string.app_name); } }
"""


def users(project, name):
    callers = [caller for caller in project.impact(name).data["callers"] if caller["distance"] == 1]
    return sorted(f"{c['path'].rpartition('/')[2]}:{line['line']}" for c in callers for line in c["lines"])


def test_manifest_layouts_and_code_are_tied_together(project):
    project.load(APP)
    expected = {
        "Main.kt::Sync": ["AndroidManifest.xml:5"],
        "Main.kt::Unused": [],
        "Badge": ["main_page.xml:3"],
        "Cart.owner": ["main_page.xml:3"],
        "Owner.getName": ["main_page.xml:3"],
        "Cart.clear": ["main_page.xml:4"],
        "Main.pay": ["Main.kt:4", "main_page.xml:5"],
        "app_name": ["AndroidManifest.xml:2", "Main.kt:5", "Owner.java:2"],
        "accent": ["main_page.xml:5"],
        "cancel": [],
        "unused": [],
        "main_page.xml": ["Main.kt:4"],
        "app/src/main/res/layout/row.xml": ["Main.kt:5", "main_page.xml:6"],
        "layout-land/row.xml": ["Main.kt:5", "main_page.xml:6"],
        "other/src/main/res/layout/row.xml": [],
    }
    assert {name: users(project, name) for name in expected} == expected
    assert project.impact("app_name").data["symbols"][0]["doc"] == "Corner shop"


@pytest.mark.parametrize(
    ("path", "old", "new", "broken"),
    [
        ("java/Main.kt", "class Main", "class Start", {"AndroidManifest.xml", "main_page.xml"}),
        ("res/values/strings.xml", '"app_name"', '"title"', {"AndroidManifest.xml", "Main.kt", "Owner.java"}),
        ("res/layout/main_page.xml", None, None, {"Main.kt"}),
    ],
)
def test_a_rename_or_removal_breaks_the_users(project, path, old, new, broken):
    file = project.load(APP).commit().root / "app/src/main" / path
    project.update()
    file.write_text(file.read_text().replace(old, new)) if old else file.unlink()
    assert {item["path"].rpartition("/")[2] for item in project.impact(diff="working").data["broken"]} == broken
    assert project.dump() == project.rebuilt().dump()


def test_a_changed_namespace_links_the_manifest_again(project):
    assert "AndroidManifest.xml:3" in users(project.load(APP), "Main.kt::Main")
    project.write("app/build.gradle.kts", 'android {\n    namespace = "other"\n}\n')
    assert "AndroidManifest.xml:3" not in users(project, "Main.kt::Main")


@pytest.mark.parametrize(
    "files",
    [
        {"drawable/logo.xml": None, "drawable-hdpi/logo.png": "\0"},
        {"values/more.xml": None, "color/tint.xml": "<selector />"},
        {"values/more.xml": '<resources><color name="half\n<color name="tint">#000</color></resources>'},
        {"layout-land/row.xml": None},
    ],
)
def test_a_resource_that_remains_in_another_form_breaks_nothing(project, files):
    project.load(APP).write("app/src/main/java/Icon.kt", "fun icon() = draw(R.drawable.logo, R.color.tint)\n")
    project.write("app/src/main/res/drawable/logo.xml", "<vector />")
    project.write("app/src/main/res/values/more.xml", '<resources><color name="tint">#000</color></resources>')
    assert users(project.commit(), "tint") == users(project, "logo.xml") == ["Icon.kt:1"]
    for name, text in files.items():
        path = f"app/src/main/res/{name}"
        project.write(path, text) if text else (project.root / path).unlink()
    assert project.impact(diff="working").data["broken"] == []


def test_a_layout_that_several_other_modules_have_is_not_proven(project):
    project.load(APP).write("third/src/main/java/Third.kt", "fun third() = show(R.layout.row)\n")
    assert users(project, "other/src/main/res/layout/row.xml") == []


def test_retrofit_requests_a_route(wire):
    app = wire("""
#- server.py
from flask import Flask
app = Flask("a")
@app.put("/notes/<id>")
def save(id): ...
#- Notes.kt
import retrofit2.http.*
interface Notes { @PUT("notes/{id}") suspend fun save(id: Int) }
#- Old.java
import retrofit2.http.PUT;
interface Old { @PUT("/notes/{id}") void save(int id); }
""")
    assert [line.partition(" (")[0] for line in sorted(app.requests())] == [
        "Notes.kt::Notes.save -> PUT /notes/<id>",
        "Old.java::Old.save -> PUT /notes/<id>",
    ]
