import contextlib
import io
import shutil
import ssl
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from p3d._assets.loading import LoadedAssets, preload_texture
from p3d._system.download import download
from p3d_core._errors import AssetError, LimitExceeded
from p3d_core._surface.texture import texture

OK = b"HTTP/1.0 200 OK\r\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        picture = io.BytesIO()
        Image.new("RGB", (1, 1), "red").save(picture, "PNG")
        replies = {
            "/red.png": OK + b"\r\n" + picture.getvalue(),
            "/caf%C3%A9%20a": OK + b"\r\nfound",
            "/moved": b"HTTP/1.0 302 Found\r\nLocation: /caf%C3%A9%20a\r\n\r\nsee there",
            "/to-ftp": b"HTTP/1.0 302 Found\r\nLocation: ftp://127.0.0.1:%d/\r\n\r\n"
            % self.server.server_port,
            "/loop": b"HTTP/1.0 302 Found\r\nLocation: /loop\r\n\r\n",
            "/endless": OK + b"\r\n",
            "/page": OK + b"\r\n<html>Sign in</html>",
            "/promises-much": OK + b"Content-Length: 64000001\r\n\r\n",
            "/cut": OK + b"Content-Length: 10\r\n\r\nabc",
            "/slow-body": OK + b"\r\n",
            "/slow-headers": OK + b"Slow: ",
        }
        with contextlib.suppress(OSError):
            time.sleep(1 if self.path == "/stall" else 0)
            self.wfile.write(replies.get(self.path, b"HTTP/1.0 404 Not Found\r\n\r\n"))
            while self.path == "/endless":
                self.wfile.write(bytes(1 << 20))
            for _ in range(100 if "slow" in self.path else 0):
                time.sleep(0.02)
                self.wfile.write(b"x")


@pytest.fixture(scope="module")
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as started, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        started.asked, started.url = [], f"http://127.0.0.1:{started.server_port}"
        threading.Thread(target=started.serve_forever, args=(0.01,), daemon=True).start()
        yield started
        started.shutdown()


@pytest.mark.parametrize("path", ["/café a", "/caf%C3%A9%20a", "/moved"])
def test_addresses_are_quoted_and_redirects_followed(server, path):
    assert download(server.url + path) == b"found"


@pytest.mark.parametrize(
    ("path", "error", "message"),
    [
        ("/gone.png", AssetError, r"gone\.png.*404"),
        ("/page", AssetError, "web page"),
        ("/loop", AssetError, "redirects without end"),
        ("/endless", LimitExceeded, "64 MB"),
        ("/cut", AssetError, "cut short"),
        ("/to-ftp", AssetError, "only http and https"),
        ("/promises-much", LimitExceeded, "64 MB"),
    ],
)
def test_a_failed_download_says_why(server, path, error, message):
    with pytest.raises(error, match=message):
        preload_texture(server.url + path)


def test_a_body_of_unknown_length_is_held_to_the_limit(server):
    assert download(server.url + "/moved", max_bytes=5) == b"found"
    with pytest.raises(LimitExceeded):
        download(server.url + "/moved", max_bytes=4)


@pytest.mark.parametrize("path", ["/slow-body", "/slow-headers", "/stall"])
def test_a_dripping_server_meets_the_deadline(server, path):
    with pytest.raises(LimitExceeded, match=r"0\.1 s"):
        download(server.url + path, seconds=0.1)


@pytest.fixture
def tls_server(tmp_path, monkeypatch):
    """Its address and its certificate, for a Python that has no certificates of its own."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl, to make a certificate")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "missing"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as started:
        started.asked, started.socket = [], context.wrap_socket(started.socket, server_side=True)
        threading.Thread(target=started.serve_forever, args=(0.01,), daemon=True).start()
        yield f"https://127.0.0.1:{started.server_port}/moved", str(tmp_path / "cert.pem")
        started.shutdown()


@pytest.mark.skipif(sys.platform != "linux", reason="only here is the system's store a file")
def test_https_trusts_the_systems_certificates(tls_server, monkeypatch):
    url, certificate = tls_server
    monkeypatch.setattr("truststore._openssl._CA_FILE_CANDIDATES", [certificate])
    assert download(url) == b"found"


def test_https_refuses_an_unknown_certificate_until_the_environment_names_it(tls_server, monkeypatch):
    url, certificate = tls_server
    with pytest.raises(AssetError, match="certificate"):
        download(url)
    monkeypatch.setenv("SSL_CERT_FILE", certificate)
    assert download(url) == b"found"


def test_local_files_are_not_downloads(tmp_path):
    (tmp_path / "a").write_text("private")
    with pytest.raises(AssetError, match="only http and https"):
        download((tmp_path / "a").as_uri())


def test_an_address_is_fetched_once(server):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(preload_texture, [server.url + "/red.png"] * 4))
    assert LoadedAssets().bitmap(texture(server.url + "/red.png")).pixels.tolist() == [[[255, 0, 0, 255]]]
    assert server.asked.count("/red.png") == 1
