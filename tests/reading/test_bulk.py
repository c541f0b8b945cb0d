"""A long file is parted all at once. It must mean what it would mean row by row."""

import pytest
from tabular import reader

from mintree.errors import InputError
from mintree.reading.cells import bulk

PLAIN = "n,x,word,target\n" + "".join(f"{n % 9},{n / 8},w{n % 3},{n % 2}\n" for n in range(300))
ROW = "1,35.0,w1,0\n"  # on line 282
CHANGES = [
    *(
        ROW.replace("35.0", x)
        for x in ["", "NA", "nan", "inf", " 35 ", "+35", "3e1", '"35"', "x", '"1,5"', "0x1"]
    ),
    *(ROW.replace("1,35", f"{n},35") for n in ["01", "00", "1.0", "1.000", 2**53 + 1]),
    *(ROW.replace("w1", w) for w in [" w1", ' "w1"', '"w,1"', '"w\n1"', '"w', 'w"', "", "\xe9\xa0"]),
    *(line + ROW for line in ["\n", ",,,\n", "n,x,word,target\n", "# a,b,c,d\n", "1,2\n", "\ufeff"]),
    "1,35.00,w1,1\n" + ROW,
    "1,35.0,w1,00\n",
]
TEXTS = [PLAIN.replace(ROW, row) for row in CHANGES]
TEXTS += [
    PLAIN.replace(*pair) for pair in [("\n", "\r\n"), ("\n", "\r"), (",", " "), (",", ";"), ("\n", ",\n")]
]
TEXTS += [
    PLAIN + "\n\n",
    PLAIN.rstrip(),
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
    for options in ({}, {"missing": "value", "comment": "#", "categorical": ("n",)}):
        monkeypatch.setattr(bulk, "LONG_TEXT", 10**9)
        expected = outcome(read, text, options)
        monkeypatch.setattr(bulk, "LONG_TEXT", 0)
        assert outcome(read, text, options) == expected


def test_a_plain_file_takes_the_quick_way():
    assert ROW in PLAIN
    tail = bulk.read_tail(PLAIN.encode(), 282, 4, ",", '"')
    assert (tail.numbers[1][0].as_py(), tail.numbers[2]) == (35, None)
