"""Finding a browser, and sending it to the page with no secret on its command line."""

import contextlib
import http.client
import os
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import psutil
import pytest

import p3d
from p3d_web import _browsers, _redirect
from p3d_web._server import Server
from support.display import PATIENCE, wait_for
from support.pages import GAME, noting_browser, serving

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs the permissions of POSIX")


def path_of(address):
    assert address.startswith("file://")
    return Path(url2pathname(urlsplit(address).path))


@pytest.fixture
def server(monkeypatch):
    for name in _redirect._GUEST_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    with contextlib.closing(Server(b"", 0)) as started:
        yield started


@posix
def test_the_browser_is_given_a_file_that_only_its_user_can_read(tmp_path):
    with serving(tmp_path, GAME, "web", environment=noting_browser(tmp_path)) as program:
        [opened] = program.opened()
        file = path_of(opened)
        assert program.address.partition("=")[2] not in opened and program.address in file.read_text()
        assert [each.stat().st_mode & 0o777 for each in (file, file.parent)] == [0o600, 0o700]
        program.process.send_signal(2)
        program.status()
    assert not file.parent.exists()


@posix
@pytest.mark.slow
def test_the_file_is_gone_once_the_page_has_opened(visit, tmp_path):
    with serving(tmp_path, GAME, "web", environment=noting_browser(tmp_path)) as program:
        [opened] = program.opened()
        visit(opened).wait_for_selector("canvas")
        assert wait_for(lambda: not path_of(opened).parent.exists(), "the file to go")


@posix
def test_for_a_snap_the_file_is_in_sight_in_the_home_folder(server, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(_redirect, "_SNAPS", tmp_path)
    with _redirect.redirect(server) as address:
        assert not path_of(address).relative_to(tmp_path).parts[0].startswith(".")
    assert list(tmp_path.iterdir()) == []


def test_a_browser_on_another_system_gets_an_address_that_works_once(server, monkeypatch):
    def ask(query):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port, PATIENCE)) as connection:
            connection.request("GET", f"/?{query}")
            response = connection.getresponse()
            return response.status, response.getheader("Location")

    monkeypatch.setenv("WSL_DISTRO_NAME", "Debian")
    with _redirect.redirect(server) as address:
        query, token = urlsplit(address).query, urlsplit(server.address).query
        assert token.partition("=")[2] not in address
        answers = [ask(each) for each in ("ticket=", f"{query}x", query, query, "ticket=")]
    assert answers == [(403, None), (403, None), (303, f"/?{token}"), (403, None), (403, None)]


@pytest.mark.slow
@pytest.mark.parametrize("system", ["", "Debian"])
def test_a_browser_with_no_window_has_no_token_on_its_command_line(chromium, monkeypatch, system):
    monkeypatch.setenv("WSL_DISTRO_NAME", system)
    others = set(psutil.Process().children())
    with p3d.Canvas((8, 8), "web") as canvas:
        [browser] = set(psutil.Process().children()) - others
        assert "token=" not in " ".join(browser.cmdline())
        assert canvas.draw(p3d.background((1, 2, 3)))[0, 0].tolist() == [1, 2, 3, 255]


@pytest.mark.parametrize(
    "program",
    [
        "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
        "/Users/ada/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "C:/Users/ada/AppData/Local/Google/Chrome/Application/chrome.exe",
        "C:/Program Files (x86)/Google/Chrome/Application/chrome.exe",
        "C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe",
    ],
)
def test_a_browser_is_found_where_its_installer_puts_it(monkeypatch, program):
    folders = {"LOCALAPPDATA": "C:/Users/ada/AppData/Local", "PROGRAMFILES(X86)": "C:/Program Files (x86)"}
    monkeypatch.setattr(os, "environ", folders | {"HOME": "/Users/ada", "USERPROFILE": "/Users/ada"})
    monkeypatch.setattr("shutil.which", lambda name: name if Path(name) == Path(program) else None)
    assert Path(_browsers.find_chromium()) == Path(program)
