"""Every example in the README and the manual runs, every link leads somewhere, and nothing is unlinked."""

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

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
CONTENTS = ROOT / "docs" / "README.md"
OTHER_SPELLINGS = {"bash", "shell", "zsh", "py", "python3", "pycon"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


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


def links(page):
    """Each link or picture within the project: as it is written, the file that it names, and its anchor."""
    for link in re.findall(r'(?:\]\(|<img src=")([^)"\s]+)', re.sub(r"`[^`\n]*`", "", prose(page))):
        scheme, _, path, _, anchor = urlsplit(link)
        if not scheme:
            yield link, (page.parent / unquote(path) if path else page).resolve(), anchor


def broken_links(page):
    for link, target, anchor in links(page):
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def linked_from(*pages):
    return {target for page in pages for _, target, _ in links(page)}


@each_page
def test_examples_run(page, service, tmp_path):
    languages = {language for language, _ in examples.blocks(page.read_text(encoding="utf-8"))}
    assert not languages & OTHER_SPELLINGS, "mark examples as `sh` or `python`, so that they are run"
    status, output = run_examples(page, service, tmp_path)
    assert status == 0, output[-4_000:]


@each_page
def test_links_resolve(page):
    assert list(broken_links(page)) == []


def test_every_page_is_in_the_contents():
    assert set(PAGES) - linked_from(CONTENTS) == {ROOT / "README.md", CONTENTS}


def test_every_picture_is_used():
    pictures = {file for file in ROOT.glob("docs/images/*.*") if file.suffix != ".py"}
    assert pictures
    assert pictures - linked_from(*PAGES) == set()


@pytest.mark.parametrize("fault", ["```sh\nfalse | cat\ntrue\n```", "```python\nassert kept == 'other'\n```"])
def test_a_faulty_page_is_caught(fault, service, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A title\n[here](#a-title) [no heading](#other) [no file](other.md)\n"
        '<img src="other.png" alt="No picture">\n'
        "```sh\nNAME=first\n```\n```python\nimport os\nkept = os.environ['NAME']\n```\n"
        f"```python\nprint('reached', kept)\n```\n{fault}\n"
    )
    status, output = run_examples(page, service, tmp_path)
    assert status != 0
    assert "reached first" in output
    assert list(broken_links(page)) == ["#other", "other.md", "other.png"]
