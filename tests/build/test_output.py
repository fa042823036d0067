"""A build replaces only what a build has made."""

import json
import os
import zipfile

import pytest

from p3d_build.archives import read_folder, unzipped, write_files
from p3d_build.errors import BuildError
from p3d_build.output import MANIFEST, replacing_output


def build(output, files):
    with replacing_output(output) as folder:
        write_files(folder, files)


def test_a_second_build_removes_the_firsts_files_and_keeps_the_users(tmp_path):
    site = tmp_path / "new" / "site"
    write_files(site, {".git/HEAD": b"main"})
    build(site, {"index.html": b"1", "old/a": b"1", "p3d/b": b"1", "x/y": b"1"})
    write_files(site, {"CNAME": b"mine", "p3d/mine": b"mine"})
    build(site, {"index.html": b"2", "x": b"2"})
    assert read_folder(site) == {"index.html": b"2", "x": b"2", "CNAME": b"mine", "p3d/mine": b"mine"}
    assert (site / ".git/HEAD").exists() and not (site / "old").exists()
    assert list(site.parent.iterdir()) == [site]


@pytest.mark.parametrize("name", ["folder", "file", "theirs.zip", "broken.zip", "folder.zip", "."])
def test_what_p3d_did_not_make_is_refused(tmp_path, name):
    write_files(tmp_path, dict.fromkeys(["folder/index.html", "file", "broken.zip", "folder.zip/a"], b"mine"))
    zipfile.ZipFile(tmp_path / "theirs.zip", "w").close()
    before = read_folder(tmp_path)
    with pytest.raises(BuildError, match="p3d did not make it"):
        build(tmp_path / name, {"index.html": b""})
    assert read_folder(tmp_path) == before


@pytest.mark.parametrize("mine", ["vendor", "vendor/a", "Vendor/A", "vendor/a/b"])
def test_a_users_file_in_the_way_stops_the_build_before_any_change(tmp_path, mine):
    build(site := tmp_path / "site", {"index.html": b"1"})
    write_files(site, {mine: b"mine"})
    with pytest.raises(BuildError, match="is in the way"):
        build(site, {"index.html": b"2", "vendor/a": b"2"})
    assert read_folder(site) == {"index.html": b"1", mine: b"mine"}


@pytest.mark.parametrize("name", ["site", "site.zip"])
def test_a_failed_build_leaves_the_last_one(tmp_path, name):
    build(tmp_path / name, {"a": b"1"})
    before = read_folder(tmp_path)
    with pytest.raises(KeyboardInterrupt), replacing_output(tmp_path / name) as folder:
        write_files(folder, {"a": b"2"})
        raise KeyboardInterrupt
    assert read_folder(tmp_path) == before
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_nothing_outside_the_folder_is_removed(tmp_path):
    build(site := tmp_path / "site", {"a": b""})
    write_files(tmp_path, {"precious/file": b"mine"})
    (site / "link").symlink_to(tmp_path / "precious")
    files = ["../precious/file", "link/file", str(tmp_path / "precious/file")]
    (site / MANIFEST).write_text(json.dumps({"format": "p3d-build", "version": 1, "files": files}))
    build(site, {"b": b""})
    assert (tmp_path / "precious/file").read_bytes() == b"mine"


def test_a_zip_has_the_page_at_its_top_and_is_replaced_by_the_next(tmp_path):
    build(tmp_path / "game.ZIP", {"old": b""})
    build(tmp_path / "game.ZIP", files := {"index.html": b"page", "p3d/é.js": b"code"})
    assert unzipped((tmp_path / "game.ZIP").read_bytes()) == files
