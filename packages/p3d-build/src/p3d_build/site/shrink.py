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
        code = compile(source, path, "exec", dont_inherit=True, optimize=0 if docstrings else 2)
    return importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)


def bare_source(source: bytes) -> bytes:
    """Without comments, docstrings and assertions; or as it is, if it has syntax that is newer than this Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.unparse(_optimized(ast.parse(source))).encode()
    except (SyntaxError, ValueError):
        return source


def compile_zip(sources: str, compiled: str, docstrings: bool) -> None:
    with zipfile.ZipFile(sources) as given, zipfile.ZipFile(compiled, "w") as made:
        for name in given.namelist():
            if name.endswith(".py"):
                made.writestr(f"{name}c", bytecode(f"/{name}", given.read(name), docstrings))


def _optimized(tree: ast.Module) -> ast.Module:
    """As under `python -OO`, which libraries allow for. numpy asserts on its docstrings, so both must go."""
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            node.body = node.body[1:] or [ast.Pass()]
        for block in ("body", "orelse", "handlers", "finalbody"):
            statements = getattr(node, block, [])
            statements[:] = [ast.Pass() if isinstance(each, ast.Assert) else each for each in statements]
            pending += statements
    return tree
