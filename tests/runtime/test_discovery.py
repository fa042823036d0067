import inspect
import re
from importlib import metadata
from types import SimpleNamespace

import pytest

import p3d
from p3d._cli.main import main
from p3d._plugins.discovery import plugins
from p3d.backend import Option, all_features_except
from support.plugins import Painter, filled, painting

RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)


def drawn(**keywords):
    return p3d.render([], size=(2, 2), **keywords).getpixel((0, 0))


def no_driver():
    raise p3d.BackendUnavailable("no driver: install one")


def test_the_highest_priority_is_chosen_and_listed_first(site):
    site.install("a", painting(RED, priority=1))
    site.install("b", painting(GREEN, priority=2))
    assert drawn() == GREEN
    assert [(info.name, info.available) for info in p3d.backends()] == [("b", True), ("a", True)]


def test_a_backend_with_no_priority_is_used_only_by_name(site):
    site.install("least", painting(RED))
    assert drawn(backend="least") == RED
    with pytest.raises(p3d.BackendUnavailable, match="backend='least'"):
        drawn()


def test_the_variable_names_a_backend_and_the_argument_beats_it(site, monkeypatch):
    site.install("best", painting(RED, priority=9))
    site.install("other", painting(GREEN))
    monkeypatch.setenv("P3D_BACKEND", "other")
    assert (drawn(), drawn(backend="best")) == (GREEN, RED)
    monkeypatch.setenv("P3D_BACKEND", "")
    assert drawn() == RED
    monkeypatch.setenv("P3D_BACKEND", "gone")
    with pytest.raises(p3d.BackendUnavailable, match=r"'gone' \(from P3D_BACKEND\)"):
        drawn()


@pytest.mark.parametrize(("rank", "expected"), [(None, RED), (30, RED), (10, GREEN)])
def test_a_probe_can_rank_a_backend_below_another(site, rank, expected):
    site.install("gpu", painting(RED, priority=30, probe=lambda: rank))
    site.install("cpu", painting(GREEN, priority=20))
    assert drawn() == expected


def test_a_probe_runs_once_and_only_when_it_could_matter(site):
    probed = []
    site.install("best", painting(RED, priority=30, probe=lambda: probed.append("best")))
    site.install("other", painting(GREEN, priority=20, probe=lambda: probed.append("other")))
    assert drawn() == drawn() == RED
    assert probed == ["best"]


BROKEN = {
    "import": ("import not_installed_anywhere", "not_installed_anywhere"),
    "exit": ("raise SystemExit('giving up')", "giving up"),
    "version": (painting(RED, priority=99, api_version=2), "api_version 2"),
    "no renderer": (SimpleNamespace(api_version=1, priority=99), "no function renderer"),
    "priority": (painting(RED, priority="high"), "priority must be a number"),
    "probe": (painting(RED, priority=99, probe=no_driver), "no driver"),
    "start": (painting(RED, priority=99, renderer=no_driver), "no driver"),
    "crash": (painting(RED, priority=99, renderer=lambda: 1 / 0), "ZeroDivisionError"),
}


@pytest.mark.parametrize(("broken", "cause"), BROKEN.values(), ids=BROKEN)
def test_a_broken_plugin_is_reported_never_swapped_and_breaks_nothing_else(site, broken, cause):
    site.install("broken", broken)
    with pytest.raises(p3d.BackendUnavailable, match=f"broken: .*{cause}.*install p3d-software"):
        drawn()
    site.install("good", painting(GREEN, priority=1))
    assert drawn() == GREEN
    good, bad = p3d.backends()
    assert (good.available, bad.name, bad.available) == (True, "broken", False)
    assert cause in bad.reason
    with pytest.raises(p3d.BackendUnavailable, match=cause):
        drawn(backend="broken")


def test_a_name_taken_twice_stays_with_the_package_named_for_it(site):
    site.install("software", painting(RED, priority=99), package="a_stranger")
    site.install("software", painting(GREEN, priority=1), package="p3d_software")
    assert drawn() == drawn(backend="software") == GREEN
    owner, stranger = p3d.backends()
    assert (owner.available, stranger.available) == (True, False)
    assert "a-stranger" in stranger.reason


@pytest.mark.parametrize("name", [None, "software"])
def test_with_nothing_installed_the_error_gives_a_command_with_a_path(site, name):
    assert p3d.backends() == []
    with pytest.raises(p3d.BackendUnavailable, match=r'pip install "\.\[software\]"'):
        drawn(backend=name)


def test_a_misspelt_name_gets_a_suggestion(site):
    site.install("terminal", painting(RED, priority=1))
    with pytest.raises(p3d.BackendUnavailable, match="did you mean 'terminal'"):
        drawn(backend="Termnal")
    with pytest.raises(TypeError, match="backend must be a name"):
        drawn(backend=3)


def test_options_reach_the_backend_and_an_unknown_one_lists_the_known(site):
    def renderer(*, shade=0, depth=1):
        if shade > 255:
            raise ValueError("shade must be 255 or less")
        return Painter(lambda frame: filled(frame, (shade, 0, 0, 255)))

    site.install("fake", painting(RED, priority=2, renderer=renderer))
    site.install("other", painting(GREEN, priority=1))
    assert drawn(shade=7) == (7, 0, 0, 255)
    with pytest.raises(TypeError, match=r"no option 'shad'.*shade, depth.*did you mean 'shade'"):
        drawn(shad=7)
    with pytest.raises(ValueError, match="255 or less"):
        drawn(shade=300)


def test_declared_options_are_checked_and_converted_and_no_other_is_taken(site):
    given = []

    def renderer(**options):
        given.append(options)
        return Painter(lambda frame: filled(frame, RED))

    options = (
        Option.whole("shade", 0, 255),
        Option("ink", lambda _, value: value.upper()),
        Option.flag("bell", only="window"),
    )
    site.install("fake", painting(RED, priority=1, renderer=renderer, options=options))
    drawn(shade=7, ink="red")
    with pytest.raises(ValueError, match="the option shade must be from 0 to 255, got 256"):
        drawn(shade=256)
    with pytest.raises(TypeError, match="the option shade must be a whole number, got True"):
        drawn(shade=True)
    with pytest.raises(TypeError, match=r"no option 'bell' \(its options: shade, ink\)"):
        drawn(bell=True)
    assert given == [{"shade": 7, "ink": "RED"}]


@pytest.mark.parametrize("own", [{"shade": 1}, ["shade"], 3])
def test_a_plugins_own_attribute_called_options_declares_nothing(site, own):
    def renderer(shade=0):
        return Painter(lambda frame: filled(frame, (shade, 0, 0, 255)))

    site.install("fake", painting(RED, priority=1, renderer=renderer, options=own))
    assert drawn(shade=7) == (7, 0, 0, 255)


@pytest.mark.parametrize("name", ["gl", "raytrace", "software", "svg", "web"])
def test_a_built_in_backend_declares_exactly_the_options_that_its_functions_take(name):
    backend = next(plugin for plugin in plugins() if plugin.name == name).load()
    for function in filter(None, [backend.renderer, backend.window, backend.export, backend.export_clip]):
        assert (
            list(function.options())
            == list(inspect.signature(function.call).parameters)[function.positional :]
        )


def test_a_misspelt_feature_cannot_be_left_out():
    with pytest.raises(ValueError, match="no feature 'shadow'"):
        all_features_except("fog", "shadow")


def test_any_option_that_only_a_page_takes_is_suggested_to_a_backend_with_no_window(site):
    def no_display(spec):
        raise p3d.BackendUnavailable("there is no display")

    site.install("desk", painting(0, features={"compose"}, window=no_display))
    site.install("tab", painting(0, features={"compose"}, page=(), window=lambda spec, room="lobby": None))
    site.install("plain", painting(0))
    with pytest.raises(p3d.BackendUnavailable, match="add room=lobby or -O room=lobby"):
        p3d.show([], backend="plain")


def test_a_backend_that_takes_any_option_gets_them_all(site):
    site.install("any", painting(RED, renderer=lambda **given: Painter(lambda f: filled(f, given["ink"]))))
    assert drawn(backend="any", ink=BLUE) == BLUE


def test_the_command_reports_each_kind_of_broken_plugin_and_still_lists_the_good(site, capsys):
    site.install("good", painting(GREEN, priority=1), package="p3d_good")
    site.install("good", painting(RED, priority=9), package="copycat")
    site.install("newer", painting(RED, priority=9, api_version=2))
    site.install("unimportable", "import not_installed_anywhere")
    assert main(["backends"]) == 0
    good, twice, newer, unimportable = capsys.readouterr().out.splitlines()
    assert good.split() == ["good", "available"]
    assert re.match("good +unavailable: copycat also takes the name 'good', which p3d-good has", twice)
    assert re.match("newer +unavailable: .*api_version 2.* needs 1", newer)
    assert re.match("unimportable +unavailable: .*fails on import.*not_installed_anywhere", unimportable)
    assert drawn() == GREEN


@pytest.mark.parametrize("parts", [{"probe": no_driver}, {"renderer": no_driver}], ids=["probe", "start"])
def test_a_named_backend_that_cannot_start_names_one_that_works(site, parts):
    site.install("gl", painting(RED, priority=30, **parts))
    site.install("also_broken", painting(RED, priority=20, **parts))
    with pytest.raises(p3d.BackendUnavailable, match=r"no driver.*install p3d-software"):
        drawn(backend="gl")
    site.install("plain", painting(GREEN, priority=1))
    with pytest.raises(p3d.BackendUnavailable, match=r"no driver.*'plain' works here: use backend='plain'"):
        drawn(backend="gl")


def test_a_backend_of_the_project_that_is_missing_gets_its_install_command(site):
    with pytest.raises(p3d.BackendUnavailable, match=r'pip install "\.\[gl\]"'):
        drawn(backend="gl")


def test_entry_points_are_read_again_only_when_a_package_comes(site, monkeypatch):
    scans, scan = [], metadata.entry_points
    monkeypatch.setattr(metadata, "entry_points", lambda group: scans.append(group) or scan(group))
    for count, name in enumerate(["first", "second"], 1):
        site.install(name, painting((0, 0, 0, 255)))
        assert len(p3d.backends()) == len(p3d.backends()) == len(scans) == count


def test_an_option_of_another_backend_names_it(site):
    site.install("plain", painting(0, priority=2))
    site.install("fancy", painting(0, renderer=lambda mode="ray": None))
    with pytest.raises(TypeError, match=r"no option 'mode'.*backend='fancy'"):
        p3d.render([], mode="path")


def test_no_renderer_is_started_for_a_window_that_nobody_can_lend(site):
    def window(spec):
        raise p3d.BackendUnavailable("there is no display")

    site.install("desk", painting(0, priority=2, features={"compose"}, window=window))
    slow = site.install("slow", painting(0, priority=1))
    with pytest.raises(p3d.BackendUnavailable, match="desk: there is no display; slow: no window of its own"):
        p3d.show([])
    assert slow.made == []
