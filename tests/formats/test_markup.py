"""Markdown, code and maths as HTML that runs nothing and loads nothing."""

from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygments.lexers import find_lexer_class

from hustings.formats import markup, markup_maths
from hustings.schemas import limits


class Rendered(HTMLParser):
    def __init__(self, source, written_in="markdown"):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(markup.render(source, written_in))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("source", "display"),
    [
        ("so $x$ is", "inline"),
        ("the $n$th", "inline"),
        ("$2x$", "inline"),
        (r"it costs $5, and $a_1 * b_2 * \$$ more", "inline"),
        (r"so \( x_1 \) is", "inline"),
        ("so $$ x $$ is", "block"),
        (r"so \[x\] is", "block"),
        ("so\n\\[\na\n=\nb\n- c\n\\]\nis", "block"),
        ("1. so\n   $$\n   a\n   + b\n   $$\n2. is", "block"),
        ("> $$\n> a\n> $$", "block"),
        ("\\begin{align}\na &= b \\\\\nc &= d\n\\end{align}", "block"),
        (r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$", "block"),
        (r"$$a \\ b$$", "block"),
        ("| a |\n|---|\n| $x$ |", "inline"),
    ],
)
def test_maths_is_found(source, display):
    shown = Rendered(source)
    assert [value for name, value in shown.attributes if name == "display"] == [display]
    assert not {"em", "h2", "h3", "ul", "code"} & set(shown.tags)
    assert "\\" not in shown.text


@pytest.mark.parametrize(
    "source",
    [
        "$5 and $10",
        "from $5-$10 or $20/$30",
        "5$ or 10$",
        "US$5 (or $4.50, that is $ 4)",
        "$HOME/$USER and $PATH:$MORE",
        "$$ or $$$",
        "only $5",
    ],
)
def test_prices_and_variables_are_not_maths(source):
    assert Rendered(source).text.strip() == source


def test_code_and_escapes_hold_no_maths():
    shown = Rendered("$5 for `$x$`, \\$y\\$ \\[1\\] \\[see below\\]\n\n```\n$$z$$\n```")
    assert shown.text.split() == ["$5", "for", "$x$,", "$y$", "[1]", "[see", "below]", "$$z$$"]


@pytest.mark.parametrize(
    "source",
    [
        r"$\frac{1}{2$",
        r"$\frac{1}$",
        r"\(\unheard{x}\)",
        "$x^$",
        "$a & b$",
        r"$$\left( x$$",
        r"$\def\a{\a\a}\a$",
        "$" + "{" * 1_500 + "}" * 1_500 + "$",
    ],
    ids=lambda source: source[:20],
)
def test_broken_maths_shows_its_source(source):
    shown = Rendered(source)
    assert (shown.text.strip(), "math" in shown.tags) == (source, False)


def test_maths_hides_none_of_its_text():
    assert Rendered(r"$50% < \text{<b>} \color{white} \mathbb R$").text.strip() == "50%<<b>ℝ"  # noqa: RUF001
    assert not [name for name, _ in Rendered(r"$\color{white} x$").attributes if "color" in name]


def test_links_and_images_are_written_out():
    source = "[a](http://x.org/1) ![b](http://x.org/2) <http://x.org/3>\n\n[4]: http://x.org/4"
    assert (
        Rendered(source).text == "a (http://x.org/1) b (http://x.org/2) http://x.org/3\n[4]: http://x.org/4\n"
    )


def test_blocks_fit_the_page():
    shown = Rendered("# Title\n\n12. twelve\n\n| a |\n|--:|\n| 1 |\n\none\ntwo")
    assert {"h2", "table", "br"} <= set(shown.tags)
    assert {("start", "12"), ("class", "right")} <= set(shown.attributes)


@pytest.mark.parametrize(
    ("language", "coloured"), [("py", True), ("Python title", True), ("x", False), ("", False)]
)
def test_code_keeps_every_character(language, coloured):
    code = "\n\tif a < b:  # <i>\n\n        return '&amp;'\n"
    shown = Rendered(f"```{language}\n{code}```")
    assert (shown.text, ("class", "keyword") in shown.attributes) == (code, coloured)


def test_every_listed_lexer_exists():
    assert all(map(find_lexer_class, markup.LEXERS))


PIECES = [
    *["<script>", "<img src=x onerror=y>", "</p>", "<!--", "&lt;", '"', "![", "[", "](", "http://x.org", ")"],
    *[
        "$",
        "$$",
        r"\(",
        r"\)",
        r"\text{",
        r"\href{",
        r"\style{",
        r"\class{",
        "}",
        "{",
        "x",
        " ",
        "\n",
        "\n\n",
    ],
    *["```", "html", "`", "|", "-", "> ", "# ", "*"],
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["plain", "markdown"]))
def test_no_text_makes_anything_that_runs_or_loads(source, written_in):
    shown = Rendered(source, written_in)
    assert not {"script", "img", "a", "style"} & set(shown.tags)
    assert not [name for name, _ in shown.attributes if name.startswith(("on", "src", "href", "style", "id"))]


def test_raw_html_stays_text():
    source = '<script>alert(1)</script> <img src="x"> <b>bold</b>'
    assert Rendered(source).text.strip() == Rendered(source, "plain").text == source


def test_a_text_that_takes_too_long_or_grows_too_large_is_shown_as_written(monkeypatch):
    ragged_table = "|a" * 300 + "\n" + "|:-:" * 300 + "\n" + "b\n" * 200
    monkeypatch.setattr(markup, "SECONDS", 60)
    assert len(ragged_table) < limits.TEXT_LENGTH
    assert Rendered(ragged_table).text == ragged_table
    monkeypatch.setattr(markup, "SECONDS", -1)
    assert Rendered("*slow*").text == "*slow*"


def test_the_time_is_checked_within_one_long_paragraph(monkeypatch):
    """Each of these lines starts a search for the end of a formula."""
    searched = []

    def search(*arguments):
        searched.append(arguments)
        return False

    monkeypatch.setattr(markup_maths, "_on_own_lines", search)
    monkeypatch.setattr(markup, "_parser", markup._parser.__wrapped__)
    monkeypatch.setattr(markup, "thread_time", lambda: len(searched) * markup.SECONDS / 10)
    assert "plain" in markup.render("\\[\n" * 1_000, "markdown")
    assert len(searched) == 11
