"""`python examples.py PAGE` runs a Markdown page's examples in order, in the current folder.

Python blocks share a namespace. Shell blocks pass their variables on through the environment.
"""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from tempfile import NamedTemporaryFile

FENCED = re.compile(r"^ *(`{3,})(?P<language>[^\n`]*)\n(?P<code>.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)


def blocks(text):
    """Each block's language and code. Blank lines before the code make errors name the page's lines."""
    for block in FENCED.finditer(text):
        padding = "\n" * text.count("\n", 0, block.start("code"))
        yield block["language"].strip(), padding + textwrap.dedent(block["code"])


def run_shell(code, page):
    with NamedTemporaryFile() as variables:
        script = f"set -aeuo pipefail; {code}\nenv -0 > {variables.name}"
        subprocess.run(["bash", "-c", script, page], check=True)
        os.environ.update(each.split("=", 1) for each in variables.read().decode().split("\0") if each)


def run(page):
    namespace = {"__name__": "__main__"}
    for language, code in blocks(Path(page).read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, page, "exec"), namespace)
        elif language == "sh":
            run_shell(code, page)


if __name__ == "__main__":
    run(sys.argv[1])
