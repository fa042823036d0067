"""The Unicode bidirectional algorithm (UAX #9) for one line. The comments name its rules."""

import itertools
import unicodedata
from collections.abc import Iterator, Sequence

_ISOLATES = ("LRI", "RLI", "FSI")
_EMBEDDINGS = ("LRE", "RLE", "LRO", "RLO")
_REMOVED = (*_EMBEDDINGS, "PDF", "BN")
_STRONG = {"L": "L", "R": "R", "EN": "R", "AN": "R"}
_MAX_DEPTH, _MAX_BRACKETS = 125, 63
# Every other opening bracket is closed by the next code point.
_CLOSERS = {0x5B: 0x5D, 0x7B: 0x7D, 0xFF3B: 0xFF3D, 0xFF5B: 0xFF5D, 0x298D: 0x2990, 0x298F: 0x298E}


def embedding_levels(line: str) -> list[int]:
    """The level of each character: odd ones run right to left. The first strong letter gives the base direction."""
    # The unassigned characters that Python gives no class are mostly new emoji.
    classes = [unicodedata.bidirectional(char) or "ON" for char in line]
    if {"R", "AL", "AN", "RLE", "RLO", "RLI"}.isdisjoint(classes):
        return [0] * len(line)
    ends = _isolate_ends(classes)
    base = _first_strong(classes, ends, 0, len(line))
    explicit, types = _explicit(classes, ends, base)
    levels = explicit.copy()
    for places, before, after in _run_sequences(classes, explicit, ends, base):
        level = explicit[places[0]]
        kinds = _weak([types[i] for i in places], before)
        _brackets(kinds, [line[i] for i in places], before, "LR"[level % 2])
        _neutrals(kinds, before, after, "LR"[level % 2])
        # I1, I2
        for i, kind in zip(places, kinds, strict=True):
            levels[i] += (kind != "R") if level % 2 else {"L": 0, "R": 1}.get(kind, 2)
    # A joiner must stay in the run of the letter before it.
    for i in range(1, len(line)):
        if classes[i] in _REMOVED:
            levels[i] = levels[i - 1]
    # L1
    trailing = True
    for i in reversed(range(len(line))):
        trailing = classes[i] in ("S", "B") or (
            trailing and classes[i] in ("WS", "PDI", *_ISOLATES, *_REMOVED)
        )
        if trailing:
            levels[i] = base
    return levels


def visual_order(levels: Sequence[int]) -> list[int]:
    """The indices of runs with these levels, from left to right (L2)."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        groups = itertools.groupby(order, [each >= level for each in levels].__getitem__)
        order = [i for turned, group in groups for i in list(group)[:: -1 if turned else 1]]
    return order


def _isolate_ends(classes: list[str]) -> dict[int, int]:
    """Where each isolate ends, by where it starts (BD9)."""
    ends, started = {}, []
    for i, kind in enumerate(classes):
        if kind in _ISOLATES:
            started.append(i)
            ends[i] = len(classes)
        elif kind == "PDI" and started:
            ends[started.pop()] = i
    return ends


def _first_strong(classes: list[str], ends: dict[int, int], i: int, stop: int) -> int:
    """P2, P3"""
    while i < stop and classes[i] not in ("L", "R", "AL"):
        i = ends.get(i, i) + 1
    return int(i < stop and classes[i] != "L")


def _explicit(classes: list[str], ends: dict[int, int], base: int) -> tuple[list[int], list[str]]:
    """The levels and classes after embeddings, overrides and isolates (X1 to X8)."""
    levels, types = [], []
    # Each entry has a level, the class that overrides, and whether it is an isolate.
    stack = [(base, "", False)]
    lost_isolates = lost_embeddings = 0
    for i, kind in enumerate(classes):
        if kind == "PDI" and lost_isolates:
            lost_isolates -= 1
        elif kind == "PDI" and any(entry[2] for entry in stack):
            lost_embeddings = 0
            while not stack.pop()[2]:
                pass
        elif kind == "PDF" and not lost_isolates:
            if lost_embeddings:
                lost_embeddings -= 1
            elif len(stack) > 1 and not stack[-1][2]:
                stack.pop()
        level, override, _ = stack[-1]
        levels.append(level)
        types.append(override or kind)
        if kind in _ISOLATES or kind in _EMBEDDINGS:
            odd = _first_strong(classes, ends, i + 1, ends[i]) if kind == "FSI" else kind[0] == "R"
            level = (level + 1) | 1 if odd else (level + 2) & ~1
            if level <= _MAX_DEPTH and not lost_isolates and not lost_embeddings:
                stack.append((level, kind[0] if kind[2] == "O" else "", kind in _ISOLATES))
            elif kind in _ISOLATES:
                lost_isolates += 1
            elif not lost_isolates:
                lost_embeddings += 1
    return levels, types


def _run_sequences(
    classes: list[str], levels: list[int], ends: dict[int, int], base: int
) -> Iterator[tuple[list[int], str, str]]:
    """Each isolating run sequence, with the directions before and after it (X9, X10)."""
    kept = [i for i, kind in enumerate(classes) if kind not in _REMOVED]
    runs = [list(run) for _, run in itertools.groupby(kept, levels.__getitem__)]
    around = [base, *[levels[run[0]] for run in runs], base]
    waiting = {run[0]: number for number, run in enumerate(runs)}
    for first, places in enumerate(runs):
        if waiting.pop(places[0], None) is None:
            continue
        last = first
        while (end := ends.get(places[-1], -1)) in waiting:
            last = waiting.pop(end)
            places = places + runs[last]
        level, after = levels[places[0]], base if places[-1] in ends else around[last + 2]
        yield places, "LR"[max(level, around[first]) % 2], "LR"[max(level, after) % 2]


def _weak(kinds: list[str], before: str) -> list[str]:
    # W1 to W3
    previous = strong = before
    for i, kind in enumerate(kinds):
        if kind == "NSM":
            kind = "ON" if previous in (*_ISOLATES, "PDI") else previous
        previous, strong = kind, kind if kind in ("L", "R", "AL") else strong
        kinds[i] = "R" if kind == "AL" else "AN" if (kind, strong) == ("EN", "AL") else kind
    # W4
    for i in range(1, len(kinds) - 1):
        if kinds[i - 1] == kinds[i + 1] and kinds[i - 1] + kinds[i] in ("ENES", "ENCS", "ANCS"):
            kinds[i] = kinds[i - 1]
    # W5
    for order in (range(len(kinds)), reversed(range(len(kinds)))):
        for i, j in itertools.pairwise(order):
            if kinds[i] == "EN" and kinds[j] == "ET":
                kinds[j] = "EN"
    # W6, W7. All neutrals are alike from here on.
    strong = before
    for i, kind in enumerate(kinds):
        strong = kind if kind in ("L", "R") else strong
        kinds[i] = "L" if (kind, strong) == ("EN", "L") else kind if kind in _STRONG else "ON"
    return kinds


def _brackets(kinds: list[str], chars: list[str], before: str, own: str) -> None:
    """Gives both brackets of a pair one direction (BD16, N0)."""
    pairs: list[tuple[int, int]] = []
    opened: list[tuple[int, int]] = []
    for i, char in enumerate(chars):
        if kinds[i] != "ON" or not unicodedata.mirrored(char):
            continue
        code = ord(unicodedata.normalize("NFC", char)[0])
        if unicodedata.category(char) == "Ps":
            if len(opened) == _MAX_BRACKETS:
                return
            opened.append((_CLOSERS.get(code, code + 1), i))
        elif matches := [depth for depth, (closer, _) in enumerate(opened) if closer == code]:
            pairs.append((opened[matches[-1]][1], i))
            del opened[matches[-1] :]
    for start, end in sorted(pairs):
        inside = {_STRONG[kind] for kind in kinds[start:end] if kind != "ON"}
        if not inside:
            continue
        context = next((_STRONG[kinds[i]] for i in reversed(range(start)) if kinds[i] != "ON"), before)
        for i in start, end:
            kinds[i] = own if own in inside else context
            while i + 1 < len(chars) and unicodedata.bidirectional(chars[i + 1]) == "NSM":
                kinds[i + 1] = kinds[i]
                i += 1


def _neutrals(kinds: list[str], before: str, after: str, own: str) -> None:
    """N1, N2"""
    start = 0
    for i, kind in enumerate([*kinds, after]):
        if kind != "ON":
            kinds[start:i] = [before if before == _STRONG[kind] else own] * (i - start)
            start, before = i + 1, _STRONG[kind]
