"""The part of a static site that runs Python: Pyodide, the library, and the page's scripts."""
