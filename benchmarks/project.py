"""Where the project is, and its first program."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def readme_program() -> str:
    code: str = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[0]
    return code
