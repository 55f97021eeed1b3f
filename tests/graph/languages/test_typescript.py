import json


def test_re_exports_directory_imports_and_compiled_extensions(check):
    check("""
#- ui/Card.tsx
export default function Card() {}
export const Badge = () => null;
#- ui/format.ts
export function money() {}
#- ui/index.ts
export { default as Card, Badge as Tag } from './Card';
export * from './format.js';
export * as formats from './format';
#- ui/page.ts
import { Card, Tag, money, formats } from '.';
import * as ui from '../ui';
Card(); Tag();
// ^ calls ui/Card.tsx::Card, ui/Card.tsx::Badge
money();
// ^ calls ui/format.ts::money
formats.money();
// ^ calls ui/format.ts::money
ui.Card();
// ^ calls ui/Card.tsx::Card
""")


def test_tsconfig_paths_through_extends_with_comments(check):
    check("""
#- tsconfig.base.json
{ // Shared.
  "compilerOptions": { "baseUrl": ".", "paths": { "@/*": ["missing/*", "core/*"], "config": ["core/settings"] }, },
}
#- app/tsconfig.json
{ "extends": "../tsconfig.base" }
#- core/x.ts
export function f() {}
#- core/settings/index.ts
export function load() {}
#- app/main.ts
import { f } from '@/x';
import { load } from 'config';
import { f as g } from 'core/x';
f(); load();
// ^ calls core/x.ts::f, core/settings/index.ts::load
g();
// ^ calls core/x.ts::f
""")


def test_workspace_packages_lead_to_source_and_not_to_what_is_built(check):
    check("""
#- packages/kit/package.json
{ "name": "@acme/kit", "exports": { ".": { "import": "./dist/index.js" }, "./tools/*": "./dist/tools/*.js" } }
#- packages/kit/src/index.ts
export function start() {}
#- packages/kit/src/tools/saw.ts
export function cut() {}
#- apps/web/package.json
{ "name": "web", "imports": { "#db": "./lib/db.ts" } }
#- apps/web/lib/db.ts
export function query() {}
#- apps/web/main.ts
import { start } from '@acme/kit';
import { cut } from '@acme/kit/tools/saw';
import { query } from '#db';
start(); cut(); query();
// ^ calls packages/kit/src/index.ts::start, packages/kit/src/tools/saw.ts::cut, apps/web/lib/db.ts::query
""")


def test_editing_tsconfig_relinks_its_importers(project):
    project.load("#- a/x.ts\nexport function f() {}\n#- b/x.ts\nexport function f() {}\n")
    project.write("main.ts", "import { f } from 'lib/x';\nf();\n")
    for folder in "ab":
        project.write("tsconfig.json", json.dumps({"compilerOptions": {"paths": {"lib/*": [f"{folder}/*"]}}}))
        assert project.edges("calls") == [("main.ts", f"{folder}/x.ts::f")]


def test_broken_tsconfig_is_reported_and_the_rest_is_indexed(project):
    project.load("#- tsconfig.json\n{ nope\n#- a.ts\nexport function f() {}\n")
    [problem] = project.index().data["partly_parsed"]
    assert problem["path"] == "tsconfig.json"
    assert "imports cannot be resolved" in problem["reason"]
    assert "a.ts::f" in project.symbols()


def test_library_names_globals_and_shadowing_bind_to_nothing_in_the_project(check):
    check("""
#- mine.ts
export function take() {}
export function setTimeout() {}
export class Log { log() {} }
#- a.test.ts
const x = () => 1;
#- b.ts
import { take } from 'rxjs';
take(1); setTimeout(); console.log();
// ^ nothing
const run = (x, cb) => cb(x);
// ^ nothing
function log() {}
function f(log) { log() }
// ^ nothing
function g() { { const log = 1; } log() }
// ^ calls log
""")


def test_commonjs(check):
    check("""
#- u.js
exports.f = function () {};
module.exports.g = () => exports.f();
// ^ calls f
#- whole.js
function Pen() { this.draw(); }
// ^ calls Pen.draw
Pen.prototype.draw = function () {};
Pen.draw = function () {};
module.exports = Pen;
#- table.js
function a() {}
module.exports = { a, b() {} };
#- app.js
var app = exports = module.exports = {};
app.use = function () { this.handle(); };
// ^ calls app.handle
app.handle = function () {};
#- main.js
const { f } = require('./u'), g = require('./u').g;
const Pen = require('./whole');
const table = require('./table');
f(); g();
// ^ calls u.js::f, u.js::g
new Pen().draw();
// ^ calls whole.js::Pen, whole.js::Pen.draw
Pen.draw();
// ^ calls whole.js::Pen.draw#2
table.a(); table.b(); require('./app').use();
// ^ calls table.js::a, table.js::b, app.js::app.use
#- modern.mjs
import Pen from './whole.js';
import { a } from './table.js';
new Pen(a());
// ^ calls whole.js::Pen, table.js::a
""")


def test_jsx_calls_components_and_not_html(check):
    check("""
#- page.jsx
const Card = () => null;
const div = () => null;
const Fast = memo(() => <Card />);
// ^ calls Card
const Page = () => <div><Fast></Fast></div>;
// ^ calls Fast
""")


def test_declared_types_resolve_receivers(check):
    check("""
#- a.ts
class Users { list() {} static list() {} }
class Orders { list() {} get users(): Users { return new Users() } }
interface Store<T> { load(): Promise<T[]> }
class Service {
  constructor(private u: Users, private store: Store<Orders>) {}
  async run({ orders }: { orders: Map<string, Orders> }, either: Users | string) {
    this.u.list();
    // ^ calls Users.list
    Users.list();
    // ^ calls Users.list#2
    for (const order of await this.store.load()) order.users.list();
    // ^ calls Store.load, Users.list
    orders.get('a')?.list();
    // ^ calls Orders.list
    [...orders.values()].forEach((o) => o.list());
    // ^ likely calls Orders.list
  }
}
function each(visit: (orders: Orders) => void) {}
each((o) => o.list());
// ^ calls each, Orders.list
function narrow(x: unknown, y) {
  if (x instanceof Users) x.list();
  // ^ calls Users.list
  y.list();
  // ^ possibly calls Users.list, Users.list#2, Orders.list
}
""")


def test_jsdoc_types(check):
    check("""
#- pen.js
export class Pen { draw() {} }
export class Brush { draw() {} }
#- a.js
/** @typedef {import('./pen.js').Brush} Brush */
/**
 * @param {import('./pen.js').Pen} pen
 * @param {?Array.<Brush>} brushes
 */
function paint(pen, brushes) {
  pen.draw();
  // ^ calls pen.js::Pen.draw
  brushes[9].draw();
  // ^ calls pen.js::Brush.draw
}
""")


def test_inheritance(check):
    check("""
#- a.ts
interface Shape { area(): number }
abstract class Base implements Shape { constructor() {} area() { return 1 } }
// ^ implements Shape
// ^ overrides Shape.area
class Square extends Base {
// ^ inherits Base
  constructor() { super() }
  // ^ calls Base.constructor
  area() { return super.area() }
  // ^ calls Base.area
  // ^ overrides Base.area
}
""")


def test_symbols(project):
    project.load("""
#- a.ts
/** Joins two things. */
export function join(a: string): string;
export function join(a: any) { return a }
export const api = { get() {}, put: () => 1 };
export type Id = string;
enum Colour { Red }
namespace Tools { export function saw() {} }
class Box {
  size = 1;
  @logged
  open = () => {};
  @logged
  close() {}
}
export default function () {}
#- a.test.ts
describe('a box', () => { it('opens, wide', () => {}) })
""")
    symbols = project.symbols()
    assert {name: symbol["kind"] for name, symbol in symbols.items() if "::" in name} == {
        "a.test.ts::a box": "module",
        "a.test.ts::a box.opens wide": "function",
        "a.ts::join": "function",
        "a.ts::api": "variable",
        "a.ts::api.get": "method",
        "a.ts::api.put": "method",
        "a.ts::Id": "type",
        "a.ts::Colour": "enum",
        "a.ts::Colour.Red": "variable",
        "a.ts::Tools": "module",
        "a.ts::Tools.saw": "function",
        "a.ts::Box": "class",
        "a.ts::Box.size": "variable",
        "a.ts::Box.open": "method",
        "a.ts::Box.close": "method",
        "a.ts::default": "function",
    }
    assert symbols["a.ts::join"]["doc"] == "Joins two things."
    assert (symbols["a.ts::Box.close"]["start_line"], symbols["a.ts::Box.close"]["end_line"]) == (12, 13)


def test_script_blocks_of_vue_and_svelte(check):
    check("""
#- cart.ts
export function total() {}
#- Cart.vue
<template><p>{{ total() }}</p></template>
// ^ calls cart.ts::total
<!-- <script>function ghost() {}</script> -->
<script setup lang="ts" generic="T extends Array<string>">
import { total } from './cart';
function refresh() { total() }
// ^ calls cart.ts::total
</script>
#- App.svelte
<script context="module">export function load() {}</script>
<h1>é</h1>
<script>
import Cart from './Cart.vue';
// ^ imports Cart.vue
load();
// ^ calls load
</script>
""")


def test_names_do_not_bind_across_languages(check):
    check("""
#- web/queue.ts
export function put() {}
#- app.py
import queue
def f(q): q.put()
# ^ nothing
""")


def test_wrappers_and_hooks(check):
    check("""
#- Card.tsx
function Card() {}
export default connect(state)(Card);
#- Lazy.tsx
export default function Slow() {}
#- api.js
exports.list = asyncHandler(async () => work());
// ^ calls work
function work() {}
#- page.tsx
import Card from './Card';
import { list } from './api';
import type { Mocked } from 'vitest';
const Lazy = React.lazy(() => import('./Lazy'));
const api = { users: { all() {} } };
class Service { save() {} }
function Page({ save }, fake: Mocked<Service>) {
  const login = useCallback(() => {}, []);
  login(); list(); api.users.all();
  // ^ calls Page.login, api.js::list, api.users.all
  save();
  // ^ possibly calls Service.save
  fake.save();
  // ^ possibly calls Service.save
  return <><Card /><Lazy /></>;
  // ^ likely calls Card.tsx::Card, Lazy.tsx::Slow
}
""")


def test_package_in_the_repository_does_not_hide_a_module_of_node(check):
    check("""
#- examples/p/package.json
{ "name": "path", "main": "i.js" }
#- examples/p/i.js
export function join() {}
#- a.js
import { join } from 'path';
join();
// ^ nothing
""")


def test_keys_props_patterns_and_strings_use_the_fields_of_the_expected_type(check):
    check("""
#- types.ts
export interface User { email: string; home: { city: string }; pets: Pet[] }
export type Pet = { name: string; age?: number };
export type Page<T> = { items: T[] };
export enum Role { Admin }
export class Mailer { constructor(private readonly host: string, port: number) {} }
export function save(user: Partial<User>) {}
export const Card = ({ name }: Pet) =>
// ^ references Pet, Pet.name
  name;
// ^ references Pet.name
#- use.tsx
import { User, Pet, Page, Role, Mailer, save, Card } from './types';
save({
  email: '',
// ^ references types.ts::User.email
  home: {
    city: '',
// ^ references types.ts::User.home.city
  },
  pets: [{ name: '', ...(old && { age: 1 }) }],
// ^ references types.ts::User.pets, types.ts::Pet.name, types.ts::Pet.age
});
async function pets(name): Promise<Pet[]> {
  return names.concat([{ age: 1 }]) || [{ name }];
// ^ references types.ts::Pet.name
}
function each(page: Page<User>, mailer: Mailer, table: { [id: string]: Pet }) {
  for (const { home: { city } } of page.items) {}
// ^ references types.ts::Page.items, types.ts::User.home, types.ts::User.home.city
  mailer.host; mailer.port; Role.Admin;
// ^ references types.ts::Mailer.host, types.ts::Role, types.ts::Role.Admin
  Object.values(table).map((pet) => pet['age']);
// ^ references types.ts::Pet.age
  const draft = { email: '' };
// ^ likely references types.ts::User.email
  save(draft);
  console.log({ email: '' }, <input name="a" />);
// ^ references
  jest.spyOn(mailer, 'host');
// ^ references types.ts::Mailer.host
}
<Card name="a" key="b" />;
// ^ references types.ts::Pet.name
({ age: 1 }) satisfies Pet;
// ^ references types.ts::Pet, types.ts::Pet.age
type Contact = Pick<User, 'email'> | Pet['age'];
// ^ references types.ts::User, types.ts::User.email, types.ts::Pet, types.ts::Pet.age
const make: () => Promise<Pet> = async () => ({ age: 1 });
// ^ references types.ts::Pet, types.ts::Pet.age
declare function load(): Promise<Pet>;
function adopt(names: string[], pet: Awaited<ReturnType<typeof load>>) {
  const pets = names.map((name) => ({ name })), more = [];
// ^ likely references types.ts::Pet.name
  more.push({ age: pet.name });
// ^ references types.ts::Pet.name
// ^ likely references types.ts::Pet.age
  save({ pets }); save({ pets: more });
}
type Stored<T> = { [K in keyof T]: T[K] } & { id: string };
const stored: Stored<Pet> = { age: 1 };
// ^ references Stored, types.ts::Pet, types.ts::Pet.age
class Dog implements Pet {
  name = '';
// ^ references types.ts::Pet.name
}
#- pet.test.ts
import { Pet } from './types';
declare const shop: { find(): Promise<Pet> };
jest.spyOn(shop, 'find').mockResolvedValueOnce(null)
  .mockResolvedValue({ age: 1 });
// ^ references types.ts::Pet.age
expect(await shop.find()).toEqual(expect.objectContaining({ name: '' }));
// ^ references shop
// ^ likely references types.ts::Pet.name
""")


def test_a_member_that_is_omitted_and_added_again_is_the_new_one(check):
    check("""
#- a.ts
interface Book { id: number; title: string }
type Draft = Omit<Book, 'id'> & { id: null };
type Saved<T> = Omit<T, 'id'> & { at: Date };
function show(draft: Draft, saved: Saved<Book>) {
  draft.id;
  //    ^ references Draft.id
  draft.title;
  //    ^ references Book.title
  saved.title;
  //    ^ references Book.title
}
""")


def test_a_tag_narrows_a_union_of_any_size(check):
    check("""
#- a.ts
type Base = { at: Date };
type Saved = Base & { type: 'saved'; id: string };
interface Lost { type: 'lost'; id: string }
type Change = Saved | Lost;
type Any = { type: 'a'; id: 1 } | { b: 1 } | { c: 1 } | { d: 1 } | { e: 1 } | { f: 1 } | Change;
type Signed = (Lost & { by: string }) | Saved;
const signed: Signed =
  { type: 'lost', id: '', by: '' };
// ^ references Lost.type, Lost.id, Signed.by
function apply(change: Change, any: Any) {
  if (change.type === 'saved')
    change.id + change.at;
// ^ references Saved.id, Base.at
  switch (any.type) {
    case 'lost':
      any.id;
// ^ likely references Lost.id
  }
  apply({ type: 'lost', id: '' });
// ^ references Lost.type, Lost.id
}
""")


def test_members_that_the_language_calls(check):
    check("""
#- chart.ts
export function draw() {}
#- a.ts
class Pen { lift() {} }
class Box {
  get size() { return 1; }
  set size(value) {}
  *[Symbol.iterator](): Iterator<Pen> {}
  [Symbol.dispose]() {}
  async [Symbol.asyncDispose]() {}
}
async function use(box: Box) {
  box.size;
// ^ references Box.size
  box.size += 1;
// ^ references Box.size, Box.size#2
  for (const pen of box) pen.lift();
// ^ references Box.[Symbol.iterator]
// ^ calls Pen.lift
  [...box];
// ^ references Box.[Symbol.iterator]
  using first = box;
// ^ references Box.[Symbol.dispose]
  await using second = box;
// ^ references Box.[Symbol.asyncDispose]
  import('./chart').then(({ draw }) => draw());
// ^ calls chart.ts::draw
}
""")


def test_current_syntax_parses_whole(project, check):
    check("""
#- pen.ts
export class Pen { lift() {} [Symbol.dispose]() {} }
#- a.tsx
import defer * as pens from './pen';
import source module from './a.wasm';
export type * from './pen';
export { data } from './d.json' with { type: 'json' };
interface Source<out T> { take(): T }
class Sink<in T, in out U> { static accessor count = 0; private accessor pen: pens.Pen; }
function first<const T>(items: T[], others: import('./pen').Pen[]) {}
const Title = styled.h1<Source<1>>`color: red`;
// ^ references Source
const text = `<b>` + "export type * from" + <p>Salt & pepper</p>;
async function go(source: Source<pens.Pen>, all: pens.Pen[]) {
  using pen: pens.Pen = source.take(), other = pen;
// ^ calls Source.take
  for (await using each of all) each.lift();
// ^ calls pen.ts::Pen.lift
// ^ references pen.ts::Pen.[Symbol.dispose]
  (await import.defer('./pen')).Pen;
// ^ references pen.ts::Pen
}
""")
    symbols = project.symbols()
    assert symbols["a.tsx::Source"]["signature"] == "interface Source<out T>"
    assert {"a.tsx::Sink.count", "a.tsx::Sink.pen", "a.tsx::first"} <= symbols.keys()
    assert not project.services.open_index()[1].read(lambda graph, _: [f for f in graph.files() if f.problem])


def test_a_member_may_be_named_like_a_modifier(project):
    project.write("a.ts", "interface Paper { abstract: string }\nabstract class Column { accessor = 1; abstract?: X }")
    assert sorted(project.symbols()) == [
        "a.ts",
        "a.ts::Column",
        "a.ts::Column.abstract",
        "a.ts::Column.accessor",
        "a.ts::Paper",
        "a.ts::Paper.abstract",
    ]


def test_keys_of_an_object_of_constants_are_symbols(project):
    project.load("""
#- keys.ts
export const T = { APP: { SAVE: "app.save", STOP: "app.stop" }, OK: 1 };
export const Status = { Paid: "paid" } as const;
export const options = { retries: 3 };
export const TYPED: Record<string, string> = { a: "b" };
export function local() { const INNER = { A: 1 }; return INNER.A; }
#- use.ts
import { T, Status } from "./keys";
export const title = () => T.APP.SAVE + Status.Paid;
""")
    keys = ["T", "T.APP", "T.OK", "T.APP.SAVE", "T.APP.STOP", "Status", "Status.Paid", "options", "TYPED", "local"]
    assert {name for name in project.symbols() if name.startswith("keys.ts::")} == {f"keys.ts::{key}" for key in keys}
    users = {key: [c["name"] for c in project.impact(key).data["callers"]] for key in ("SAVE", "STOP", "Paid")}
    assert users == {"SAVE": ["title"], "STOP": [], "Paid": ["title"]}
