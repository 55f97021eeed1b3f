"""A file's text is the same whichever encoding it was saved in."""

import pytest

from synapses.files.text_file import TextFile
from synapses_graph.sources.text import decode_unmasked

CODE = "def total(items):\n    return sum(item.price for item in items)\n\n"
TEXTS = {
    "gbk": "# 计算订单的总金额和运费\n" + CODE,
    "big5": "# 計算訂單的總金額和運費\n" + CODE,
    "cp932": "# 注文の合計金額を計算する\n" + CODE,
    "cp949": "# 주문의 총 금액을 계산합니다\n" + CODE,
    "cp1251": "# Вычисляет общую сумму заказа\n" + CODE,
    "cp1250": "# Oblicza łączną wartość zamówienia\n" + CODE,
    "cp1252": "# Calcule la référence du dépôt\n" + CODE * 30,
}
# A detector may take each of these for another encoding.
UTF8 = [
    CODE * 4000 + "# é\n",
    '# coding: latin-1\nname = "é"\n',
    '<meta charset="iso-8859-1">\nété\n',
    "┌─○───┐\n│ │╲  │\n└─░───┘\n" * 20,
    'pattern = "~{ab~}" + "+AGE-"\n',
]


@pytest.mark.parametrize("encoding", TEXTS)
def test_a_legacy_encoding_is_read_and_kept_by_an_edit(tmp_path, encoding):
    (tmp_path / "a.py").write_bytes(TEXTS[encoding].encode(encoding))
    file = TextFile(tmp_path, "a.py")
    assert file.text == TEXTS[encoding]
    file.save(file.text + "x = 1\n")
    assert (tmp_path / "a.py").read_bytes() == (TEXTS[encoding] + "x = 1\n").encode(encoding)


@pytest.mark.parametrize("text", UTF8, ids=range(len(UTF8)))
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert decode_unmasked(text.encode()) == text
