"""The Python that runs in a page's worker. page/worker.js imports `script`, and gives it a `Host`."""
