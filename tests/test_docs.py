"""Every example in the README and the manual runs, and every link leads somewhere."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from tests.support import examples
from tests.support.servers import ADMIN_KEY, serving

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
OTHER_SPELLINGS = {"bash", "shell", "zsh", "py", "python3", "pycon"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(f"sqlite:///{tmp_path_factory.mktemp('docs')}/hustings.db") as url:
        yield url


def run_examples(page, url, folder):
    """Returns the exit status and the output. Whatever the examples left running is ended."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HUSTINGS_")}
    environment |= {
        "HUSTINGS_URL": url,
        "HUSTINGS_ADMIN_KEY": ADMIN_KEY,
        "HUSTINGS_DATABASE_URL": f"sqlite:///{folder}/hustings.db",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    (empty := folder / "empty").mkdir()
    with (
        (log := folder / "output").open("wb") as output,
        subprocess.Popen(
            [sys.executable, "-uP", examples.__file__, page],
            cwd=empty,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as process,
    ):
        try:
            return process.wait(300), log.read_text(errors="replace")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def prose(page):
    return examples.FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose(page))):
        scheme, _, path, _, anchor = urlsplit(link)
        target = page.parent / unquote(path) if path else page
        if not scheme and (not target.exists() or (anchor and anchor not in anchors(target))):
            yield link


@each_page
def test_examples_run(page, service, tmp_path):
    languages = {language for language, _ in examples.blocks(page.read_text(encoding="utf-8"))}
    assert not languages & OTHER_SPELLINGS, "mark examples as `sh` or `python`, so that they are run"
    status, output = run_examples(page, service, tmp_path)
    assert status == 0, output[-4_000:]


@each_page
def test_links_resolve(page):
    assert list(broken_links(page)) == []


@pytest.mark.parametrize("fault", ["```sh\nfalse | cat\ntrue\n```", "```python\nassert kept == 'other'\n```"])
def test_a_faulty_page_is_caught(fault, service, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A title\n[here](#a-title) [no heading](#other) [no file](other.md)\n"
        "```sh\nNAME=first\n```\n```python\nimport os\nkept = os.environ['NAME']\n```\n"
        f"```python\nprint('reached', kept)\n```\n{fault}\n"
    )
    status, output = run_examples(page, service, tmp_path)
    assert status != 0
    assert "reached first" in output
    assert list(broken_links(page)) == ["#other", "other.md"]
