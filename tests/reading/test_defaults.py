"""Under default settings, a table is read as its clean form is, or refused with a command that works."""

import io
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from tabular import classes_of, names_of, reader, workbook

from mintree.cli import main
from mintree.errors import InputError


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    def run(command):
        return main(shlex.split(command)), *capsys.readouterr()

    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "defaults", tmp_path / "defaults"))
    return run


@pytest.fixture
def read(tmp_path):
    return reader(tmp_path)


def printed_command(said):
    return said.splitlines()[-1].removeprefix("  mintree ")


def tree_of(printed):
    return json.loads(printed)["tree"]


def column(cells, name="x"):
    return f"{name};target\n" + "".join(f"{cell};{n % 2}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    "case", ["letter-case", "identifier", "totals-row", "repeated-header", "hash-in-names"]
)
def test_as_the_clean_table(run, case):
    found, clean = (run(f"solve {case}/{name}.csv --json")[1] for name in ("table", "clean"))
    assert tree_of(found.replace("#", "")) == tree_of(clean)


@pytest.mark.parametrize(
    ("case", "cause"), [("two-digit-years", "1961 or 2061"), ("minutes-and-hours", "3:45")]
)
def test_the_printed_command_gives_the_clean_table(run, case, cause):
    status, _, said = run(f"solve {case}/table.csv --json")
    assert status == 2 and cause in said
    assert tree_of(run(printed_command(said))[1]) == tree_of(run(f"solve {case}/clean.csv --json")[1])


@pytest.mark.parametrize(
    ("file", "cause", "flag"),
    [
        ("remarks-column-as-class/table.csv", "'Remarks' has 1 value", "--target buys"),
        ("error-cells-as-classes/table.xlsx", "missing ('#REF!')", "--missing drop"),
        ("dates-become-categories/table.csv", "numbers within text", "--categorical month"),
        ("amounts-with-units/train.csv", "numbers within text", "--categorical weight"),
        ("single-quotes/table.csv", "single quotes", "--quote single"),
    ],
)
def test_a_refusal_prints_a_command_that_works(run, file, cause, flag):
    status, _, said = run(f"solve {file}")
    assert status == 2 and cause in said
    assert printed_command(said) == f"solve {file} {flag}"
    assert run(printed_command(said))[0] == 0


@pytest.mark.parametrize(
    ("file", "classes"),
    [
        ("equal-numbers-as-classes/table.csv", "'k': 0.5 (2), 1.5 (2)"),
        ("class-not-last/table.csv", "'Class': 'ill' (3), 'well' (3)"),
        ("merged-cells/table.xlsx", "'k': 'a' (3), 'b' (3)"),
    ],
)
def test_one_cut_parts_the_right_classes(run, file, classes):
    _, printed, said = run(f"solve {file} --json")
    assert json.loads(printed)["size"] == 1 and f"classes in {classes}" in said


def test_one_refusal_lists_all_doubts(run):
    rows = (f"0{n}/03/2024,{n} kg,{n or '?'},{'Aa' if n % 3 else 'AA'},{n % 2},ok\n" for n in range(1, 9))
    Path("a table.csv").write_text("day,mass,dose,gene,kind,note\n09/03/2024,9 kg,,Aa,1,ok\n" + "".join(rows))
    status, _, said = run("solve 'a table.csv'")
    assert status == 2 and "5 things are in doubt" in said
    assert [name for name in ("day", "mass", "dose", "gene", "note") if repr(name) not in said] == []
    assert run(printed_command(said))[0] == 0


@pytest.mark.parametrize("form", ["--out tree.json", "--json"])
@pytest.mark.parametrize(
    ("case", "classes"), [("predict-letter-case", "yes yes yes"), ("predict-forgets-notation", "low high")]
)
def test_predict_reads_as_in_training(run, case, classes, form):
    printed = run(f"solve {case}/train.csv {form}")[1]
    if form == "--json":
        Path("tree.json").write_text(printed)
    assert run(f"predict tree.json {case}/new.csv")[1].split() == classes.split()


@pytest.mark.parametrize("mark", ["/", "."])
def test_predict_guesses_no_order_of_dates(run, mark):
    run("solve year-first/train.csv --out tree.json")
    Path("new.csv").write_text(Path("year-first/new.csv").read_text().replace("/", mark))
    status, _, said = run("predict tree.json new.csv")
    assert status == 2 and "--dates dmy or --dates ymd" in said
    assert run(printed_command(said))[1].split() == ["a", "b", "a"]


@pytest.mark.parametrize(
    ("cells", "flags", "new", "answer"),
    [
        ("5% 9% 50% 70%", "", "5", "another unit than in training (%)"),
        ("5 9 50 70", "", "60%", "another unit than in training (none)"),
        ("$5 $9 $50 $70", "", "€60", "another unit than in training ($)"),
        ("1:05 3:10 12:30 20:00", "", "0:15:00", "--times ms or --times hm"),
        ("mW mW MW MW", "--case keep", "MW", "high"),
        ("1:05 3:10 12:30 1:02:10", "--times ms", "2:00", "low"),
        ("01/02/48 01/02/55 01/02/72 01/02/99", "--dates dmy --years-from 1930", "03/04/40", "low"),
        ("1 2 -9 -9", "--na-values -9 --missing value", "-9", "high"),
        ("1 2 8 9", "--na-values -9", "-9", "the value is missing"),
    ],
)
def test_a_tree_keeps_each_columns_notation(run, cells, flags, new, answer):
    rows = zip(cells.split(), ["low", "low", "high", "high"], strict=True)
    Path("train.csv").write_text("x,target\n" + "".join(f"{cell},{label}\n" for cell, label in rows))
    Path("new.csv").write_text(f"x\n{new}\n")
    assert run(f"solve train.csv {flags} --out tree.json")[0] == 0
    status, printed, said = run("predict tree.json new.csv")
    if answer in ("low", "high"):
        assert printed.split() == [answer]
    else:
        assert status == 2 and answer in said


@pytest.mark.parametrize(
    "cells",
    [("Yes", "yes", "YES"), ("TRUE", "true"), ("not ok", "not  ok"), ("ok", "ok\N{ZERO WIDTH SPACE}")],
)
def test_the_spellings_of_a_word_are_one_value(read, cells):
    content = "x;target\n" + "".join(f"{cell};{cell}\n" for cell in (cells[0], *cells, "other"))
    data = read(content, header=1)
    assert sorted(data.classes) == sorted(f.category for f in data.features) == sorted([cells[0], "other"])
    assert len(read(content, header=1, case="keep").classes) == len(cells) + 1


@pytest.mark.parametrize("cells", [("Aa", "AA"), ("mW", "MW"), (">50K", ">50K.")])
def test_spellings_that_may_differ_in_meaning_are_in_doubt(read, cells):
    with pytest.raises(InputError, match=r"--case fold.*--case keep"):
        read(column(cells * 2))
    assert [len(read(column(cells * 2), case=case).features) for case in ("fold", "keep")] == [1, 2]


def test_na_values(read):
    data = read("x,c,target\n1,a,0\n-9,a,1\n2,unknown,0\n3,b,1\n", na_values=("-9,unknown",), missing="drop")
    assert data.lines.tolist() == [2, 5]
    with pytest.raises(InputError, match=r"(?s)'n.k.' is not a number.*--na-values n.k."):
        read(column([*range(20, 0, -1), "n.k."]))


def test_a_stray_cell_does_not_make_its_row_a_header_or_its_column_categories(read):
    rows = "".join(f"{n * 7 % 30},{n % 3},{n % 2}\n" for n in range(20))
    with pytest.raises(InputError, match=r"--na-values 'about 5' --missing value$"):
        read("x,v,target\nabout 5,1,0\n" + rows)


def test_text_that_hardly_repeats_is_in_doubt(read):
    rows = "".join(f"{'abcdefghijkl'[n]} road,{n % 3},{n % 2}\n" for n in range(12))
    with pytest.raises(InputError, match=r"(?s)hardly repeats.*--drop street$"):
        read("street,v,target\n" + rows)


@pytest.mark.parametrize("last", ["Gesamt,138,3", ",138,3", "Total,99,1"])
def test_a_row_with_the_sums_or_the_label_alone_is_in_doubt(run, last):
    Path("table.csv").write_text(Path("totals-row/clean.csv").read_text() + last)
    status, _, said = run("solve table.csv --json")
    assert status == 2 and "line 8 looks like a row of totals" in said
    assert tree_of(run(printed_command(said))[1]) == tree_of(run("solve totals-row/clean.csv --json")[1])


def test_a_guessed_class_of_many_whole_numbers_is_in_doubt(read):
    with pytest.raises(InputError, match=r"(?s)'price' looks continuous, with 95.*--target kind$"):
        read("kind,price\n" + "".join(f"{'ab'[n % 2]},{n % 95}\n" for n in range(950)))


def test_a_merged_range_is_filled_across_too(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=[["x", "z", "target"], [1, None, "a"], [2, 3, "b"]])))
    book.active.merge_cells("A2:B2")
    book.save(saved := io.BytesIO())
    assert read(saved.getvalue()).values.tolist() == [[1, 1], [2, 3]]


def test_a_workbooks_escapes_are_decoded(read):
    data = read(workbook(a=[["body_x000D_\nmass", "target"], [1, "a_x000D_"], [2, "b"]]))
    assert (names_of(data), classes_of(data)) == (["body mass"], ["a", "b"])


SHOPS = "shop,units,price,ok\nN,10,5,yes\nS,20,7,no\nN,33,4,yes\nS,15,9,no\nN,25,6,no\n"


@pytest.mark.parametrize(
    "footer",
    [
        "Summe,103,31,-\nMittelwert,20.6,6.2,-",
        "Total,103,31,-\nCount,5,5,-",
        "Average,20.6,6.2,-\nTotal,103,31,-\nMin,10,4,-\nMax,33,9,-",
        "Average,20.6,6.2,-",
        "Zwischensumme,103,31,-\nGesamt,103,31,-",
    ],
)
def test_a_footer_of_statistics_is_no_data(read, footer):
    with pytest.raises(InputError, match="row of totals"):
        read(SHOPS + footer)
    assert read(SHOPS + footer, totals="drop").lines.tolist() == [2, 3, 4, 5, 6]


def test_subtotals_are_found_in_a_long_table(read):
    groups = np.random.default_rng(0).integers(1, 50, (3, 300, 2))
    lines = ["shop,units,price,ok"]
    for group in groups:
        lines += [f"N,{a},{b},{'ab'[a % 2]}" for a, b in group] + ["Subtotal,{},{},-".format(*group.sum(0))]
    data = read("\n".join([*lines, "Total,{},{},-".format(*groups.sum((0, 1)))]))
    assert data.values[:, 1:].tolist() == groups.reshape(-1, 2).tolist()


def test_a_total_above_a_tiny_table_does_not_make_the_other_rows_a_footer(read):
    data = read("shop,units,price,ok\nTotal,960,741,no\nN,311,205,yes\nS,402,117,no\nN,247,419,yes\n")
    assert data.lines.tolist() == [3, 4, 5]


@pytest.mark.parametrize("word", ["average", "Total Loss"])
def test_a_category_that_sounds_like_a_total_keeps_its_rows(read, word):
    draw = np.random.default_rng(1)
    for rows in [*range(8, 48), 2000]:
        cells = zip(draw.choice(["poor", "good", word], rows), *draw.integers(0, 4, (4, rows)), strict=True)
        content = "rating,a,b,c,target\n" + "".join(",".join(map(str, row)) + "\n" for row in cells)
        assert len(read(content)) == rows


def test_utf8_is_read_as_such_however_odd_its_signs(read):
    assert read("n,ok\n1,✓\n2,✓\n3,✓\n7,✗\n8,✗\n9,✗\n").classes == ("✓", "✗")


@pytest.mark.parametrize("cell", ["#NV", "#WERT!", "#¡DIV/0!", "#####", "Null"])
def test_an_error_in_any_language_is_no_class(read, cell):
    assert read(f"x,target\n1,a\n2,{cell}\n3,b\n", missing="drop").classes == ("a", "b")


@pytest.mark.parametrize(
    ("names", "target"),
    [("Class,Sex,Survived", "Survived"), ("species,sex,year", "species"), ("size,ok,Remarks", "ok")],
)
def test_a_rival_for_the_class_column_is_a_doubt(read, names, target):
    with pytest.raises(InputError, match=f"--target {target}$"):
        read(f"{names}\n" + "1,0,1\n2,1,0\n1,1,0\n2,0,1\n" * 2)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("Jan24 Feb24 Mar24 Apr24", "numbers within text"),
        ("Rs50 Rs100 Rs300", "numbers within text"),
        ("2024-Q1 2024-Q2 2024-Q3", "numbers within text"),
        ("01.2023 06.2023 12.2023 01.2024", "may hold months"),
        ("€950 €980 €1.200 €2.500", "could be 1.200 or 1200"),
        ("<5 <5 10 20 30", "--categorical x$"),
        ("2 4 more", "--categorical x$"),
    ],
)
def test_ordered_values_that_would_be_misread(read, cells, cause):
    with pytest.raises(InputError, match=cause):
        read(column(cells.split() * 4).replace(";", ","))


@pytest.mark.parametrize("cells", ["1st 2nd 3rd Crew", "10-19 20-29 30-39 40+", "A11 A12 A13"])
def test_recurring_names_with_digits_are_categories(read, cells):
    assert sorted(f.category for f in read(column(cells.split() * 4)).features) == sorted(cells.split())


def test_two_equal_first_rows_are_no_header(read):
    assert len(read("city,buys\nParis,yes\nParis,yes\nRome,no\nRome,no\nOslo,no\nOslo,no\n")) == 6


@pytest.mark.parametrize("names", ["size,colour,ok", "color,size,ok"])
def test_a_joined_file_with_another_header_is_refused(read, names):
    rows = "red,big,yes\nblue,small,no\nred,small,no\n"
    with pytest.raises(InputError, match="line 5 begins a second table"):
        read(f"colour,size,ok\n{rows}{names}\n{rows}")


def test_a_tree_keeps_a_workbooks_percent_format(run):
    rows = [["x", "target"], [0.05, "low"], [0.09, "low"], [0.5, "high"], [1.7, "high"]]
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=rows)))
    for cell in book.active["A"]:
        cell.number_format = "0%"
    book.save("train.xlsx")
    run("solve train.xlsx --out tree.json")
    Path("new.csv").write_text("x\n6%\n120%\n")
    assert run("predict tree.json new.csv")[1].split() == ["low", "high"]
    Path("new.csv").write_text("x\n6\n60\n")
    assert "another unit" in run("predict tree.json new.csv")[2]


@pytest.mark.parametrize(("cells", "new"), [("yes no", "Y"), ("01234 A1", "1234")])
def test_predict_refuses_another_spelling_of_a_category(run, cells, new):
    Path("train.csv").write_text(column(cells.split() * 3))
    Path("new.csv").write_text(f"x\n{new}\n")
    run("solve train.csv --categorical x --out tree.json")
    status, _, said = run("predict tree.json new.csv")
    assert status == 2 and f"resembles {cells.split()[0]!r}" in said
