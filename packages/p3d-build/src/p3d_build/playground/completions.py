"""What the editor offers after `p3d.`."""

import inspect

import p3d


def completions() -> list[dict[str, str]]:
    """Each public name as a completion of CodeMirror. A function or class has the start of its docstring."""
    return [{"label": name} | _help(name, getattr(p3d, name)) for name in sorted(p3d.__all__)]


def _help(name: str, value: object) -> dict[str, str]:
    if not (inspect.isfunction(value) or inspect.isclass(value)):
        return {}
    summary = " ".join((inspect.getdoc(value) or "").split("\n\n")[0].split())
    if inspect.isclass(value):
        return {"info": summary}
    signature = inspect.signature(value)
    plain = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return {"info": f"{name}{inspect.Signature(plain)}\n\n{summary}"}
