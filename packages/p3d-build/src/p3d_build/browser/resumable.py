"""Pausing a script in a browser that can't switch stacks, which is one without JSPI.

There, Python must return to the browser for each frame, while `run_app3d` must not return to the script before
the game ends. So the script runs as a coroutine, in which every call is awaited, and so does each function of the
game that it calls: from a copy that is compiled from the function's source. The functions themselves stay as they
are, and `update` and `view` run at their usual speed.

A lambda, a generator, a constructor or an import has no such copy. If a window is opened under one, `Handover`
ends the script, and its game is played after that.
"""

import __future__

import ast
import builtins
import copy
import functools
import inspect
import linecache
import sys
import types
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, NamedTuple

import p3d
from p3d_build.browser.driver import Waits

# None of these opens a window for a script, except through `_OPENERS`.
_PLAIN = {"numpy", "p3d", "p3d_core", "p3d_kits", "p3d_physics", *sys.stdlib_module_names}
_OPENERS = (p3d.run_app3d, p3d.big_bang3d, p3d.show)
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
# A function that is called so often with no window is a computation, which should not be slowed down.
_MOST_IDLE_CALLS = 200
_idle_calls: Counter[types.CodeType] = Counter()


class Handover(BaseException):
    """Raised where a window is asked for, with the game to play."""

    def __init__(self, game: Waits) -> None:
        self.game = game


class _Call(NamedTuple):
    """A call that has not run yet."""

    coroutine: Coroutine[float, None, Any]


class _Exhausted(NamedTuple):
    """A `StopIteration`, which can't be raised through a coroutine."""

    error: StopIteration


def run_script(source: bytes | str, path: str, names: dict[str, Any]) -> Waits:
    """As `exec` of a module's source."""
    _idle_calls.clear()
    _tree.cache_clear()
    vars(builtins).update(__p3d_callee__=_callee, __p3d_finished__=_finished, __p3d_value__=_value)
    tree = ast.fix_missing_locations(_AwaitCalls().visit(ast.parse(source, path)))
    code = compile(tree, path, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    # A script with no call is no coroutine, and has run by now.
    if coroutine := eval(code, names):
        yield from coroutine.__await__()


class _AwaitCalls(ast.NodeTransformer):
    """Makes `f(x)` into `value(await finished(callee(f)(x)))`. `f` is still called from the same frame."""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        def call(name: str, argument: ast.expr) -> ast.Call:
            return ast.Call(ast.Name(f"__p3d_{name}__", ast.Load()), [argument], [])

        self.generic_visit(node)
        node.func = call("callee", node.func)
        return ast.copy_location(call("value", ast.Await(call("finished", node))), node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.value = node.value and self.visit(node.value)
        return node

    def _leave(self, node: ast.AST) -> ast.AST:
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef = _leave
    visit_Lambda = visit_GeneratorExp = visit_TypeAlias = _leave


def _callee(function: Any) -> Any:
    """The function itself, or one that returns a `_Call`."""
    kind = type(function)
    if kind is types.MethodType:
        callee = _callee(function.__func__)
        return function if callee is function.__func__ else types.MethodType(callee, function.__self__)
    if kind is functools.partial:
        return functools.partial(_callee(function.func), *function.args, **function.keywords)
    if kind is not types.FunctionType:
        return function
    if function in _OPENERS:
        return lambda *given, **named: _Call(_open(function, given, named))
    code, names = function.__code__, function.__globals__
    if str(names.get("__name__")).partition(".")[0] in _PLAIN:
        return function
    _idle_calls[code] += 1
    if _idle_calls[code] > _MOST_IDLE_CALLS or not (awaiting := _awaiting_code(code, code.co_filename)):
        return function
    twin = types.FunctionType(awaiting, names, None, function.__defaults__, function.__closure__)
    twin.__kwdefaults__ = function.__kwdefaults__
    return lambda *given, **named: _Call(twin(*given, **named))


async def _finished(result: Any) -> Any:
    if type(result) is not _Call:
        return result
    try:
        return await result.coroutine
    except RuntimeError as error:
        if isinstance(error.__cause__, StopIteration) and str(error) == "coroutine raised StopIteration":
            return _Exhausted(error.__cause__)
        raise


def _value(result: Any) -> Any:
    if type(result) is _Exhausted:
        raise result.error
    return result


async def _open(opener: Callable[..., Any], given: tuple[Any, ...], named: dict[str, Any]) -> Any:
    try:
        return opener(*given, **named)
    except Handover as handover:
        game = handover.game
    _idle_calls.clear()
    model = await _played(game)
    return None if opener is p3d.show else model


@types.coroutine
def _played(game: Waits) -> Waits:
    return (yield from game)


@functools.lru_cache(1024)
def _awaiting_code(code: types.CodeType, path: str) -> types.CodeType | None:
    """A function's code as that of a coroutine, if it has a source and makes calls."""
    if code.co_flags & _SUSPENDS or not code.co_name.isidentifier():
        return None
    # The whole outermost statement is compiled, so that the copy has the same closure and private names.
    outer = next((each for each in _tree(path) if code.co_firstlineno <= (each.end_lineno or 0)), None)
    if outer is None:
        return None
    maker = _MakeAsync(code)
    module = ast.fix_missing_locations(ast.Module([maker.visit(copy.deepcopy(outer))], []))
    flags = code.co_flags & __future__.annotations.compiler_flag
    for each in _codes_in(compile(module, path, "exec", flags, dont_inherit=True)):
        same = (each.co_name, each.co_firstlineno, each.co_freevars)
        if each.co_flags & _SUSPENDS and same == (code.co_name, code.co_firstlineno, code.co_freevars):
            return each
    return None


class _MakeAsync(ast.NodeTransformer):
    def __init__(self, code: types.CodeType) -> None:
        self._code = code

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
        if (node.name, line) != (self._code.co_name, self._code.co_firstlineno):
            return self.generic_visit(node)
        node.body = [_AwaitCalls().visit(each) for each in node.body]
        return ast.copy_location(ast.AsyncFunctionDef(**dict(ast.iter_fields(node))), node)


@functools.lru_cache(64)
def _tree(path: str) -> list[ast.stmt]:
    return ast.parse("".join(linecache.getlines(path)), path).body


def _codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    for each in code.co_consts:
        if isinstance(each, types.CodeType):
            yield each
            yield from _codes_in(each)
