import numpy as np
import pytest

import p3d
from p3d._text.glyphs import lay_out
from p3d_core._scene2d.forms import Words


def picture(shape):
    return np.asarray(p3d.render(shape, size=(120, 60), backend="software"))


def glyphs(text):
    return lay_out(Words(p3d.black, (text,), 100, "left", None), 100)


@pytest.mark.parametrize("letter", "иЖЮqbΩ")
def test_accents_stand_centred_and_clear_of_their_letter(letter):
    base, below, first, second = glyphs(letter + "\u0323\u0308\u0301")
    assert second.bottom < first.top < first.bottom < base.top < base.bottom < below.top
    for accent in (below, first, second):
        assert accent.left + accent.right == pytest.approx(base.left + base.right)


def test_invisible_characters_and_wide_spaces_leave_no_ink():
    assert glyphs("\ufeffa\xadb\ufe0f") == glyphs("ab")
    assert [glyph.char for glyph in glyphs("a\u3000b")] == ["a", "b"]


@pytest.mark.parametrize(
    ("char", "show"),
    [
        ("龍", lambda text: p3d.hud(p3d.words("red", text))),
        ("虎", lambda text: p3d.label3d("red", text, 1)),
    ],
    ids=["words", "label3d"],
)
def test_a_missing_glyph_warns_once_and_points_to_font(char, show):
    with pytest.warns(
        p3d.P3dWarning, match=rf"no glyph for '{char}' \(U\+{ord(char):X}\): .*font="
    ) as caught:
        for score in range(3):
            picture(show(f"éΩЖ {char}\n{char} {score}"))
    assert len(caught) == 1
