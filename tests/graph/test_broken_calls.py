"""In each sample, «old|new» is the edit. Just the lines that are marked must be listed, as broken or as doubts."""

import re

import pytest

SAMPLES = {
    "python arguments": """
#- lib.py
def f(«a, b|a, c», d=0): ...
def g(a, «b=1|*, b=1»): ...
def swap(«a, b|b, a»): ...
def typed(a«|: int») «|-> str»: ...
def more(a«|, b»): ...
class K:
    def m(self, a«|, b»): ...
    @classmethod
    def make(cls, a«|, b=1»): ...
    «|@staticmethod»
    def lone(self): ...
#- use.py
from lib import f, g, swap, typed, more, more as again, K
def renamed(): f(1, 2)
def by_old_name(): f(1, b=2)  # BROKEN
def by_other_name(): f(1, 2, d=3)
def now_a_keyword(): g(1, 2)  # BROKEN
def as_a_keyword(): g(1, b=2)
def swapped(): swap(1, 2)  # BROKEN
def named(): swap(a=1, b=2)
def annotated(): typed("1")
def short(): more("a, b")  # BROKEN
def aliased(): again(1)  # BROKEN
def spread(xs): more(*xs)  # DOUBT
def mended(): more(«1|1, 2»)
def half_mended(): more(«1|1, 2, 3»)  # BROKEN
def bound(k: K): k.m(1)  # BROKEN
def unbound(k: K): K.m(k, «1|1, 2»)
def made(): K.make(1)
def static(k: K): k.lone()  # BROKEN
def long():
    more(  # BROKEN
        [1, 2],  # a, b
    )
""",
    "rails": """
#- story.rb
class Story < ActiveRecord::Base
  scope :top, «-> |->(count) »{ all }
  scope :by, ->(user«|, since») { all }
  scope :near, ->(place«|, miles = 1») { all }
end
class PingJob < ActiveJob::Base
  def perform(id«|, at»); end
end
#- app/views/stories/index.html.haml
%p(id="a")= Story.top.size  # BROKEN
= Story.by 1  # BROKEN
= Story.near(1)
- PingJob.perform_later(1)  # BROKEN
""",
    "python constructors": """
#- lib.py
from dataclasses import dataclass, field
from typing import NamedTuple
from pydantic import BaseModel, Field
@dataclass
class Point:
    x: int
    «|y: int»
@dataclass
class Pixel(Point):
    colour: str
@dataclass
class Tagged:
    x: int
    «|tags: list = field(default_factory=list)»
class Pair(NamedTuple):
    «left|first»: int
class User(BaseModel):
    name: str
    «|age: int = Field(gt=0)»
class Plain:
    «pass|def __init__(self, x): ...»
class Heir(Plain): ...
class Own(Plain):
    def __init__(self): ...
class Base:
    def __init__(self, a«|, b»): ...
class Child(Base):
    def __init__(self):
        super().__init__(1)  # BROKEN
class Grandchild(Child): ...
class Lost:
    «def __init__(self, a=0): ...|pass»
#- use.py
from lib import *
def point(): Point(1)  # BROKEN
def pixel(): Pixel(1, "red")  # BROKEN
def tagged(): Tagged(1)
def pair(): Pair(1)
def named_pair(): Pair(left=1)  # BROKEN
def user(): User(name="a")  # BROKEN
def plain(): Plain()  # BROKEN
def heir(): Heir()  # BROKEN
def own(): Own()
def grandchild(): Grandchild()
def lost(): Lost(1)  # BROKEN
def still_made(): Lost()
def only_named(p: Point) -> Plain: ...
""",
    "python properties": """
#- lib.py
class Cart:
    «|@property»
    def total(self): ...
    «@property|»
    def size(self): ...
#- use.py
from lib import Cart
def called(c: Cart): c.total()  # BROKEN
def mended(c: Cart): c.total«()|»
def read(c: Cart): return c.size  # BROKEN
def also_mended(c: Cart): return c.size«|()»
""",
    "python overrides": """
#- a.py
class Base:
    def renamed(self, «a|b»): ...
    def longer(self, a«|, b»): ...
class Sub(Base):
    def renamed(self, a): ...
    def longer(self, a): ...  # BROKEN
class Open(Base):
    def longer(self, *args): ...
""",
    "python decorator": """
#- a.py
from injector import inject
«|@inject»
def f(a«|, db»): ...
def g(): f(1)  # DOUBT
""",
    "typescript": """
#- lib.ts
export function f(«a|b»: number, m?: Map<string, number>) {}
export const g = async (a: number«|, b: string») => {};
export function less(a: number«, b: number|») {}
export function typed(a: «number|string») {}
export class A { «|constructor(private x: number) {}» }
export class B extends A {}
export class C { «|get »size() { return 1 } }
#- use.ts
import { f, g, less, typed, A, B, C } from './lib';
function renamed() { f(1, new Map<string, number>()) }
function short() { g(1) }  // BROKEN
function long() { less(1, 2) }  // BROKEN
function literal() { typed(1) }  // BROKEN
function variable(n: number) { typed(n) }  // DOUBT
function a() { new A() }  // BROKEN
function b() { new B() }  // BROKEN
function c(x: C) { x.size() }  // BROKEN
""",
    "java": """
#- A.java
class A {
  «|A(int x) {}»
  void renamed(int «a|b») {}
  void more(java.util.Map<String, Integer> a«|, int b») {}
  void many(«int a|int... a») {}
  void typed(«int|long» a) {}
}
#- R.java
record R(int a«|, int b») {}
#- B.java
class B {
  void make() { new A(); }  // BROKEN
  void one(A a) { a.renamed(1); }
  void two(A a) { a.more(null); }  // BROKEN
  void three(A a) { a.many(1); }
  void four(A a, int n) { a.typed(n); }  // DOUBT
  void five() { new R(1); }  // BROKEN
}
""",
    "c#": """
#- A.cs
public class A {
  «|public A(int x) {}»
  public void F(int «a|b») {}
  public int Size«() { return 1; }| { get { return 1; } }»
}
public static class E { public static void G(this A a«|, int n») {} }
#- B.cs
class B {
  void Make() { new A(); }  // BROKEN
  void One(A a) { a.F(1); }
  void Two(A a) { a.F(a: 1); }  // BROKEN
  void Three(A a) { a.G(); }  // BROKEN
  void Four(A a) { E.G(a«|, 1»); }
  void Five(A a) { a.Size(); }  // BROKEN
}
""",
    "go": """
#- a.go
package p
func f(«a|c», b int) {}
func g(a«|, b» int) {}
type P struct {
	X int
	«|Y int»
}
#- b.go
package p
func one() { f(1, 2) }
func two() { g(1) }  // BROKEN
func three() P { return P{1} }  // BROKEN
func four() P { return P{X: 1} }
func five() []P { return []P{{X: 1}, {X: 2}, {X: 3}} }
""",
    "rust": """
#- lib.rs
pub struct P { x: i32«|, y: i32» }
impl P {
    fn m(&self, «a|b»: i32) {}
    fn n(&self«|, a: i32») {}
}
fn one(p: &P) { p.m(1); P::m(p, 1); }
fn two(p: &P) { p.n(); }  // BROKEN
fn three() -> P { P { x: 1 } }  // BROKEN
fn four(p: P) -> P { P { x: 1, ..p } }
""",
    "c and c++": """
#- a.c
static void f(«void|int a») {}
static void g(char *«a|b») {}
void one(void) { f(); }  // BROKEN
void two(void) { g("x"); }
#- pen.hpp
class Pen { public: «|Pen(int width) {}» void draw(int a«|, int b = 0»); };
#- pen.cpp
#include "pen.hpp"
void Pen::draw(int a«|, int b») {}
void three(Pen& p) { p.draw(1); }
void four() { new Pen(); }  // BROKEN
""",
    "ruby without brackets": """
#- a.rb
class K
  def initialize a«|, b»
  end
  def ready?«|(at)»
  end
  def total a«|, b = 1»
  end
  def with(«opts|options»); end
  def one
    ready?  # BROKEN
    self.ready? «|1»
    total = self.total 1
    with a: 1, b: «1|2»
    with(:a => 1, :b => «1|2»)
    K.new 1  # BROKEN
    K.new 1«|, 2»
    self.note = note  # BROKEN
    note
  end
  attr_«accessor|reader» :note
  alias done? ready?  # DOUBT
end
""",
    "a script with no extension": """
#- lib.py
def f(a«|, b»): ...
#- tool
#!/usr/bin/env python3
from lib import f
f(1)  # BROKEN
""",
    "a namesake on the same line": """
#- a.py
class Feed:
    «rules|filters» = ""
#- b.py
from a import Feed
class Copy:
    rules = ""
def copy(to: Copy, feed: Feed):
    to.rules = feed.rules  # BROKEN
""",
    "kotlin, php and ruby": """
#- a.kt
fun f(«a|b»: Int, c: Int = 0) {}
fun one() { f(1) }
fun two() { f(a = 1) }  // BROKEN
class Mailer @Inject constructor(val host: String«|, val port: Int»)
fun String.each(«|step: Int, »block: () -> Unit) {}
fun String.once(«|step: Int = 1, »block: () -> Unit) {}
fun three() = Mailer("a")  // BROKEN
fun four() = "a".each { }  // BROKEN
fun five() = "a".once { }
#- a.php
<?php
function g($a«|, $b») {}
function h($«a|b») {}
function one() { g(1); }  // BROKEN
function two() { h(1); }
function v(«$a|...$rest») {}
function three() { v(a: 1); }
interface I { function run($a«|, $b»); }
trait T { function log() {} }
class A implements I {
    use T;
    function run($a) {}  // BROKEN
    «function log() {}|»
}
#- a.rb
class K
  def m(a, «b|c»: 1); end
  def one() m(1, b: 2) end  # BROKEN
  def two() m(1) end
end
""",
    "kotlin that the grammar lacks": """
#- a.kt
open class Base { open fun go(«x|y»: Int) {} }
class Client { «|fun ping() {} »}
«fun Client.ping() {}|»
context(log: Log)
fun save(value: Int«|, at: Int») {}
fun send(done: () -> Unit«|, tries: Int = 1») {}
data class Note(val «id|key»: Int)
«|private »fun hidden() {}
interface Job { fun run(a: Int«|, b: Int = 0») }
#- b.kt
class Task : Job {
    override fun run(a: Int) {}  // BROKEN
}
fun stillFits(job: Job) { job.run(1) }
fun outside() { hidden() }  // BROKEN
class Sub : Base() { override fun go(x: Int) {} }
fun moved(c: Client) { c.ping() }
fun short() { save(value = 1) }  // BROKEN
fun trailing() { send { } }  // BROKEN
fun byPosition(n: Note) { val (a) = n }
fun byName(n: Note) = n.id  // BROKEN
""",
    "components": """
#- Field.vue
<script setup lang="ts">
«defineProps<{ size: number }>()|interface Props { size: number }; defineProps<Props>()»
const «model|value» = defineModel()
</script>
#- Tag.svelte
<script>
let { «errors|errors: problems», «gone|other: another» } = $props()
</script>
#- Form.svelte
<script>import Tag from "./Tag.svelte"</script>
<Tag errors={1} />
<Tag errors={1} gone={1} /> BROKEN
#- Form.vue
<script setup>
import Field from "./Field.vue"
const «box|panel» = ref()
</script>
<template>
  <Field :size="1" v-model="x" />
  <div ref="box" /> BROKEN
</template>
#- Sum.vue
<template>{{ total }}</template>
<script>
export default { «data: () => ({ total: 1 })|computed: { total() { return 1 } }» }
</script>
""",
}


def lines_of(entries):
    """An override has no lines of its own."""
    return {(e["path"], n) for e in entries for n in [line["line"] for line in e["lines"]] or [e["start_line"]]}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_call_is_broken_only_if_its_arguments_no_longer_fit(project, name):
    project.load(re.sub(r"«(.*?)\|(.*?)»", r"\1", SAMPLES[name])).commit()
    project.load(re.sub(r"«(.*?)\|(.*?)»", r"\2", SAMPLES[name]))
    marked = {
        mark: {
            (path, number)
            for path in project.files()
            for number, line in enumerate((project.root / path).read_text().split("\n"), 1)
            if line.endswith(mark)
        }
        for mark in ("BROKEN", "DOUBT")
    }
    reply = project.impact(budget=20_000).data
    doubts = [caller for caller in reply["callers"] if ", which " in caller["why"]]
    assert {"BROKEN": lines_of(reply["broken"]), "DOUBT": lines_of(doubts)} == marked


def test_the_reason_names_what_is_wrong_with_the_call(project):
    project.load("#- a.py\ndef f(a): ...\ndef g(): f(1)\n").commit().load("#- a.py\ndef f(a, b): ...\ndef g(): f(1)\n")
    assert "- a.py::g (2): calls f, which needs `b`\n  2\tdef g(): f(1)\n" in project.impact().markdown


def test_json_has_every_broken_line_of_a_function(project):
    project.load("#- a.py\ndef f(): ...\ndef g():\n" + "    f()\n" * 10).commit()
    project.write("a.py", "def f(a): ...\ndef g():\n" + "    f()\n" * 10)
    (entry,) = project.impact().data["broken"]
    assert [line["line"] for line in entry["lines"]] + entry["more_lines"] == list(range(3, 13))


def test_a_call_known_by_name_alone_is_not_listed_for_each_changed_namesake(project):
    def load(parameters):
        return project.load("#- a.py\n" + "".join(f"class C{n}:\n    def run({parameters}): ...\n" for n in range(40)))

    load("self").load("#- b.py\ndef g(job): job.run()\n").commit()
    assert 1 <= len(load("self, at").impact(budget=20_000).data["possible_callers"]) <= 10


def test_a_staged_diff_is_judged_by_what_is_staged(project):
    project.load("#- tax.py\ndef vat(n): ...\n#- cart.py\nfrom tax import vat\ndef total(): vat(1)\n").commit()
    project.load("#- tax.py\ndef vat(n, k): ...\n").git("add", "tax.py")
    project.load("#- tax.py\ndef vat(n, k, j): ...\n#- cart.py\nfrom tax import vat\n\ndef total(): vat(1, 2, 3)\n")
    reply = project.impact(diff="staged")
    assert "now `def vat(n, k)`" in reply.markdown
    assert lines_of(reply.data["broken"]) == {("cart.py", 2)}
    assert project.impact().data["broken"] == []
