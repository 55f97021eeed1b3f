"""Call edges in Python. See carets.py for the notation."""

import pytest


def test_alias_is_followed_but_a_shadowing_parameter_is_not(check):
    check("""
#- shop/tax.py
def vat(net): ...
#- shop/cart.py
from .tax import vat as levy
def total(net): return levy(net)
#                      ^ calls shop/tax.py::vat
def quote(levy): return levy(1)
#                       ^ nothing
def each(nets): return [levy(1) for levy in nets]
#                       ^ nothing
later = lambda levy: levy(1)
#                    ^ nothing
def bulk(nets): return [f(nets) for f in (levy,)]
#                       ^ likely calls shop/tax.py::vat
""")


def test_unknown_receiver_gets_no_confident_edge_and_never_a_test_fake(check):
    check("""
#- app.py
class Disk:
    def flush(self): ...
def go(dev): dev.flush()
#                ^ possibly calls Disk.flush
#- tests/test_app.py
class FakeDev:
    def flush(self): ...
""")


def test_every_form_of_module_import(check):
    check("""
#- shop/__init__.py
#- shop/tax.py
def rate(): ...
#- tax.py
def rate(): ...
#- app.py
from shop import tax as t
# ^ imports shop/tax.py
import tax as plain
# ^ imports tax.py
import shop.tax
# ^ imports shop/tax.py
t.rate()
# ^ calls shop/tax.py::rate
plain.rate()
# ^ calls tax.py::rate
shop.tax.rate()
# ^ calls shop/tax.py::rate
def local():
    from shop.tax import rate
    # ^ imports shop/tax.py
    rate()
    # ^ calls shop/tax.py::rate
""")


def test_apps_with_the_same_names_stay_apart(check):
    check("""
#- apps/a/jobs.py
def run(): ...
#- apps/a/main.py
from jobs import run
run()
# ^ calls apps/a/jobs.py::run
#- apps/b/jobs.py
def run(): ...
run()
# ^ calls run
""")


def test_source_roots_and_namespace_packages(check):
    check("""
#- src/pkg/__init__.py
from .core.engine import start
#- src/pkg/core/engine.py
def start(): ...
#- services/billing/invoices/__init__.py
def send(): ...
#- tests/test_it.py
import pkg, invoices
from pkg.core import engine
pkg.start()
# ^ calls src/pkg/core/engine.py::start
engine.start()
# ^ calls src/pkg/core/engine.py::start
invoices.send()
# ^ likely calls services/billing/invoices/__init__.py::send
""")


def test_hatch_package_may_end_in_a_slash(check):
    check("""
#- pyproject.toml
tool.hatch.build.targets.wheel.packages = ["python/shop/"]
#- python/shop/__init__.py
def total(): ...
#- app.py
from shop import total
total()
# ^ calls python/shop/__init__.py::total
""")


def test_root_that_is_itself_a_package(check):
    check("""
#- __init__.py
#- a.py
def f(): ...
#- json.py
def loads(): ...
#- b.py
import json
from project.a import f
f()
# ^ calls a.py::f
json.loads()
# ^ nothing
""")


def test_external_names_do_not_bind_to_the_project(check):
    check("""
#- lib/tools/__init__.py
#- lib/tools/queue.py
class Queue:
    def put(self): ...
    def close(self): ...
    def append(self): ...
    def get(self): ...
#- tests/fixtures/requests.py
def get(): ...
#- lib/tools/app.py
import queue, requests, threading
from unittest import TestCase
queue.Queue().put()
# ^ nothing
requests.get()
# ^ nothing
threading.Thread().close()
# ^ nothing
with open("f") as f: f.close()
#                      ^ nothing
items = []
items.append(1)
# ^ nothing
class Case(TestCase):
    def go(self): self.close()
    #                  ^ nothing
#- web/queue.ts
export function put() {}
""")


def test_wildcards_reexports_and_all(check):
    check("""
#- pkg/__init__.py
from .a import *
from .b import *
from . import c
#- pkg/a.py
from .b import *
__all__ = ["listed"]
__all__ += ["added"]
def listed(): ...
def added(): ...
def unlisted(): ...
#- pkg/b.py
from .a import *
def public(): ...
#- pkg/c.py
def inner(): ...
#- app.py
from pkg import *
listed(), added(), public(), c.inner()
# ^ calls pkg/a.py::listed, pkg/a.py::added, pkg/b.py::public, pkg/c.py::inner
unlisted()
# ^ possibly calls pkg/a.py::unlisted
""")


def test_callbacks_decorators_and_annotations_are_references(check):
    check("""
#- app.py
LIMIT = 3
class Order:
    @property
    def size(self): ...
def audited(f): ...
def do_sync(): ...
@audited
# ^ references audited
def pay(order: "Order"):
#               ^ references Order
    parser.set_defaults(func=do_sync)
    #                        ^ references do_sync
    return order.size > LIMIT
    #            ^ references Order.size, LIMIT
""")


def test_decorator_belongs_to_what_it_decorates(project):
    project.write("app.py", "def audited(f): ...\n@audited\ndef pay(): ...\n")
    assert project.edges("references") == [("app.py::pay", "app.py::audited")]


def test_inheritance_super_and_overrides(check):
    check("""
#- app.py
from typing import Protocol
class Runs(Protocol):
    def run(self): ...
class Base:
    def run(self): ...
    def stop(self): ...
    def __hide(self): ...
class Left(Base): ...
#          ^ inherits Base
class Right(Base):
    def stop(self): ...
class Both(Left, Right, Runs):
# ^ inherits Left, Right
# ^ implements Runs
    def run(self):
    #   ^ overrides Base.run, Runs.run
        super().run()
        # ^ calls Base.run
        self.stop()
        # ^ calls Right.stop
    def __hide(self): ...
    #   ^ overrides
def go(base: Base): base.stop()
#                        ^ calls Base.stop
""")


def test_constructors(check):
    check("""
#- app.py
class Own:
    def __init__(self): ...
    def __call__(self): ...
    @classmethod
    def make(cls): return cls()
    #                     ^ likely calls Own.__init__
class Heir(Own):
    def only_here(self): ...
own = Own()
# ^ calls Own.__init__
# ^ references Own
def f():
    Heir()
    # ^ calls Heir
    # ^ references Own.__init__
    own()
    # ^ likely calls Own.__call__
    Heir.make().only_here()
    # ^ calls Own.make
    # ^ likely calls Heir.only_here
""")


def test_types_flow_through_fields_results_and_containers(check):
    check("""
#- db.py
class Row:
    def save(self): ...
class Other:
    def save(self): ...
#- app.py
from contextlib import contextmanager
from typing import Callable, Dict, Generic, List, Optional, Tuple, Type, TypeVar, cast
from db import Other, Row
T = TypeVar("T")
Rows = List[Row]
class Box(Generic[T]):
    def take(self) -> T: ...
class RowBox(Box[Row]): ...
def first[U](items: list[U]) -> U: ...
def make(): return Row()
@contextmanager
def opened(): yield Row()
class Table:
    declared: Optional["Row"]
    def __init__(self, given: Row):
        self.given = given
        self.by_name: Dict[str, Row] = {}
    def fields(self):
        self.declared.save()
        # ^ calls db.py::Row.save
        self.given.save()
        # ^ likely calls db.py::Row.save
        self.by_name["x"].save()
        # ^ calls db.py::Row.save
        for name, row in self.by_name.items(): row.save()
        # ^ calls db.py::Row.save
def flows(rows: Rows, box: RowBox, pair: Tuple[Other, Row], kind: Type[Row], factory: Callable[[], Row], x, *more: Row):
    for number, row in enumerate(reversed(rows)): row.save()
    # ^ calls db.py::Row.save
    box.take().save()
    # ^ calls Box.take, db.py::Row.save
    first(rows).save()
    # ^ calls first, db.py::Row.save
    pair[1].save()
    # ^ calls db.py::Row.save
    factory().save()
    # ^ calls db.py::Row.save
    kind().save()
    # ^ calls db.py::Row, db.py::Row.save
    cast(Row, x).save()
    # ^ calls db.py::Row.save
    more[0].save()
    # ^ calls db.py::Row.save
    make().save()
    # ^ calls make
    # ^ likely calls db.py::Row.save
    with opened() as row:
        row.save()
        # ^ likely calls db.py::Row.save
""")


def test_the_reaching_assignment_decides(check):
    check("""
#- app.py
class A(Exception):
    def go(self): ...
class B:
    def go(self): ...
def f(flag, thing):
    x = A()
    x.go()
    # ^ likely calls A.go
    x = B()
    x.go()
    # ^ likely calls B.go
    if flag:
        x = A()
    x.go()
    # ^ likely calls A.go, B.go
    x = thing
    x.go()
    # ^ possibly calls A.go, B.go
    if isinstance(thing, B):
        thing.go()
        # ^ calls B.go
    thing.go()
    # ^ possibly calls A.go, B.go
    if not isinstance(thing, A):
        return
    thing.go()
    # ^ calls A.go
    try: ...
    except A as error: error.go()
    # ^ calls A.go
    match flag:
        case B() as b: b.go()
        # ^ calls B.go
        case [f]: f()
        # ^ nothing
""")


def test_scopes(check):
    check("""
#- app.py
def helper(): ...
class Tool:
    def use(self): ...
_shared = None
class Host:
    def helper(self): ...
    def run(self):
        helper()
        # ^ calls helper
def outer():
    def inner(): return later()
    #                   ^ calls outer.later
    def later(): ...
def start():
    global _shared
    _shared = Tool()
def use(): _shared.use()
#                  ^ likely calls Tool.use
""")


def test_super_with_arguments_and_super_that_reaches_no_class(check):
    check("""
#- app.py
class Top:
    def go(self): ...
class Middle(Top):
    def __init__(self): super().__init__()
    #                           ^ nothing
    def go(self): ...
class Bottom(Middle):
    def __init__(self): super(Middle, self).go()
    #                                       ^ calls Top.go
""")


def test_wrappers_enum_members_and_loops(check):
    check("""
#- app.py
import enum, functools
class Colour(enum.Enum):
    RED = 1
    def hex(self): ...
class Paint:
    def hex(self): ...
def slow(n): ...
fast = functools.lru_cache(slow)
def use(more):
    fast(1)
    # ^ likely calls slow
    functools.partial(slow, 1)()
    # ^ calls slow
    Colour.RED.hex()
    # ^ calls Colour.hex
    node = Colour.RED
    while more:
        node.hex()
        # ^ likely calls Colour.hex, Paint.hex
        node = Paint()
""")


def test_call_line_is_that_of_the_name(check):
    check("""
#- app.py
class Query:
    def where(self): return self
    def all(self) -> list: ...
print(*Query()
    .where()
    # ^ calls Query.where
    .all())
    # ^ likely calls Query.all
""")


def test_cyclic_imports_and_bases_terminate(check):
    check("""
#- a.py
import b
from b import ping, loop
class Foo(b.Foo):
    def own(self): self.own()
    # ^ calls Foo.own
def pong(): return ping()
pong().anything(), loop()
# ^ calls pong
#- b.py
import a
from a import loop
class Foo(a.Foo): ...
def ping(): return a.pong()
""")


@pytest.mark.slow
def test_deep_and_long_code_does_not_overflow(project):
    project.write("deep.py", "def f(): ...\nx = " + "(" * 5000 + "f()" + ")" * 5000 + "\nx.y()\n")
    project.write("sum.py", "from deep import f\nx = " + " + ".join(["f()"] * 2000) + "\nx.y()\n")
    project.write("chain.py", "class Q:\n  def n(self): return self\nQ()" + "\\\n.n()" * 2000 + "\n")
    project.write(
        "locals.py", "def g():\n v0 = g\n" + "".join(f" v{n + 1} = v{n}\n" for n in range(3000)) + " v3000()\n"
    )
    project.write(
        "heirs.py", "class C0:\n def m(self): ...\n" + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(2000))
    )
    assert project.index().data["skipped"] == []
    assert project.callers("deep.py::f") == ["deep.py::x", "sum.py::x"]
    assert len(project.callers("chain.py::Q.n")) == 2000


def test_private_name_resolves_only_in_its_own_class(check):
    check("""
#- a.py
class Base:
    def __hidden(self): ...
    def run(self): self.__hidden()
    #                   ^ calls Base.__hidden
class Sub(Base):
    def run(self): self.__hidden()
    #                   ^ possibly calls Base.__hidden
""")


def test_statements_and_operators_use_the_special_methods_of_a_known_instance(check):
    check("""
#- bag.py
class Cursor:
    def __next__(self): ...
class Bag:
    def __init__(self): ...
    def __enter__(self): ...
    def __exit__(self, *error): ...
    async def __aenter__(self): ...
    async def __aexit__(self, *error): ...
    def __iter__(self): return Cursor()
    def __len__(self): ...
    def __repr__(self): ...
    def __eq__(self, other): ...
    def __add__(self, other): ...
    def __rmul__(self, other): ...
    def __neg__(self): ...
    def __contains__(self, item): ...
    def __getitem__(self, key): ...
    def __setitem__(self, key, value): ...
    def __delitem__(self, key): ...
async def use(bag: Bag, kind: type[Bag], other):
    with bag as opened, other: ...
    # ^ references Bag.__enter__, Bag.__exit__
    async with bag: ...
    # ^ references Bag.__aenter__, Bag.__aexit__
    for item in bag: ...
    # ^ references Bag.__iter__
    # ^ likely references Cursor.__next__
    if not bag: print(f"{bag}")
    # ^ references Bag.__len__, Bag.__repr__
    len(bag), other.str(bag)
    # ^ references Bag.__len__
    1 != bag, 1 not in bag, bag is None
    # ^ references Bag.__eq__, Bag.__contains__
    2 * bag, -bag, bag - 1
    # ^ references Bag.__rmul__, Bag.__neg__
    bag += 1
    # ^ references Bag.__add__
    bag[0] = 1
    # ^ references Bag.__setitem__
    bag[0] += 1
    # ^ references Bag.__getitem__, Bag.__setitem__
    del bag[0]
    # ^ references Bag.__delitem__
    kind[0], kind == 1, len(kind), other[0]
    # ^ references
    map(Bag, other)
    # ^ references Bag, Bag.__init__
    isinstance(other, Bag)
    # ^ references Bag
def shadowed(bag: Bag, len):
    len(bag)
    # ^ references
""")


def test_assigning_or_deleting_a_property_uses_its_setter_or_deleter(check):
    check("""
#- dial.py
class Dial:
    @property
    def level(self): ...
    @level.setter
    def level(self, value): ...
    @level.deleter
    def level(self): ...
class Knob(Dial): ...
def turn(knob: Knob):
    print(knob.level)
    # ^ references Dial.level
    knob.level, other = 2, 3
    # ^ references Dial.level, Dial.level#2
    del knob.level
    # ^ references Dial.level, Dial.level#3
""")


def test_syntax_up_to_python_3_15_parses_whole(check, project):
    check("""
#- parts.py
class Part:
    def fit(self): ...
class Bolt(Part):
    def fit(self): ...
class Bent(Exception): ...
def stock() -> list[Part]: ...
def prices(part): ...
#- app.py
lazy import parts
# ^ imports parts.py
lazy from parts import Bent, Bolt, Part, stock
class Box[T = Bolt, *Ts = *tuple[int], **P = [int]]:
    def first(self) -> T: ...
type Pair[T = int] = tuple[T, T]
def mount[T: Part = Bolt](part: T, box: Box, mock):
    part.fit()
    # ^ calls parts.py::Part.fit
    box.first().fit()
    # ^ calls Box.first, parts.py::Bolt.fit
    try: t"{stock()!r:>{part}}"
    # ^ calls parts.py::stock
    except Bent, OSError: ...
    # ^ references parts.py::Bent
    {**parts.prices(one) for one in part}
    # ^ calls parts.py::prices
    for one in [*stock() for _ in part]: one.fit()
    # ^ calls parts.py::stock, parts.py::Part.fit
    type(mock).size = 1
    match part:
        case +1 | [+2.5]: stock()
        # ^ calls parts.py::stock
""")
    rows = project.dump()
    assert not [row for row in rows if row.get("problem")]
    names = [row["id"].removeprefix("app.py::") for row in rows if row.get("id", "").startswith("app.py::")]
    assert sorted(names) == ["Box", "Box.first", "Pair", "mount"]


def test_a_field_that_a_subclass_assigns_is_still_the_declared_field(check):
    check("""
#- box.py
class Lid:
    def open(self): ...
class Box:
    lid = None
class Crate(Box):
    def close(self): self.lid = Lid()
Crate().lid.open()
# ^ calls Crate
# ^ references Box.lid
# ^ likely calls Lid.open
""")
