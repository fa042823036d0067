"""The generated parts of the manual: its pictures and its reference."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
