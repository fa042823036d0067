"""The server, asked by clients that are no browser: what it refuses, and what it sends."""

import contextlib
import http.client
import json
import random
import struct
import subprocess
import sys
from urllib.parse import urlsplit

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import p3d
from p3d_web._encoder import Encoder
from p3d_web._messages import parse
from support.display import PATIENCE, headless_environment, wait_for
from support.frames import Film
from support.pages import live_window


def get(window, path, **headers):
    address = urlsplit(window.address)
    with contextlib.closing(http.client.HTTPConnection(address.netloc, timeout=PATIENCE)) as connection:
        connection.request("GET", path.format(query=address.query), headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def socket_of(window, query="{query}", origin="http://{host}"):
    address = urlsplit(window.address)
    return connect(
        f"ws://{address.netloc}/socket?{query.format(query=address.query)}",
        origin=origin and origin.format(host=address.netloc),
        proxy=None,
        max_size=None,
    )


@contextlib.contextmanager
def joined(window):
    with socket_of(window) as client:
        client.send('[["size", 400, 300, 400, 300]]')
        wait_for(lambda: window.poll() is None or window.connected, "the client")
        assert json.loads(client.recv(PATIENCE))["window"]["title"] == "test"
        assert json.loads(client.recv(PATIENCE)) == {"capture": False}
        yield client


def header(message):
    return json.loads(message[8 : 8 + struct.unpack_from("<I", message)[0]])


def test_it_listens_on_loopback_with_a_new_token_each_time(window):
    import psutil

    address = urlsplit(window.address)
    listening = [each.laddr for each in psutil.Process().net_connections() if each.status == "LISTEN"]
    assert [each.ip for each in listening if each.port == address.port] == ["127.0.0.1"]
    with live_window() as other:
        assert len(address.query) > 30 and urlsplit(other.address).query != address.query


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/?{query}", {}, 200),
        ("/?{query}", {"Host": "localhost:8123"}, 200),
        ("/", {}, 403),
        ("/?token=", {}, 403),
        ("/?{query}x", {}, 403),
        ("/?token=%C3%A9%FF", {}, 403),
        ("/?{query}", {"Host": "example.invalid"}, 403),
        ("/?{query}", {"Host": "localhost.example.invalid"}, 403),
        ("/?{query}", {"Origin": "http://example.invalid"}, 403),
        *(
            (f"{path}?{{query}}", {}, 404)
            for path in ("/js/live.js", "/../pyproject.toml", "/%2e%2e/_server.py")
        ),
    ],
)
def test_only_the_page_is_served_and_only_with_the_token_on_localhost(window, path, headers, status):
    got, body = get(window, path, **headers)
    assert (got, b"<script" in body) == (status, status == 200)


@pytest.mark.parametrize(
    "wrong",
    [{"query": "token=wrong"}, {"query": ""}]
    + [
        {"origin": each}
        for each in (None, "null", "http://example.invalid", "http://127.0.0.1:1", "https://{host}")
    ],
)
def test_a_socket_with_a_wrong_token_or_origin_is_refused_and_takes_nothing_over(window, wrong):
    with joined(window) as client:
        with pytest.raises(InvalidStatus, match="403"), socket_of(window, **wrong):
            pass
        client.send('[["key", "w", true]]')
        assert wait_for(window.poll, "the key") == [p3d.KeyDown("w")]


BAD = {
    "no JSON": ["{"],
    "no list": ['{"key": "w"}'],
    "deep": ["[" * 30_000],
    "unknown key": ['[["key", "</script>", true]]'],
    "NaN": ['[["move", NaN, 0, 0, 0]]'],
    "huge number": ['[["wheel", 1' + "0" * 400 + "]]"],
    "huge size": ['[["size", 99999, 99999, 99999, 99999]]'],
    "control text": ['[["text", "\\u001b[2J"]]'],
    "half a character": ['[["text", "\\ud800"]]'],
    "frames never sent": ['[["drawn", 5]]'],
    "pixels unasked": [b"1234"],
    "too long": [" " * 70_000],
    "too many reports": [json.dumps([["wheel", 1]] * 3000)] * 30,
    "too many messages": ["[]"] * 50_000,
}


@pytest.mark.parametrize("bad", BAD)
@pytest.mark.slow
def test_a_bad_message_ends_its_connection_and_not_the_game(window, bad, capfd):
    with joined(window) as client, pytest.raises(ConnectionClosed) as closed:
        for message in BAD[bad]:
            client.send(message)
        client.recv(PATIENCE)
    assert closed.value.rcvd.code in (1008, 1009)
    wait_for(lambda: p3d.FocusLost() in window.poll(), "the keys to be released")
    with joined(window) as client:
        client.send('[["key", "w", true]]')
        assert wait_for(window.poll, "the key") == [p3d.KeyDown("w")]
    assert (window.closed, capfd.readouterr().err) == (False, "")


def test_any_json_is_a_list_of_reports_or_a_value_error():
    chance, outcomes = random.Random(1), set()
    kinds = ["key", "text", "move", "button", "wheel", "cross", "blur", "size", "pads", "drawn", "failed"]
    values = [
        0,
        1,
        -1,
        1.5,
        1e300,
        True,
        None,
        "w",
        "left",
        "",
        [],
        {},
        [[0, 1, [0] * 6]],
        [[[], 1, [0] * 6]],
    ]
    for _ in range(5000):
        item = [chance.choice(kinds), *chance.choices(values, k=chance.randrange(5))]
        try:
            outcomes.add(len(parse(json.dumps([item]))))
        except ValueError:
            outcomes.add("refused")
    assert outcomes == {1, "refused"}


def test_a_slow_client_drops_frames_and_then_gets_the_newest_whole(window):
    film = Film(p3d.camera((0, 30, 30), (0, 0, 0)))
    with joined(window) as client:
        for k in range(50):
            window.poll()
            window.show(film.frame(p3d.sphere(p3d.red, 1, segments=8 + k)))
        assert window.pixel_size == (0, 0)
        for _ in range(3):
            client.recv(PATIENCE)
        client.send('[["drawn", 3]]')
        wait_for(lambda: window.poll() is None or window.pixel_size == (400, 300), "room")
        last = p3d.sphere(p3d.red, 1, segments=57)
        window.show(film.frame(last))
        [mesh] = [fields for kind, _, fields in header(client.recv(PATIENCE))["add"] if kind == "mesh"]
        assert mesh["faces"]["$"][2] == last.triangles().size // 3


def world():
    chance = np.random.default_rng(1)

    def chunk(x, z):
        points, faces = chance.random((30, 3)), chance.integers(0, 30, (40, 3))
        surface = p3d.mesh(
            p3d.white, points, faces, uvs=points[:, :2], texture=p3d.checker(p3d.red, p3d.blue)
        )
        return p3d.cached3d(surface.move(3 * x, 0, 3 * z))

    chunks = [chunk(x, z) for x in range(-20, 20) for z in range(-20, 20)]
    return [chunks, p3d.sphere(p3d.blue, 2).fade(0.5), p3d.sun(), p3d.hud(p3d.words(p3d.black, "score"))]


@pytest.mark.parametrize("players", [1, 4])
def test_a_still_world_costs_under_2_kb_a_frame_after_the_first(players):
    film, encoder, shapes = Film(p3d.camera((0, 30, 30), (0, 0, 0))), Encoder(), world()
    sizes = [len(encoder.message(film.frame(shapes, players=players))) for _ in range(3)]
    assert sizes[0] > 1600 * 30 * 12 and max(sizes[1:]) < 2000


def test_a_still_world_under_a_moving_camera_does_too():
    film, encoder, shapes = Film(p3d.camera((0, 30, 30), (0, 0, 0))), Encoder(), world()[0]
    cameras = [p3d.camera((k, 30, 30), (2 * k, 0, 0)) for k in range(10)]
    assert max([len(encoder.message(film.frame(shapes, camera))) for camera in cameras][1:]) < 2000


def test_meshes_and_textures_cross_once_stay_while_culled_and_are_then_freed():
    film, encoder = Film(p3d.camera((0, 30, 30), (0, 0, 0))), Encoder()
    crate = p3d.textured_cube(p3d.checker(p3d.red, p3d.blue), 1)

    def crossed(shapes):
        message = header(encoder.message(film.frame(shapes)))
        return [
            sorted(each[0] for each in message[key] if each[0] in ("mesh", "texture"))
            for key in ("add", "free")
        ]

    assert crossed(crate) == [["mesh", "texture"], []]
    assert encoder.memory.uploaded_bytes == encoder.memory.resident_bytes > 0
    assert crossed(crate.move_x(1)) == crossed(crate.move_z(900)) == crossed(crate) == [[], []]
    assert crossed([]) == [[], ["mesh", "texture"]]
    assert encoder.memory.resident_bytes == 0


def test_the_bunnys_page_is_under_one_and_a_half_mb(shared_data, tmp_path):
    p3d.save(tmp_path / "bunny.html", p3d.load_model(shared_data / "bunny/bun_zipper.ply"))
    assert 500_000 < (tmp_path / "bunny.html").stat().st_size < 1_500_000


def test_a_page_is_the_same_file_each_time(tmp_path):
    for name in "ab":
        p3d.record(tmp_path / f"{name}.html", [world()[1:], p3d.cube(p3d.red, 1)], seconds=0.2)
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [
        (["--backend", "web", "--frames", "3"], 0, "http://127.0.0.1:"),
        (["--backend", "web", "-O", "port=high"], 2, "port must be a whole number"),
        (["--backend", "web", "-O", "port=70000"], 2, "from 0 to 65535"),
        (["--backend", "web", "-O", "host=x"], 2, "its options: port, open, msaa, wait"),
        (["--backend", "web", "-O", "wait=3"], 2, "wait must be True or False"),
        pytest.param(
            [], 2, "--backend web", marks=pytest.mark.skipif(sys.platform != "linux", reason="a display")
        ),
    ],
)
def test_the_command_serves_a_page_only_when_asked(tmp_path, flags, status, said):
    (tmp_path / "cube.py").write_text("import p3d\napp = p3d.picture3d(p3d.fit_camera([]), [])")
    command = [sys.executable, "-m", "p3d", "run", "cube.py", "-O", "open=false", *flags]
    done = subprocess.run(
        command if flags else command[:5],
        cwd=tmp_path,
        env=headless_environment(),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    text = done.stdout + done.stderr
    assert (done.returncode, text.count("\n"), said in text, text.count("p3d.save") <= 1) == (
        status,
        1,
        True,
        True,
    )


def test_with_no_browser_pixels_are_refused_with_the_fix(monkeypatch):
    monkeypatch.setenv("P3D_CHROMIUM", "no-such-browser")
    with pytest.raises(p3d.BackendUnavailable, match="P3D_CHROMIUM names no program"):
        p3d.render([], backend="web")
