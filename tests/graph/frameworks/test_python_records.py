"""Dataclasses and their like, and the members that strings name. See carets.py for the notation."""


def test_keywords_and_keys_use_the_fields_of_records(check):
    check("""
#- records.py
import dataclasses
from typing import NamedTuple, TypedDict
import attrs
from pydantic import BaseModel, field_validator
@dataclasses.dataclass
class Box:
    width: int
    @classmethod
    def unit(cls): return cls(width=1)
    # ^ likely calls Box
    # ^ references Box.width
@attrs.define
class Crate(Box):
    depth: int
class Point(NamedTuple):
    x: int
class Row(TypedDict):
    key: str
class Item(BaseModel):
    price: int
    @field_validator("price")
    # ^ references Item.price
    def positive(cls, value): ...
class Plain:
    width: int
    def __init__(self, width): ...
def use(box: Box, point: Point, row: Row, item: Item, other: dict) -> Row:
    crate = Crate(width=1, depth=2)
    # ^ calls Crate
    # ^ references Box.width, Crate.depth
    dataclasses.replace(box, width=1), attrs.evolve(crate).depth
    # ^ references Box.width
    # ^ likely references Crate.depth
    point._replace(x=1)
    # ^ references Point.x
    row["key"], other["key"]
    # ^ references Row.key
    item.model_copy(update={"price": 1})
    # ^ references Item.price
    Item.model_validate(other).price
    # ^ references Item, Item.price
    Plain(width=1), item["price"]
    # ^ calls Plain.__init__
    # ^ references Plain
    match point:
        case Point(x=0): ...
        # ^ references Point, Point.x
    return {"key": ""}
    # ^ references Row.key
""")


def test_a_string_names_a_member_of_a_known_object(check):
    check("""
#- mail.py
def send(): ...
class Outbox:
    def flush(self): ...
#- test_mail.py
from unittest import mock
import mail
def spy(target, label): ...
def test_flush(box: mail.Outbox, monkeypatch, unknown):
    getattr(box, "flush")()
    # ^ likely calls mail.py::Outbox.flush
    # ^ references mail.py::Outbox.flush
    mock.patch.object(mail.Outbox, "flush")
    # ^ references mail.py::Outbox, mail.py::Outbox.flush
    monkeypatch.setattr(mail, "send", None)
    # ^ references mail.py::send
    getattr(unknown, "flush"), spy(box, "flush")
    # ^ calls spy
""")
