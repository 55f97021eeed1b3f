import pytest

from synapses_graph.frameworks.typescript._angular_expressions import parse_statements
from synapses_graph.frameworks.typescript._angular_markup import Source, parse_markup

MODELS = """
#- models.ts
export interface Tag { label: string }
export interface User { name: string; tags: Tag[]; boss?: User }
"""


def uses_in(app, path):
    """Return each line's targets, without their files."""
    found = {}
    for use in app.uses():
        place, _, target = use.partition(" -> ")
        if place.startswith(f"{path}:"):
            found.setdefault(int(place.rpartition(":")[2]), []).append(target.rpartition("::")[2])
    return {line: " ".join(sorted(targets)) for line, targets in found.items()}


def test_expressions_and_control_flow_are_typed_through_the_class_and_its_base(wire):
    fixture = """
#- page.ts
import { Component, computed, input, signal } from "@angular/core"
import { toSignal } from "@angular/core/rxjs-interop"
import { Observable, combineLatest, map } from "rxjs"
import { Tag, User } from "./models"
class Base<T> { rows: T[]; save(row: T) {} }
@Component({ templateUrl: "page.html" })
export class Page extends Base<User> {
  user$: Observable<User>
  tags$ = combineLatest([this.user$, this.user$]).pipe(map(([, user]) => user.tags))
  me = input.required<User>()
  first = computed(() => this.me().tags[0])
  latest = toSignal(this.user$)
  byId: Map<number, Tag>
  name = signal("")
  get open() { return true }
  set open(value) {}
}
#- page.html
{{ me().boss?.name }} {{ "}} first" }}
<!-- {{ name() }} --> <p title="name" ngNonBindable>{{ name() }}</p>
@for (row of rows; track row.name; let name = $index, odd = $odd) {
  <a (click)="save({ tags: [] }); open = false">{{ name }}</a>
} @empty { {{ row.name }} }
@if (user$ | async; as u) { {{ u.tags }} } @else if (open) { {{ u.name }} }
@let tag = first();
@switch (tag.label) { @case (name()) {} @default {} }
@defer (on idle; when latest().name) {}
<li *ngFor="let t of tags$ | async; index as first">{{ t.label }} {{ first }}<li>{{ t.label }}
<ng-container *ngIf="{ u: user$ | async } as view; else other">{{ view.u.boss }}</ng-container>
<ng-template #other ngFor let-pair [ngForOf]="byId | keyvalue">{{ pair.value.label }}</ng-template>
{rows.length, plural, =1 {{{ name() }}} other {many}} <b class="a {{ `${latest().boss}` }}"></b>
<i [hidden]="rows.some(r => r.boss) &amp;&amp; this.name"></i>
#- unrelated.html
{{ me().name }}
"""
    app = wire(MODELS + fixture)
    assert uses_in(app, "page.html") == {
        1: "Page.me User.boss User.name",
        3: "Base.rows User.name",
        4: "Base.save Page.open#2 User.tags",
        6: "Page.open Page.user$ User.tags",
        7: "Page.first",
        8: "Page.name Tag.label",
        9: "Page.latest User.name",
        10: "Page.tags$ Tag.label",
        11: "Page.user$ User.boss",
        12: "Page.byId Tag.label",
        13: "Base.rows Page.latest Page.name User.boss",
        14: "Base.rows Page.name User.boss",
    }
    assert uses_in(app, "unrelated.html") == {}
    assert app.renders() == ["page.ts::Page -> page.html"]


def test_a_local_is_narrowed_by_its_tag_and_an_omitted_field_is_not_inherited(wire):
    app = wire("""
#- list.ts
import { Component } from "@angular/core"
interface Link { kind: "link"; label: string }
interface Menu { kind: "menu"; label: string }
interface Titled { label: string }
interface Entry extends Omit<Link, "label">, Titled {}
@Component({ templateUrl: "list.html" }) class List { items: (Link | Menu)[]; entry: Entry }
#- list.html
@for (item of items; track $index) { @switch (item.kind) {
  @case ("link") { {{ item.label }} }
  @default { {{ item.label }} } }
  @if (items && item.kind === "menu") {
    {{ item.label }} } }
{{ entry.label }}
""")
    found = uses_in(app, "list.html")
    assert [found[line] for line in (2, 3, 5, 6)] == [
        "Link.label",
        "Link.label (likely) Menu.label (likely)",
        "Menu.label",
        "List.entry Titled.label",
    ]


PARTS = """
#- parts.ts
import { Component, Directive, EventEmitter, Input, Output, Pipe, input, model } from "@angular/core"
import { Tag, User } from "./models"
@Directive({ selector: "[tip]:not(a), button.tip", exportAs: "tip", inputs: ["text: tip"] })
export class Tip { text: string; show() {} }
@Directive()
class Picker { @Output("picked") chosen = new EventEmitter<Tag>() }
@Component({ selector: "app-card", template: "", hostDirectives: [{ directive: Tip, inputs: ["tip: hint"] }] })
export class Card extends Picker {
  @Input() set user(user: User) {}
  wide = input(false, { alias: "isWide" })
  count = model(0)
  flip(times: number) {}
}
@Pipe({ name: "owner" })
export class OwnerPipe { transform(tag: Tag): User {} }
#- page.ts
import { Component } from "@angular/core"
import { Card, OwnerPipe, Tip } from "./parts"
@Component({ templateUrl: "./page.html", imports: [Card, Tip, OwnerPipe] })
export class Page { total = 0; pick(label: string) {} }
#- page.html
<b (click)="card.flip(1)"></b>
<app-card #card
  [user]="null" isWide wide hint="x"
  [(count)]="total"
  (picked)="pick(($event | owner).name)" />
<i [tip]="1" #t="tip" (click)="t.show()"></i>
<a tip="x"></a> <div class="tip" [user]="1" [attr.tip]="1"></div>
"""


def test_elements_use_the_directives_that_select_them_with_their_inputs_and_outputs(wire):
    assert uses_in(wire(MODELS + PARTS), "page.html") == {
        1: "Card.flip",
        2: "Card",
        3: "Card.user Card.wide Tip.text",
        4: "Card.count Page.total",
        5: "OwnerPipe OwnerPipe.transform Page.pick Picker.chosen User.name",
        6: "Tip Tip.show Tip.text",
    }


def test_a_template_sees_only_what_its_component_or_module_imports(wire):
    app = wire("""
#- shared.ts
import { Component, ModuleWithProviders, NgModule, Pipe } from "@angular/core"
@Component({ selector: "app-logo", template: "" }) export class Logo {}
@Component({ selector: "app-secret", template: "" }) export class Secret {}
@Pipe({ name: "date" }) export class OwnDate { transform() {} }
const PUBLIC = [Logo]
@NgModule({ declarations: [...PUBLIC, Secret, OwnDate], exports: PUBLIC })
export class Shared { static forRoot(): ModuleWithProviders<Shared> { return { ngModule: Shared } } }
#- other/logo.spec.ts
import { Component } from "@angular/core"
@Component({ selector: "app-logo", template: "" }) class FakeLogo {}
#- other/page.ts
import { Component, NgModule, forwardRef } from "@angular/core"
import { Shared } from "../shared"
@Component({ template: `<app-logo /> <app-secret /> {{ 1 | date }}` }) export class Declared {}
@Component({ template: `<app-logo />`, imports: [] }) export class Alone {}
@Component({ template: `<app-logo />`, imports: [forwardRef(() => Shared)] }) export class Importer {}
@Component({ template: `<app-logo />` }) export class Undeclared {}
@NgModule({ declarations: [Declared], imports: [Shared.forRoot()] }) export class Pages {}
""")
    assert app.uses("Logo") == [
        "other/page.ts:3 -> shared.ts::Logo",
        "other/page.ts:5 -> shared.ts::Logo",
        "other/page.ts:6 -> shared.ts::Logo (likely)",
        "shared.ts:5 -> shared.ts::Logo",
    ]
    assert [use for name in ("Secret", "OwnDate", "transform") for use in app.uses(name) if "other/" in use] == []


def test_inline_templates_and_host_bindings_are_read_and_hooks_are_called_by_angular(wire):
    app = wire("""
#- box.ts
import { Component, HostBinding, HostListener } from "@angular/core"
import { ControlValueAccessor } from "@angular/forms"
@Component({
  host: { role: "size", "[class.big]": "size > 1", "(keyup)": 'close(\\'x\\')' },
  template: `${HEADER}
    <b (click)="close()">é</b>`,
})
export class Box implements ControlValueAccessor {
  size = 1
  @HostBinding("id") id = "a"
  close() {}
  ngOnInit() {}
  writeValue() {}
  @HostListener("blur")
  leave() {}
  resolve() {}
}
""")
    assert uses_in(app, "box.ts") == {4: "Box.close Box.size", 6: "Box.close"}
    assert app.entry_points() == [f"box.ts::Box.{name}: Angular" for name in ("id", "leave", "ngOnInit", "writeValue")]


ROUTES = """
#- app.routes.ts
import { Routes } from "@angular/router"
import { Home, Shell, AdminGuard, signedIn } from "./pages"
export const PATHS = { users: $localize`:path@@users:users` }
export const routes: Routes = [
  { path: "", component: Shell, canActivateChild: [signedIn], children: [
    { path: "", loadComponent: () => import("./pages").then((m) => m.Home) },
    { path: PATHS.users, loadChildren: () => import("./users.routes") },
  ] },
  { path: "admin", canActivate: [AdminGuard], loadChildren: async () => (await import("./admin")).AdminModule },
  { path: "", outlet: "side", component: Home },
  { path: "old", redirectTo: "/admin/jobs" },
  { path: "**", component: Home },
]
#- users.routes.ts
import { Routes } from "@angular/router"
import { loadUser } from "./pages"
export default [{ path: ":id/edit", loadComponent: () => import("./edit"), resolve: { user: loadUser } }] as Routes
#- edit.ts
export default class Edit {}
#- admin.ts
import { NgModule } from "@angular/core"
import { RouterModule } from "@angular/router"
class Jobs {}
@NgModule({ imports: [RouterModule.forChild([{ path: "jobs", component: Jobs }])] }) class AdminRouting {}
@NgModule({ imports: [AdminRouting] }) export class AdminModule {}
#- pages.ts
import { Component, inject } from "@angular/core"
import { Router } from "@angular/router"
export const signedIn = () => inject(Router).parseUrl("/")
export function loadUser() {}
export class AdminGuard { canActivate() {} }
export class Home {
  constructor(private router: Router) {}
  edit(id) { this.router.navigate(["users", id, "edit", { tab: 1 }]) }
  sibling(relativeTo) { this.router.navigate(["old"], { relativeTo }) }
}
@Component({ templateUrl: "./shell.html" })
export class Shell { jobs = ["/admin", "jobs"] }
#- shell.html
<a [routerLink]="jobs"></a> <a routerLink="/users/{{ id }}/edit"></a> <a routerLink="old"></a>
"""


def test_routes_nest_through_children_lazy_files_and_modules(wire):
    app = wire(ROUTES)
    assert app.routes(steps=True) == [
        "GET / -> pages.ts::Home after Shell, signedIn",
        "GET /** -> pages.ts::Home",
        "GET /admin/jobs -> admin.ts::Jobs after AdminGuard",
        "GET /old -> ?",
        "GET /users/:id/edit -> edit.ts::Edit after Shell, signedIn, loadUser",
    ]
    assert app.uses("canActivate") == ["admin.ts:4 -> pages.ts::AdminGuard.canActivate (likely)"]
    assert app.requests() == [
        "app.routes.ts::routes -> GET /admin/jobs",
        "pages.ts::Home.edit -> GET /users/:id/edit",
        "pages.ts::signedIn -> GET /",
        "shell.html -> GET /admin/jobs",
        "shell.html -> GET /users/:id/edit",
    ]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("parts.ts", "app-card", "app-tile"),
        ("page.ts", "[Card, Tip,", "[Card,"),
        ("page.ts", "./page.html", "./other.html"),
        ("models.ts", "name:", "title:"),
    ],
)
def test_an_update_relinks_a_template_as_a_rebuild_would(wire, path, old, new):
    app = wire(MODELS + PARTS)
    before = uses_in(app, "page.html")
    app.project.write(path, (app.project.root / path).read_text().replace(old, new))
    app.project.update()
    assert uses_in(app, "page.html") != before
    assert app.project.dump() == app.project.rebuilt().dump()


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("flip(times: number) {}", "", "calls the removed Card.flip"),
        ("times: number", "times: number, fast: boolean", "calls Card.flip, which needs `fast`"),
        ("times: number", "times: number, fast = false", None),
        ('@Output("picked") chosen = new EventEmitter<Tag>()', "", "uses the removed Picker.chosen"),
        ('"isWide"', '"isBroad"', "uses Card.wide by a name that it no longer has"),
        ('"owner"', '"holder"', "uses OwnerPipe by a name that it no longer has"),
    ],
)
def test_a_change_that_a_template_depends_on_breaks_it(project, old, new, why):
    project.load(MODELS + PARTS).commit()
    project.write("parts.ts", (project.root / "parts.ts").read_text().replace(old, new))
    broken = [(item["id"].partition("::")[0], item["why"]) for item in project.impact().data["broken"]]
    assert broken == ([("page.html", why)] if why else [])


def test_unclosed_syntax_takes_linear_time_and_little_depth():
    for piece in (
        "{{ ",
        "<a ",
        "<a b='",
        "<b>",
        "@if (",
        "@let a = ",
        "{a, ",
        "<!--",
        "`",
        "(",
        "a.",
        "a+",
        "a|b",
        "!",
    ):
        assert len(parse_markup(f"<p/>{piece * 5000}")[0].attributes) == 0
        assert len(parse_statements(Source(f"a; {piece * 5000}", 0))[0].parts) == 0


def test_values_keep_their_types_through_selectors_operators_and_injection(wire):
    fixture = """
#- state.ts
import { InjectionToken, inject } from "@angular/core"
import { Store, createFeatureSelector, createSelector } from "@ngrx/store"
import { of, scan, switchMap } from "rxjs"
import { Tag, User } from "./models"
const selectTags = createSelector(createFeatureSelector<User>("user"), (user) => user.tags)
const TAG = new InjectionToken<Tag>("tag")
const tags = inject(Store).select(selectTags)
tags.pipe(switchMap((all) => of(all[0]))).subscribe((tag) => tag.label)
tags.pipe(scan(count)).subscribe((all) => all[0].label)
inject(Store).selectSignal(selectTags)()[0].label
inject(TAG).label
"""
    app = wire(MODELS + fixture)
    assert app.uses("User.tags") == ["state.ts:5 -> models.ts::User.tags"]
    assert [use.partition(" ")[0] for use in app.uses("Tag.label")] == ["state.ts:8", "state.ts:10", "state.ts:11"]
