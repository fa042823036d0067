"""Commands that packages add to `p3d`."""

from importlib import metadata

import pytest

from p3d._cli.added_commands import GROUP
from p3d._cli.main import main


def offer(monkeypatch, **modules):
    entries = [metadata.EntryPoint(name, module, GROUP) for name, module in modules.items()]
    real = metadata.entry_points
    monkeypatch.setattr(
        metadata, "entry_points", lambda group: entries if group == GROUP else real(group=group)
    )


@pytest.mark.parametrize("command", ["build", "playground"])
def test_without_the_package_a_command_says_how_to_install_it(monkeypatch, capsys, command):
    offer(monkeypatch)
    assert main([command, "game.py", "--web"]) == 2
    assert 'pip install ".[build]"' in capsys.readouterr().err


def test_a_broken_command_leaves_the_others_working(monkeypatch, capsys):
    offer(monkeypatch, broken="p3d_no_such_module", build="p3d_build.command")
    with pytest.raises(SystemExit):
        main(["--help"])
    printed = capsys.readouterr()
    assert "give to its players" in " ".join(printed.out.split()) and "broken can't be loaded" in printed.err
    assert main(["broken"]) == 2


def test_a_mistake_is_one_line_and_a_syntax_error_has_its_place(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["build", "game.py", "--web"]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    (tmp_path / "game.py").write_text("\nx = (")
    assert main(["build", "game.py", "--web"]) == 1
    assert 'game.py", line 2' in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["game.py"]
