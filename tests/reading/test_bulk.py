"""A long file is parted all at once. It must mean what it would mean row by row."""

import re

import pytest
from tabular import reader

from mintree.errors import InputError
from mintree.reading.cells import bulk

PLAIN = "n,x,word,target\n" + "".join(f"{n % 9},{n / 8},w{n % 3},{n % 2}\n" for n in range(170))
ROW = "7,20.0,w1,0\n"  # on line 162
CHANGES = [
    *(
        ROW.replace("20.0", x)
        for x in ["", "NA", "nan", "inf", " 20 ", "+20", "3e1", '"20"', "x", '"1,5"', "0x1"]
    ),
    *(ROW.replace("7,20", f"{n},20") for n in ["07", "00", "7.0", "7.000", 2**53 + 1]),
    *(ROW.replace("w1", w) for w in [" w1", ' "w1"', '"w,1"', '"w\n1"', '"w', 'w"', "", "\xe9\xa0"]),
    *(line + ROW for line in ["\n", ",,,\n", "n,x,word,target\n", "# a,b,c,d\n", "1,2\n", "\ufeff"]),
    "7,20.00,w1,1\n" + ROW,
    "7,20.0,w1,00\n",
]
TEXTS = [PLAIN.replace(ROW, row) for row in CHANGES]
TEXTS += [  # with the whole numbers in an inner column
    re.sub(r"(?m)^(\w+),([^,\n]+)", r"\2,\1", PLAIN).replace("20.0,7", f"20.0,{n}")
    for n in ["7", "07", "0x7", " 7", '"7"', "+7", "", "NA", "7.0", "7.5", 2**40, "7,w1,1\n20.0,7.0"]
]
TEXTS += [
    PLAIN.replace(*pair) for pair in [("\n", "\r\n"), ("\n", "\r"), (",", " "), (",", ";"), ("\n", ",\n")]
]
TEXTS += [
    PLAIN + "\n\n",
    PLAIN.rstrip(),
    "00" + "".join(f"{n % 9},{n % 5},{n % 2}\n" for n in range(170)),
    PLAIN + "\nSource: us\n",
    "Title\n\n" + PLAIN,
    PLAIN.partition("\n")[2],
]


def outcome(read, text, options):
    try:
        data = read(text, **options)
    except InputError as error:
        return str(error)
    return (
        data.features,
        data.values.tolist(),
        data.classes,
        data.labels.tolist(),
        data.lines.tolist(),
        read.remarks,
    )


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_both_ways_agree(tmp_path, monkeypatch, text):
    read = reader(tmp_path)
    options = {} if "#" not in text else {"comment": "#", "categorical": ("n",)}
    monkeypatch.setattr(bulk, "LONG_TEXT", 10**9)
    expected = outcome(read, text, options | {"missing": "value"})
    monkeypatch.setattr(bulk, "LONG_TEXT", 0)
    assert outcome(read, text, options | {"missing": "value"}) == expected


def test_a_plain_file_takes_the_quick_way():
    assert ROW in PLAIN
    tail = bulk.Tail(PLAIN.encode(), 162, ",", '"')
    assert tail.read([ROW.strip().split(",")])
    assert [cells[0].as_py() for cells in tail.columns] == ["7", 20, "w1", "0"]
