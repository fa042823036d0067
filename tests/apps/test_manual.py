"""The manual is true: its blocks run, its links lead somewhere, and its generated parts are fresh.

| Block | Check |
|---|---|
| python | Run. A window's app is played for a second and drawn instead |
| pycon | Run as doctests, with only the public names |
| json, toml | Replayed; compared with the example plugin's file |
| text | None: a formula or a diagram |
| sh | By the command, as below |

| Command, after any `uv run` | Check |
|---|---|
| `p3d`, `p3d-demo` | Run among the files that they name, but small and short, and on ports of the test's own |
| `SCRIPT.py` | Run as `p3d run SCRIPT.py`, which can be told to stop |
| The conformance suite, by `python -m` or `pytest --pyargs` | Run |
| `python -m tools.manual` | Run into another folder, and compared with docs |
| `pip install`, `uv pip install` | Its folders and extras exist. tests/install does the installing |
| `pytest`, `bash .ci/run`, `python -m benchmarks` | Its marker, script or benchmarks exist |
| `ssh`, `python -m http.server` | Only split into words |
"""

import contextlib
import doctest
import inspect
import json
import os
import re
import runpy
import shlex
import subprocess
import sys
import sysconfig
import tomllib
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import p3d
import p3d.backend
import p3d_gl
import p3d_kits
import p3d_physics
import p3d_raytrace
from support.display import PATIENCE, headless_environment

ROOT = Path(__file__).parents[2]
DOCS, PLUGIN = ROOT / "docs", ROOT / "examples" / "p3d-terminal"
PATTERNS = ("README.md", "docs/**/*.md", "apps/README.md", "packages/*/README.md")
PAGES = {page: page.read_text("utf-8") for pattern in PATTERNS for page in sorted(ROOT.glob(pattern))}

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT)
    from tools.manual import pictures, reference
    from tools.manual.blocks import blocks


def of_kind(kind):
    """A name and the contents of each such block."""
    return [
        (f"{page.relative_to(ROOT).as_posix()}-{number}", code)
        for page, text in PAGES.items()
        for number, (language, code) in enumerate(blocks(text), 1)
        if language == kind
    ]


def each_block(kind):
    return pytest.mark.parametrize("code", [pytest.param(code, id=name) for name, code in of_kind(kind)])


def test_every_block_is_of_a_kind_that_is_checked():
    kinds = [kind for text in PAGES.values() for kind, _ in blocks(text)]
    assert set(kinds) == {"python", "pycon", "sh", "json", "toml", "text"}
    assert 2 * len(kinds) == sum(text.count("```") for text in PAGES.values())


def last_frame_of_a_big_bang(state, *, on_frame, on_key, on_draw, **_):
    state = on_key(on_frame(state, 1, 33.0), 1, 33.0, "space")
    camera, shapes = on_draw(state, 1, 33.0)
    p3d.render(shapes, camera, size=(64, 48))
    return state


@each_block("python")
def test_a_code_block_runs(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A window would wait to be closed, so its app is played for a second and drawn instead.
    monkeypatch.setattr(p3d, "run_app3d", lambda app: p3d.render(app, at=1, size=(64, 48)))
    monkeypatch.setattr(p3d, "big_bang3d", last_frame_of_a_big_bang)
    exec(code, {"__name__": "__main__"})


@pytest.mark.parametrize(
    ("page", "module"), [("p3d", p3d), ("kits", p3d_kits), ("physics", p3d_physics), ("backend", p3d.backend)]
)
def test_the_examples_of_the_reference_need_only_public_names(page, module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {name: getattr(module, name) for name in module.__all__}
    names |= {"p3d": p3d, "np": np, "Shader": p3d_gl.Shader, "radiance": p3d_raytrace.radiance}
    examples, report = [code for name, code in of_kind("pycon") if f"reference/{page}.md" in name], []
    assert examples
    for code in examples:
        test = doctest.DocTestParser().get_doctest(code, dict(names), page, None, 0)
        doctest.DocTestRunner(verbose=False).run(test, out=report.append)
    assert not report, "".join(report)


@each_block("toml")
def test_the_plugin_is_declared_as_in_its_own_file(code):
    shown, real = (
        tomllib.loads(text)["project"] for text in (code, (PLUGIN / "pyproject.toml").read_text("utf-8"))
    )
    assert shown == {key: real[key] for key in shown}


@each_block("json")
def test_the_replay_holds_w_for_65_steps_and_lasts_180(code, desk):
    (desk / "run.jsonl").write_text(code, "utf-8")
    (desk / "count.py").write_text(
        "import p3d\n"
        "def view(computer, held):\n"
        "    print(len(held), sum(held))\n"
        "    return p3d.camera((0, 0, 1), (0, 0, 0)), []\n"
        "app = p3d.game3d(view, lambda computer, held: [*held, 'w' in computer.keyboard.keys], [])\n"
    )
    printed = run(
        shlex.split("p3d render count.py --replay run.jsonl -o end.svg"), desk, headless_environment()
    )
    assert printed.split()[-2:] == ["180", "65"]


def commands():
    """Each command of the sh blocks once, as its words, without `uv run` and the flags of that."""
    lines = [line for _, code in of_kind("sh") for line in code.replace("\\\n", " ").splitlines()]
    parts = [part for line in lines for part in line.split(" && ")]
    words = [
        shlex.split(re.sub(r"\buv run( --(group|extra) \w+)* ", "", part), comments=True) for part in parts
    ]
    return list(dict.fromkeys(tuple(each) for each in words if each))


CHECKS = {
    "run": r"p3d |p3d-demo|\S+\.py$|python -m p3d\.backend\.conformance|pytest --pyargs",
    "tool": r"python -m tools\.manual",
    "install": r"(uv )?pip install ",
    "checks": r"pytest( -m \w+)?$|bash \.ci/run$",
    "benchmark": r"python -m benchmarks",
    "none": r"ssh -L |python -m http\.server ",
}
SLOW = re.compile(r"conformance|--scheduler|--jobs|p3d-demo|denoise|p3d build|p3d playground")


def variables_and_words(command):
    count = next(k for k, word in enumerate(command) if not re.match(r"[A-Z0-9_]+=", word))
    return dict(word.split("=", 1) for word in command[:count]), list(command[count:])


def check_of(command):
    line = " ".join(variables_and_words(command)[1])
    return next((check for check, pattern in CHECKS.items() if re.match(pattern, line)), None)


def each_command(check):
    lines = {" ".join(command): command for command in commands() if check_of(command) == check}
    assert lines
    cases = [
        pytest.param(
            command, id=line, marks=[pytest.mark.slow] if check == "run" and SLOW.search(line) else []
        )
        for line, command in lines.items()
    ]
    return pytest.mark.parametrize("command", cases)


def test_every_command_is_of_a_kind_that_is_checked():
    assert [command for command in commands() if check_of(command) is None] == []


@pytest.fixture
def desk(tmp_path):
    """A folder with the files that the commands name, and with the example plugin as if it were installed."""
    game = next(code for name, code in of_kind("python") if "tutorial" in name and "game3d" in code)
    (tmp_path / "game.py").write_text(game, "utf-8")
    (tmp_path / "box.py").write_bytes((ROOT / "apps/examples/17_cornell_box.py").read_bytes())
    (tmp_path / "bunny.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"
    )
    (record := tmp_path / "plugins" / "p3d_terminal-0.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: p3d-terminal\nVersion: 0\n")
    (record / "entry_points.txt").write_text("[p3d.backends]\nterminal = p3d_terminal\n")
    return tmp_path


def run(words, folder, environment):
    program = sys.executable if words[0] == "python" else Path(sysconfig.get_path("scripts"), words[0])
    done = subprocess.run(
        [program, *words[1:]],
        cwd=folder,
        env=environment,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=3 * PATIENCE,
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def small(words):
    """Of a flag that is given twice, the last counts."""
    match words[:2]:
        case ["p3d", "run"] | ["p3d-demo", *_]:
            return [*words, "--size", "64x48", "--frames", "2"]
        case ["p3d", "render"]:
            return [*words, "--size", "32x24"]
        case ["p3d", "record"]:
            return [*words, "--size", "32x24", *(["--seconds", "0.1"] if "--seconds" in words else [])]
    return words


@contextlib.contextmanager
def scheduler():
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster.scheduler_address


@each_command("run")
def test_a_command_runs(command, desk, request):
    variables, words = variables_and_words(command)
    words = [
        str(ROOT / word) if word.startswith("apps/") else re.sub(r"^port=\d+", "port=0", word)
        for word in words
    ]
    words = small(["p3d", "run", *words] if words[0].endswith(".py") else words)
    if "gl" in words:
        request.getfixturevalue("gl")
    has_window = words[:2] == ["p3d", "run"] and not {"web", "terminal"} & set(words)
    environment = request.getfixturevalue("display").environment if has_window else headless_environment()
    environment.pop("BROWSER", None)
    environment |= variables
    if "terminal" in (*words, *variables.values()):
        environment["PYTHONPATH"] = os.pathsep.join([str(desk / "plugins"), str(PLUGIN)])
    if "--replay" in words:
        lines = [{"format": "p3d-input", "version": 1, "size": [64, 48]}, {"step": 5}]
        (desk / "run.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    with contextlib.ExitStack() as stack:
        if "--scheduler" in words:
            words[words.index("--scheduler") + 1] = stack.enter_context(scheduler())
        run(words, desk, environment)
    written = [words[k + 1] for k, word in enumerate(words) if word in ("-o", "--save-input", "--site")]
    for name in written or ["p3d-demo.gif"] * (words[0] == "p3d-demo"):
        assert (desk / name.replace("%04d", "0000")).stat().st_size


@each_command("install")
def test_an_install_names_only_folders_and_extras_of_the_clone(command):
    for target in set(command[command.index("install") + 1 :]) - {
        "uv",
        "--no-editable",
        "--compile-bytecode",
    }:
        named = re.fullmatch(
            r"(\.|\./[\w/-]+)(?:\[(.*)\])?", re.sub(r"^p3d-workspace(.*) @ git\+\$URL$", r".\1", target)
        )
        assert named, f"{target} would be fetched by its name"
        project = tomllib.loads((ROOT / named[1] / "pyproject.toml").read_text("utf-8"))["project"]
        assert not named[2] or set(named[2].split(",")) <= set(project["optional-dependencies"])


def test_the_flags_of_uv_run_are_extras_and_groups_of_the_workspace():
    root = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    extras, groups = (
        set(re.findall(rf"--{flag} (\w+)", "".join(PAGES.values()))) for flag in ("extra", "group")
    )
    assert extras <= set(root["project"]["optional-dependencies"])
    assert groups == set(root["dependency-groups"]) - set(root["tool"]["uv"]["default-groups"])


def test_the_table_of_extras_has_each_with_its_packages():
    rows = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", PAGES[DOCS / "install.md"], re.M)
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    assert {extra: re.findall(r"`(.*?)`", packages) for extra, packages in rows} == {
        extra: [lines[0].split()[0]] for extra, lines in extras.items()
    }


@each_command("checks")
def test_a_check_names_a_script_or_marker_that_exists(command, pytestconfig):
    match command:
        case ["bash", script]:
            assert (ROOT / script).is_file()
        case ["pytest", "-m", marker]:
            assert any(line.startswith(f"{marker}:") for line in pytestconfig.getini("markers"))
        case _:
            assert all((ROOT / folder).is_dir() for folder in pytestconfig.getini("testpaths"))


@each_command("benchmark")
def test_a_benchmark_that_is_named_exists(command):
    words = variables_and_words(command)[1]
    usage = run([*words[:3], "--help"], ROOT, headless_environment())
    assert set(words[3:]) <= set(re.findall(r"[\w-]+", usage))


def test_the_reference_is_fresh():
    pages = {DOCS / name: text for name, text in reference.pages().items()}
    stale = [page.name for page in {*pages, *DOCS.glob("reference/*")} if pages.get(page) != PAGES.get(page)]
    assert not stale, "run `uv run python -m tools.manual reference`"


@pytest.mark.parametrize(
    ("page", "module"), [("p3d", p3d), ("kits", p3d_kits), ("physics", p3d_physics), ("backend", p3d.backend)]
)
def test_the_reference_has_every_public_name(page, module):
    entries = re.findall(r"^### (\w+)$|^- `(\w+) = ", PAGES[DOCS / "reference" / f"{page}.md"], re.M)
    assert {heading or constant for heading, constant in entries} - {"Constants"} == set(module.__all__)


def test_every_picture_is_one_that_the_command_makes_and_is_shown_and_small():
    files = {path for path in DOCS.rglob("*") if path.is_file() and path.suffix != ".md"}
    shown = {
        page.parent / to for page, text in PAGES.items() for to in re.findall(r"!\[[^]]*\]\(([^)]+)\)", text)
    }
    assert files == shown == {DOCS / name for name in pictures.recipes()}
    assert max(path.stat().st_size for path in files) < 80_000


@pytest.mark.slow
@pytest.mark.usefixtures("gl")
@each_command("tool")
def test_the_command_makes_what_is_in_docs(command, tmp_path):
    run([*command, "--into", str(tmp_path)], ROOT, headless_environment())
    made = [path.relative_to(tmp_path) for path in tmp_path.glob("*/*")]
    assert {path.parent.name for path in made} == (
        {"reference"} if "reference" in command else {"reference", "images"}
    )
    for path in made:
        if path.suffix == ".md":
            assert (tmp_path / path).read_text("utf-8") == PAGES[DOCS / path]
            continue
        with Image.open(tmp_path / path) as new, Image.open(DOCS / path) as old:
            # Drivers and encoders differ a little.
            differing = np.abs(np.asarray(new, int) - np.asarray(old, int)).max(axis=-1) > 40
        assert differing.mean() < 0.005, (
            f"{path} is stale: run `uv run --group dev python -m tools.manual pictures`"
        )


def test_the_program_of_the_readme_is_a_target_of_the_command(desk):
    (desk / "game.py").write_text(blocks(PAGES[ROOT / "README.md"])[0][1], "utf-8")
    run(shlex.split("p3d render game.py -o game.png --size 64x48"), desk, headless_environment())
    with Image.open(desk / "game.png") as picture:
        red, green, blue, _ = picture.getpixel((32, 21))
    assert red > 100 and green == blue == 0


def test_the_gallery_has_every_example_with_its_source():
    cells = re.findall(
        r"\(images/(\w+)\.webp\)<br>\[\1\]\(\.\./apps/examples/\1\.py\)", PAGES[DOCS / "gallery.md"]
    )
    assert sorted(cells) == sorted(path.stem for path in ROOT.glob("apps/examples/*.py"))


def test_the_cheat_sheet_has_every_function_and_its_arguments_in_order():
    calls = re.findall(r"`(\.?\w+)\((.*?)\)`", PAGES[DOCS / "cheat-sheet.md"])
    public = {
        name: getattr(module, name) for module in (p3d, p3d_kits, p3d_physics) for name in module.__all__
    }
    assert {name for name, value in public.items() if inspect.isfunction(value)} <= dict(calls).keys()
    for name, arguments in calls:
        function = getattr(p3d.axes(), name[1:]) if name.startswith(".") else public[name]
        shown = re.findall(r"\w+", arguments)
        assert shown == list(inspect.signature(function).parameters)[: len(shown)], name


def table_of(section):
    """The rows of the first table after a heading of backends.md, by the titles of the columns."""
    table = re.search(r"(^\|.*\n)+", PAGES[DOCS / "backends.md"].split(section)[1], re.M)[0]
    titles, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines())
    return [dict(zip(titles, row, strict=True)) for row in rows]


def built_in_backends():
    return {point.name: point.load() for point in metadata.entry_points(group="p3d.backends")}


def test_the_table_of_what_each_backend_draws_follows_their_features():
    rows = [row for row in table_of("## What each draws") if row["Feature"]]
    # These say how a backend is driven or judged, and not what a scene may hold.
    inner = {"compose", "antialias", "sharp_edges", "pbr_by_face", "free_layers"}
    for name, backend in built_in_backends().items():
        assert {row["Feature"] for row in rows if row[name] == "yes"} == backend.features - inner, name


def test_the_table_of_backends_has_their_suffixes_and_priorities():
    rows = {re.search(r"\w+", row["Name"])[0]: row for row in table_of("# Backends")}
    assert rows.keys() == built_in_backends().keys()
    for name, backend in built_in_backends().items():
        assert set(rows[name]["Writes"].split()) == set(getattr(backend, "suffixes", ()))
        assert f"{backend.priority:g}" in re.findall(r"[\d.]+", rows[name]["Priority"])


def test_the_readme_has_a_ten_line_program_and_leads_to_every_page():
    readme = PAGES[ROOT / "README.md"]
    assert len(blocks(readme)[0][1].splitlines()) <= 10
    listed = {ROOT / to for to in re.findall(r"\]\(([^)]+)\)", readme.split("## Manual")[1])}
    assert listed == set(DOCS.rglob("*.md"))


def tutorial_app(heading, folder):
    section = PAGES[DOCS / "tutorial.md"].split(f"## {heading}\n")[1]
    (folder / "game.py").write_text(blocks(section)[0][1], "utf-8")
    return runpy.run_path(str(folder / "game.py"))["app"]


def test_the_players_of_the_tutorial_move_as_it_says(tmp_path):
    keys = {0: [p3d.KeyDown("right"), p3d.KeyDown("down")]}
    game = p3d.simulate(tutorial_app("A game", tmp_path), 36, keys)
    assert (game.x, game.z, len(game.coins)) == pytest.approx((3, 3, 7))
    keys = {0: [p3d.KeyDown("w"), p3d.KeyDown("right")]}
    red, blue = p3d.simulate(tutorial_app("A split screen", tmp_path), 60, keys)
    assert (*red, *blue) == pytest.approx((-1, 0.5, -8, 9, 0.5, 0))


def test_the_finished_game_of_the_tutorial_is_won_and_keeps_its_best_time(tmp_path):
    app, events, step = tutorial_app("A best time", tmp_path), {0: [p3d.KeyDown("enter")]}, 1
    route = "right 2 up 1 right 2 up 3 left 8 down 2 right 2 down 4 left 2 down 2 right 7 up 1"
    for key, units in re.findall(r"(\w+) (\d)", route):
        events.setdefault(step, []).append(p3d.KeyDown(key))
        step += 12 * int(units)
        events[step] = [p3d.KeyUp(key)]
    won = p3d.simulate(app, step, events)
    # The route is 36 units long, at 5 a second, and the last coin is taken from 0.8 away.
    assert won.best == pytest.approx((36 - 0.8) / 5, abs=1 / 60)
    assert (won.playing, won.menu["message"]) == (False, f"You won in {won.best:.1f} seconds!")
    again = p3d.simulate(app, step + 2, {**events, step + 1: [p3d.KeyUp("enter"), p3d.KeyDown("enter")]})
    assert (again.playing, len(again.coins), again.best, app.keep) == (True, 8, won.best, ("best",))


def test_every_link_leads_to_a_file():
    links = [
        page.parent / to for page, text in PAGES.items() for to in re.findall(r"\]\(([^)#:]+)[)#]", text)
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_every_link_to_a_section_leads_to_its_heading():
    for page, text in PAGES.items():
        for to, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", text):
            headings = re.findall(r"^#+ (.*)", (page.parent / to if to else page).read_text("utf-8"), re.M)
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert anchor in anchors, page.name
