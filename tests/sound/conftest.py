import pytest

import p3d
from support.audio import read_wav, sounding


@pytest.fixture
def heard(tmp_path):
    """The samples of an app, or of a function from the time to speakers."""

    def record(app, seconds, **keywords):
        app = app if isinstance(app, p3d.App) else sounding(app)
        p3d.record(tmp_path / "heard.wav", app, seconds=seconds, **keywords)
        return read_wav(tmp_path / "heard.wav")

    return record
