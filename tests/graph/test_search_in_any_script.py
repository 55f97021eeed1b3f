"""Words are split and folded alike in source and in a query, whatever their script."""

from unicodedata import normalize

import pytest

from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.search.task import parse_task_text


def found(project, query):
    return [result["id"] for result in project.search(query).data["results"] if "::" in result["id"]]


@pytest.mark.parametrize(
    ("query", "wanted", "other"),
    [
        ("किताब", "यह किताब।", "कुतुब"),
        ("பால்", "பால்", "பல்"),
        ("ไก่", "ฉันกินไก่ทุกวัน", "ไกล"),
        ("パン", normalize("NFD", "パン"), "ハン"),
        ("мой", "мой", "мои"),
        ("depot", "du dépôt", "autre"),
        ("dépôt", "the depot", "autre"),
        ("dépôt", normalize("NFD", "Dépôt"), "autre"),
        (normalize("NFD", "RÉFÉRENCES"), "référence", "autre"),
        ("lodz", "Łódź", "inne"),
        ("thẻ", "số thẻ", "the other"),
        ("STRASSE", "Straße", "Anderes"),
        ("straße", "STRASSE", "Anderes"),
        ("istanbul", "İSTANBUL", "Ankara"),
        ("ΟΔΟΣ", "οδός", "άλλο"),
        ("елка", "Ёлка", "другое"),
        ("كتاب", "كِتَاب", "قلم"),
        ("שלום", "שָׁלוֹם", "ספר"),
        ("profile", "pro\ufb01le", "other"),
        ("订单", "很长" * 50 + "订单", "别的"),
    ],
)
def test_word_is_found_however_it_is_written_and_no_other_is(project, query, wanted, other):
    project.write("a.py", f'def first():\n    """{wanted}"""\n\ndef second():\n    """{other}"""\n')
    assert found(project, query) == ["a.py::first"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("посчитатьСкидку", "посчитать скидку"),
        ("получитьНДСЗаказа", "получить ндс заказа"),
        ("υπολογισμόςΈκπτωσης", "υπολογισμος εκπτωσης"),
        (normalize("NFD", "créerÉtatURLÉté"), "creer etat url ete"),
        ("հաշվելԶեղչ", "հաշվել զեղչ"),
        ("getकिताबList", "get किताब list"),
    ],
)
def test_name_is_split_at_its_capitals(name, words):
    assert count_terms(name) == count_terms(words.replace(" ", "_"))
    assert count_terms(words) < count_terms(name)


def test_task_names_code_in_any_script():
    assert list(parse_task_text("почему посчитатьСкидку вызывает `किताब`").mentions) == ["посчитатьСкидку", "किताब"]


def test_symbol_is_shown_by_its_name_in_another_case(project):
    project.write("a.py", "def Скидка(): ...\n")
    assert "def Скидка()" in project.run("show", "скидка").stdout
