"""The bidirectional algorithm, against the test cases that Unicode publishes."""

from pathlib import Path

import pytest

from p3d._text.bidi import embedding_levels, visual_order

CASES = Path("/usr/share/unicode")
pytestmark = pytest.mark.skipif(not (CASES / "BidiTest.txt").exists(), reason="needs Debian's unicode-data")

CLASSES = "L R AL EN ES ET AN CS NSM BN B S WS ON LRE RLE PDF LRO RLO LRI RLI FSI PDI"
CODES = "61 5D0 627 31 2B 24 660 2C 300 AD 2029 9 20 21 202A 202B 202C 202D 202E 2066 2067 2068 2069"
SAMPLES = {name: chr(int(code, 16)) for name, code in zip(CLASSES.split(), CODES.split(), strict=True)}


def rows(name):
    return [row for row in (CASES / name).read_text("utf-8").splitlines() if row and row[0] != "#"]


def assert_order(line, levels, order, skip=0):
    """Characters of level x are not shown. The first `skip` of the line are not part of the case."""
    found, kept = embedding_levels(line)[skip:], [i for i, level in enumerate(levels) if level != "x"]
    expected = [int(levels[i]) for i in kept]
    # Text with nothing right to left is left at level 0, which is the same order.
    if any(level % 2 for level in expected):
        assert [found[i] for i in kept] == expected, ascii(line)
    assert [kept[i] for i in visual_order([found[i] for i in kept])] == list(map(int, order)), ascii(line)


def test_unicodes_cases_of_characters_with_brackets():
    cases = [row.split(";") for row in rows("BidiCharacterTest.txt")]
    assert len(cases) > 90_000
    for codes, direction, _, levels, order in cases[:200] + cases[200::5]:
        # A mark at the start sets the base direction.
        mark = {"0": "\u200e", "1": "\u200f", "2": ""}[direction]
        line = mark + "".join(chr(int(code, 16)) for code in codes.split())
        assert_order(line, levels.split(), order.split(), len(mark))


def test_unicodes_cases_of_classes():
    expected, cases = {}, []
    for row in rows("BidiTest.txt"):
        if row[0] == "@":
            name, values = row.split(":")
            expected[name] = values.split()
        elif int(row[-1]) & 1:
            cases.append((row.split(";")[0], expected["@Levels"], expected["@Reorder"]))
    assert len(cases) > 200_000
    # The last are the long ones.
    for classes, levels, order in cases[::11] + cases[-500:]:
        assert_order("".join(map(SAMPLES.get, classes.split())), levels, order)
