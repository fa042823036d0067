"""Downloads over HTTP, within a size and a time."""

import http.client
import ssl
import string
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from concurrent.futures import Future
from typing import Any

import truststore

from p3d_core._errors import MAX_DOWNLOAD_BYTES, MAX_DOWNLOAD_SECONDS, AssetError, LimitExceeded


def download(
    url: str, *, max_bytes: int = MAX_DOWNLOAD_BYTES, seconds: float = MAX_DOWNLOAD_SECONDS
) -> bytes:
    """The body at an http(s) address. `seconds` covers it all, from finding the host to the last byte."""
    result: Future[bytes] = Future()

    def work() -> None:
        try:
            result.set_result(_fetch(url, max_bytes, seconds))
        except BaseException as error:
            if isinstance(error, urllib.error.HTTPError):
                # Here, since past the deadline nobody waits for it.
                error.close()
            result.set_exception(error)

    # A socket's timeout covers neither the name lookup nor a server that drips its headers.
    threading.Thread(target=work, name="p3d-download", daemon=True).start()
    try:
        return result.result(seconds)
    except TimeoutError:
        raise LimitExceeded(
            f"{url} took longer than the limit of {seconds:g} s for a download: save it, and use its path"
        ) from None
    except urllib.error.HTTPError as error:
        looping = str(error.reason).startswith(_Redirects.inf_msg)
        cause = "it redirects without end" if looping else f"the server answered {error.code} {error.reason}"
        raise AssetError(f"can't download {url}: {cause}") from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise AssetError(f"can't download {url}: {getattr(error, 'reason', error)}") from None


class _Redirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, req: Any, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Any:
        # Left open, the body of a redirect would be read with no limit.
        fp.close()
        _check_scheme(newurl)
        return super().redirect_request(req, fp, code, msg, headers, newurl)


def _check_scheme(url: str) -> None:
    if urllib.parse.urlsplit(url).scheme not in ("http", "https"):
        raise ValueError(f"only http and https addresses are allowed, not {url}")


def _fetch(url: str, max_bytes: int, seconds: float) -> bytes:
    deadline = time.monotonic() + seconds
    _check_scheme(url)
    # Spaces and accents are quoted, as a browser does; what is quoted already stays.
    request = urllib.request.Request(
        urllib.parse.quote(url, string.punctuation), headers={"User-Agent": "p3d"}
    )
    body = bytearray()
    # The system's own certificates, since python.org's Python for macOS comes with none.
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # And on every system, those that SSL_CERT_FILE names.
    context.set_default_verify_paths()
    opener = urllib.request.build_opener(_Redirects, urllib.request.HTTPSHandler(context=context))
    with opener.open(request, timeout=seconds + 1) as response:
        promised = response.length or 0
        while max(promised, len(body)) <= max_bytes:
            if time.monotonic() > deadline:
                raise TimeoutError
            chunk = response.read1(1 << 16)
            if not chunk:
                if len(body) < promised:
                    raise ValueError(f"it was cut short after {len(body):,} of {promised:,} bytes")
                return bytes(body)
            body += chunk
    raise LimitExceeded(f"{url} is larger than the limit of {max_bytes / 1e6:g} MB for a download")
