"""Downloads in a browser, whose worker may wait for a request."""

import importlib

from p3d_core._errors import MAX_DOWNLOAD_BYTES, MAX_DOWNLOAD_SECONDS, AssetError, LimitExceeded


def download(url: str) -> bytes:
    """The body at an http(s) address."""
    request = importlib.import_module("js").XMLHttpRequest.new()
    try:
        request.open("GET", url, False)
        request.responseType, request.timeout = "arraybuffer", 1000 * MAX_DOWNLOAD_SECONDS
        request.send()
    except importlib.import_module("pyodide.ffi").JsException:
        # A browser does not say which.
        raise AssetError(
            f"can't download {url}: its server can't be reached, or does not let other sites read it (CORS): "
            "save it in the game's folder, and use its path"
        ) from None
    if request.status != 200:
        raise AssetError(f"can't download {url}: the server answered {request.status} {request.statusText}")
    if request.response.byteLength > MAX_DOWNLOAD_BYTES:
        raise LimitExceeded(
            f"{url} is larger than the limit of {MAX_DOWNLOAD_BYTES / 1e6:g} MB for a download"
        )
    body: bytes = request.response.to_bytes()
    return body
