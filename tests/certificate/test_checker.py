import gzip
import json
import struct

import numpy as np
import pytest

import mintree
from mintree.certificate import verify
from mintree.certificate.read import read
from mintree.cli import main
from mintree.data.dataset import Dataset
from mintree.errors import CheckError, InputError
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.testing.exhaustive import random_table, undominated

BITS = np.array([[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)])
PARITY = Dataset.from_arrays(BITS, BITS.sum(axis=1) % 2)


def certify(data, limits=Limits(), **goal):
    return mintree.get_solver("cores").solve(Problem(data, Goal(certify=True, **goal)), limits)


class Draft:
    """A certificate that can be edited, and is packed as docs/formats.md specifies."""

    def __init__(self, content, version=2):
        self.header, batches = read(content)
        self.version, self.lemmas, tenants = version, [], {}
        for size, depth, slots, rows, hints in batches:
            for slot, its_rows, its_hints in zip(slots, rows.T, hints.T, strict=True):
                held = np.isin(np.arange(len(self.header["rows"])), its_rows).astype(np.uint8)
                its_hints = sorted({tenants[hint] for hint in its_hints})
                tenants[slot] = len(self.lemmas)
                self.lemmas.append({"size": size, "depth": depth, "hints": its_hints, "held": held})

    def drop(self, position):
        del self.lemmas[position]
        for lemma in self.lemmas:
            lemma["hints"] = [hint - (hint > position) for hint in lemma["hints"] if hint != position]

    def pack(self):
        fields, body = self.format_1() if self.version == 1 else self.format_2()
        header = self.header | {"format": self.version, "lemmas": len(self.lemmas)} | fields
        return gzip.compress(json.dumps(header).encode() + b"\n" + body)

    def format_1(self):
        hints = [hint for lemma in self.lemmas for hint in lemma["hints"]]
        numbers = [lemma[name] for name in ("size", "depth") for lemma in self.lemmas]
        numbers += [len(lemma["hints"]) for lemma in self.lemmas] + hints
        members = b"".join(np.packbits(lemma["held"], bitorder="little").tobytes() for lemma in self.lemmas)
        return {"hints": len(hints)}, np.array(numbers, "<i4").tobytes() + members

    def format_2(self):
        """A batch for each lemma, with slots of two bytes and rows of one."""
        body = b""
        for slot, lemma in enumerate(self.lemmas):
            rows, hints = np.flatnonzero(lemma["held"]).tolist(), lemma["hints"]
            body += struct.pack("<5IH", lemma["size"], lemma["depth"], 1, len(rows), len(hints), slot)
            body += bytes(rows + [hint % 256 for hint in hints] + [hint // 256 % 256 for hint in hints])
        return {"slots": 2**16}, body


@pytest.fixture(params=[1, 2])
def draft(request):
    return Draft(certify(PARITY).certificate, request.param)


def test_an_untouched_certificate_proves_the_optimum(draft):
    claim = verify(draft.pack(), PARITY)
    assert (claim.status, claim.size, claim.lower_bound) == ("optimal", 7, 7)


def test_a_dropped_lemma_is_missed(draft):
    draft.drop(draft.lemmas[-1]["hints"][-1])
    with pytest.raises(CheckError, match=r"lemma \d+ fails: a cut .* is not refuted"):
        verify(draft.pack(), PARITY)


def test_a_dropped_conclusion_is_missed(draft):
    draft.drop(len(draft.lemmas) - 1)
    with pytest.raises(CheckError, match="no lemma rules out the trees of size 6"):
        verify(draft.pack(), PARITY)


def test_a_raised_budget_is_rejected(draft):
    draft.lemmas[-1] |= {"size": 7, "depth": 7}
    with pytest.raises(CheckError, match=f"lemma {len(draft.lemmas) - 1} fails"):
        verify(draft.pack(), PARITY)


def test_a_core_needs_its_rows(draft):
    held = draft.lemmas[0]["held"]
    held[held.argmax()] = 0
    with pytest.raises(CheckError, match="lemma 0 fails"):
        verify(draft.pack(), PARITY)


@pytest.mark.parametrize("hint", [0, 1, -1, 10**6])
def test_hints_must_point_backwards(draft, hint):
    draft.lemmas[0]["hints"].append(hint)
    with pytest.raises(CheckError, match="lemma 0 fails: a hint is not an earlier lemma"):
        verify(draft.pack(), PARITY)


def test_the_first_lemma_that_fails_is_named(draft):
    assert draft.lemmas[0]["size"] == draft.lemmas[1]["size"]
    draft.lemmas[0]["held"][:] = np.arange(8) == 0
    draft.lemmas[1]["hints"].append(1)
    with pytest.raises(CheckError, match="lemma 0 fails: its rows are of one class"):
        verify(draft.pack(), PARITY)


def test_a_bloated_list_of_rows_is_rejected_before_it_is_ranked(draft):
    draft.lemmas = []
    draft.header["rows"] *= 2
    with pytest.raises(CheckError, match="more rows than the data has"):
        verify(draft.pack(), PARITY)


def test_a_wrong_tree_is_rejected(draft):
    draft.header["tree"][-1] = [1 - draft.header["tree"][-1][0]]
    with pytest.raises(CheckError, match="the tree misclassifies row 7"):
        verify(draft.pack(), PARITY)


def test_other_data_is_rejected_even_if_the_tree_fits_it():
    line = np.arange(4.0)
    hard = Dataset.from_arrays(np.column_stack([line, line]), [0, 1, 0, 1])
    easy = Dataset.from_arrays(np.column_stack([line, line % 2]), [0, 1, 0, 1])
    with pytest.raises(CheckError, match="lemma 0 fails"):
        verify(certify(hard).certificate, easy)


def mutate(draft, random):
    kind, lemmas, header = random.integers(7), draft.lemmas, draft.header
    if kind == 0 or not lemmas:
        header[random.choice(["max_size", "max_depth", "tie_bound"])] = int(random.integers(9))
        return
    lemma = lemmas[-1] if random.random() < 0.5 else lemmas[random.integers(len(lemmas))]
    if kind == 1:
        lemma["size"] += 1
        lemma["depth"] += int(random.integers(2))
    elif kind == 2:
        lemma["depth"] += 1
    elif kind == 3:
        lemma["held"][random.integers(len(lemma["held"]))] ^= 1
    elif kind == 4:
        lemma["hints"].append(int(random.integers(len(lemmas))))
    elif kind == 5:
        draft.drop(int(random.integers(len(lemmas))))
    else:
        header["rows"][random.integers(len(header["rows"]))] = int(random.choice(header["rows"]))


def test_whatever_is_accepted_is_true():
    accepted = 0
    for seed in range(100):
        random = np.random.default_rng(seed)
        data = random_table(seed, rows=11, classes=3)
        goal = {"objective": ["size", "depth"][seed % 2], "max_depth": [None, None, 3][seed % 3]}
        content, trees = certify(data, **goal).certificate, undominated(data, perfect=True)
        for attempt in range(12):
            draft = Draft(content, 1 + attempt % 2)
            for _ in range(random.integers(1, 3)):
                mutate(draft, random)
            if draft.header["lower_bound"] is not None and random.random() < 0.4:
                draft.header["lower_bound"] += 1
            try:
                claim = verify(draft.pack(), data)
            except CheckError:
                continue
            accepted += 1
            allowed = Goal(max_size=claim.max_size, max_depth=claim.max_depth).allows
            for tree in filter(allowed, trees):
                assert claim.lower_bound is not None, seed
                bound = (claim.lower_bound, claim.tie_bound if claim.objective == "depth" else 0)
                assert (getattr(tree, claim.objective), tree.size) >= bound, seed
            for lemma in draft.lemmas:
                for hint in lemma["hints"]:
                    lemma["held"] |= draft.lemmas[hint]["held"]
                rows = np.array(draft.header["rows"])[lemma["held"] == 1]
                fitting = undominated(data.take(rows), perfect=True)
                assert not any(t.size <= lemma["size"] and t.depth <= lemma["depth"] for t in fitting), seed
    assert accepted > 200


def test_a_timeout_certifies_the_bound_reached():
    random = np.random.default_rng(0)
    data = Dataset.from_arrays(random.random((200, 5)), random.integers(0, 2, 200))
    result = certify(data, Limits(seconds=0.2))
    claim = verify(result.certificate, data)
    assert (claim.status, claim.lower_bound, claim.size) == (result.status, result.lower_bound, result.size)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: b"", "no certificate"),
        (lambda content: b"a,b\n1,2\n", "no certificate"),
        (lambda content: content[:-20], "damaged"),
        (lambda content: gzip.compress(b"[]"), "not a mintree certificate"),
        (lambda content: gzip.compress(gzip.decompress(content) + b"x"), "its length"),
        (
            lambda content: gzip.compress(gzip.decompress(content).replace(b'"format": 3', b'"format": 4')),
            "format 4",
        ),
        (
            lambda content: gzip.compress(
                gzip.decompress(content).replace(b'"slots": ', b'"slots": 9999999999')
            ),
            "limit",
        ),
        (lambda content: gzip.compress(gzip.decompress(content)[:-1]), "its length"),
        (lambda content: gzip.compress(gzip.decompress(content)[:-1] + b"\xff"), "a row or a slot"),
        (
            lambda content: gzip.compress(gzip.decompress(content).split(b"\n")[0] + b"\n" + bytes(20)),
            "empty",
        ),
        (lambda content: Draft(content, 1).pack()[:-20], "damaged"),
        (
            lambda content: gzip.compress(gzip.decompress(content).replace(b'"rows": [', b'"rows": [-1, ')),
            "'rows'",
        ),
    ],
)
def test_an_unreadable_file_is_bad_input(damage, message):
    with pytest.raises(InputError, match=message):
        verify(damage(certify(PARITY).certificate), PARITY)


def test_damage_that_only_the_checksum_shows_is_bad_input_and_no_failed_proof():
    draft = Draft(sound := certify(PARITY).certificate)
    draft.lemmas[0]["size"] += 1
    with pytest.raises(InputError, match="damaged"):
        verify(draft.pack()[:-8] + sound[-8:], PARITY)


def test_the_commands(tmp_path, capsys):
    table, proof = tmp_path / "xor.csv", tmp_path / "xor.proof"
    table.write_text("a,b,target\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n")
    assert main(["solve", str(table), "--certificate", str(proof)]) == 0
    assert main(["verify", str(proof), str(table)]) == 0
    assert "No perfect tree has a size below 3." in capsys.readouterr().out
    assert main(["verify", str(table), str(tmp_path / "absent")]) == 2
    assert "not a gzip file" in capsys.readouterr().err
    assert main(["verify", str(tmp_path / "absent"), str(table)]) == 2
    assert main(["solve", str(table), "--solver", "witness", "--certificate", str(proof)]) == 2
    assert main(["solve", str(table), "--max-errors", "1", "--certificate", str(proof)]) == 2
    table.write_text("a,b,target\n0,0,no\n0,1,yes\n1,0,yes\n1,1,yes\n")
    assert main(["verify", str(proof), str(table)]) == 1
    assert "the tree misclassifies line 5" in capsys.readouterr().err
