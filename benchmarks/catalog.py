"""Finds the benchmarks by reading their source, because some import packages that may not be installed."""

import ast
import re
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).parent


@dataclass(frozen=True)
class Benchmark:
    subject: str
    name: str  # SUBJECT.NAME
    source: ast.Module

    @property
    def module(self):
        return f"benchmarks.{self.name}"

    @property
    def summary(self):
        return _first_line(self.source)

    @property
    def required_arguments(self):
        """What the command in its docstring has before the first optional argument or remark."""
        command = re.search(
            rf"-m {re.escape(self.module)}\b([^\[(\n]*)", ast.get_docstring(self.source) or ""
        )
        return command[1].strip() if command else ""

    @property
    def missing_packages(self):
        """Those that it imports as it starts, and that are not installed."""
        imported = set()
        for statement in self.source.body:
            if isinstance(statement, ast.Import):
                imported |= {each.name for each in statement.names}
            elif isinstance(statement, ast.ImportFrom) and not statement.level:
                imported.add(statement.module)
        packages = {each.partition(".")[0] for each in imported}
        return sorted(each for each in packages if each not in sys.modules and find_spec(each) is None)


def find_benchmarks(root=ROOT):
    """Every module of a subject's folder that has an `if __name__ == "__main__"` block."""
    sources = {path: _parse(path) for path in sorted(root.glob("*/*.py"))}
    return [
        Benchmark(path.parent.name, f"{path.parent.name}.{path.stem}", source)
        for path, source in sources.items()
        if any(map(_is_main_block, source.body))
    ]


def describe_subject(subject):
    return _first_line(_parse(ROOT / subject / "__init__.py"))


def _parse(path):
    return ast.parse(path.read_text(encoding="utf-8"), path)


def _first_line(source):
    return (ast.get_docstring(source) or "").partition("\n")[0]


def _is_main_block(statement):
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"
