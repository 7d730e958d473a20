"""Whether a page works for everyone: by axe-core's rules in both themes, and on a small phone."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from tests.browser.visiting import PHONE

SERIOUS = ["serious", "critical"]

RUN_AXE = """async () => {
    const { violations } = await axe.run({ preload: false, resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) =>
        nodes.map(({ impact, target, failureSummary }) => [impact, `${id} at ${target}: ${failureSummary}`]));
}"""

# The pages forbid inline styles, but not a sheet that a script makes.
OVERFLOW_IN_A_WIDE_FONT = """() => {
    const [root, sheet] = [document.documentElement, new CSSStyleSheet()];
    const prose = "body, body :not(code, pre, pre *, math, math *)";
    sheet.replaceSync(`${prose} { font-family: "DejaVu Sans" !important }`);
    document.adoptedStyleSheets = [sheet];
    const sticksOut = (each) => {
        const { left, right } = each.getBoundingClientRect();
        return left < -0.5 || right > root.clientWidth + 0.5;
    };
    const overflows = root.scrollWidth > root.clientWidth;
    const culprits = overflows ? [root, ...[...root.querySelectorAll("body *")].filter(sticksOut)] : [];
    document.adoptedStyleSheets = [];
    return culprits.slice(0, 10).map((each) => [each.localName, ...each.classList].join("."));
}"""


@cache
def _axe():
    if shutil.which("npm"):
        packages = subprocess.run(["npm", "root", "--global"], capture_output=True, text=True, check=True)
        script = Path(packages.stdout.strip(), "axe-core", "axe.min.js")
        if script.exists():
            return script.read_text()
    pytest.skip("axe-core is not installed: .ci/run has the command")


def axe_findings(page, impacts=SERIOUS):
    """What axe-core finds on the page as it stands, in the light theme and in the dark."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {_axe()} }}")
    findings = []
    for theme in "dark", "light":
        page.emulate_media(color_scheme=theme)
        findings += [f"{theme}: {words}" for impact, words in page.evaluate(RUN_AXE) if impact in impacts]
    return findings


def overflowing(page):
    """The elements that make the page scroll sideways, 320 px wide and in a wide font."""
    size = page.viewport_size
    page.set_viewport_size(PHONE["viewport"])
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    culprits = page.evaluate(OVERFLOW_IN_A_WIDE_FONT)
    page.set_viewport_size(size)
    return culprits


def assert_accessible(page):
    findings, culprits = axe_findings(page), overflowing(page)
    assert not findings, "\n".join(findings)
    assert not culprits, f"The page scrolls sideways at 320 px: {culprits}"
