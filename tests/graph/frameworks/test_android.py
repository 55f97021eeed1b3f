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
    fun start() { MainPageBinding.inflate(null) }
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
        "Main.pay": ["main_page.xml:5"],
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
