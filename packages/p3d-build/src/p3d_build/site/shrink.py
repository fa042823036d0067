"""Making a library's modules smaller, and quicker to import. Pyodide runs this file too, so it imports none of p3d."""

import ast
import importlib.util
import marshal
import warnings
import zipfile

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def bytecode(path: str, source: bytes, docstrings: bool) -> bytes:
    """A .pyc file for the Python that runs this."""
    with warnings.catch_warnings(action="ignore"):
        code = compile(source if docstrings else _parsed(source), path, "exec", dont_inherit=True, optimize=0)
    return importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)


def bare_source(source: bytes) -> bytes:
    """Without comments and docstrings; or as it is, if it has syntax that is newer than this Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.unparse(_parsed(source)).encode()
    except (SyntaxError, ValueError):
        return source


def compile_zip(sources: str, compiled: str, docstrings: bool) -> None:
    with zipfile.ZipFile(sources) as given, zipfile.ZipFile(compiled, "w") as made:
        for name in given.namelist():
            if name.endswith(".py"):
                made.writestr(f"{name}c", bytecode(f"/{name}", given.read(name), docstrings))


def _parsed(source: bytes) -> ast.Module:
    """Docstrings become empty and not `None`, since some code edits them. One with a % may be a template."""
    tree = ast.parse(source)
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, _DOCUMENTED):
            match node.body:
                case [ast.Expr(ast.Constant(str(text)) as docstring), *_] if "%" not in text:
                    docstring.value = ""
        # numpy.ma checks the docstrings that it borrows.
        elif isinstance(node, ast.Assert) and "__doc__" in ast.unparse(node.test):
            node.test = ast.copy_location(ast.Constant(True), node.test)
        for block in ("body", "orelse", "handlers", "finalbody"):
            pending += getattr(node, block, ())
    return tree
