"""Maths in Markdown: finding it, and turning its LaTeX into the MathML that browsers draw."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

LONGEST = 4_000  # characters in a formula

_BODY = rf"(?:[^\\$`]|\\.){{1,{LONGEST}}}?"
_INLINE = re.compile(
    rf"""(?<!\$) \$\$ (?P<display>{_BODY}) \$\$ (?!\$)
    | \\\( (?P<inline>{_BODY}) \\\)
    # \[1\] and \[some words\] are Markdown's own way to write square brackets.
    | \\\[ (?! (?:\d+|[A-Za-z ]{{3,80}}) \\\] ) (?P<bracketed>{_BODY}) \\\]
    # Dollars must hug a formula and touch no digit outside it, which leaves $5 and $10, or $HOME/$USER.
    | (?<![\d$]) \$ (?!\s) (?P<dollars>{_BODY}) (?<![\s/:(]) \$ (?!\d)""",
    re.VERBOSE | re.DOTALL,
)
_BLOCK_OPENING = re.compile(r"\$\$|\\\[|\\begin\{((?:equation|align|gather|multline)\*?)\}")
_CLOSING = {"$$": "$$", "\\[": "\\]"}

# Macros can expand without end.
_DEFINITION = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|DeclareMathOperator)(?![A-Za-z])")
# What the converter lacks, in terms of what it has.
_REWRITES = [
    (re.compile(r"\\(begin|end)\{aligned\}"), r"\\\1{align*}"),
    (re.compile(r"\\(begin|end)\{(?:gathered|gather\*?|multline\*?)\}"), r"\\\1{matrix}"),
    (re.compile(r"\\begin\{pmatrix\}"), r"\\left(\\begin{matrix}"),  # or Firefox may not stretch them
    (re.compile(r"\\end\{pmatrix\}"), r"\\end{matrix}\\right)"),
    (re.compile(r"(\\math[a-z]+) +([A-Za-z0-9])"), r"\1{\2}"),
    (re.compile(r"(?<!\\)%"), r"\\%"),  # a comment would hide the rest of the line
]
_PARTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "mover": 2, "munder": 2}
_PARTS |= {"msubsup": 3, "munderover": 3}


def find_maths(parser: MarkdownIt) -> None:
    """A plug-in. Its `maths` tokens have the source as `content`, and `mathml`'s arguments in `meta`."""
    parser.inline.ruler.before("escape", "maths", _in_line)
    parser.block.ruler.before("table", "maths", _on_own_lines, {"alt": ["paragraph", "blockquote", "list"]})


def _in_line(state: StateInline, silent: bool) -> bool:
    if not (found := _INLINE.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token, kind = state.push("maths", "", 0), found.lastgroup or ""
        token.content, token.meta = (
            found[0],
            {"latex": found[kind], "display": kind in ("display", "bracketed")},
        )
    state.pos = found.end()
    return True


def _on_own_lines(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A formula of several lines, which Markdown must not see: one may start with "- ", or be just "="."""
    opening = _BLOCK_OPENING.match(state.src, state.bMarks[first] + state.tShift[first])
    if not opening or state.is_code_block(first):
        return False
    environment, source = opening[1], ""
    closing = f"\\end{{{environment}}}" if environment else _CLOSING[opening[0]]
    for line in range(first, end):
        source += state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip() + "\n"
        if state.isEmpty(line) or len(source) > LONGEST or closing in source[len(opening[0]) :]:
            break
    source = source.rstrip()
    if (line == first and not environment) or not source[len(opening[0]) :].endswith(closing):
        return False
    if not silent:
        token, latex = state.push("maths", "", 0), source if environment else source[2:-2]
        token.content, token.meta, state.line = source, {"latex": latex, "display": True}, line + 1
    return True


def mathml(source: str, latex: str, display: bool) -> str:
    """A formula as HTML. One that is broken shows its `source`, since a guess would hide the mistake."""
    try:
        drawn = tostring(_convert(latex, display), encoding="unicode", short_empty_elements=False)
    except Exception:  # the converter's errors have no common class
        drawn = f"<code>{escape(source)}</code>"
    return f'<span class="{"maths display" if display else "maths"}">{drawn}</span>'


def _convert(latex: str, display: bool) -> Element:
    unescaped = re.sub(r"\\.", "", latex)
    if _DEFINITION.search(latex) or unescaped.count("{") != unescaped.count("}"):
        raise ValueError(latex)
    if "\\\\" in latex and "\\begin" not in latex and "\\substack" not in latex:
        latex = f"\\begin{{align*}}{latex}\\end{{align*}}"  # browsers break lines only between rows
    for pattern, replacement in _REWRITES:
        latex = pattern.sub(replacement, latex)
    formula = convert_to_element(latex, display="block" if display else "inline")
    for each in formula.iter():
        is_unknown = each.tag == "mi" and (each.text == "&" or (each.text or "").startswith("\\"))
        if is_unknown or len(each) != _PARTS.get(each.tag, len(each)):
            raise ValueError(latex)
        each.text = each.text and unescape(each.text)  # the converter writes symbols as entities
        if each.tag == "mi" and re.fullmatch("[a-z]{2,}", each.text or ""):
            each.set("class", "function")  # such as sin, which needs room before its argument
        if each.tag == "menclose":  # only some browsers draw it, so the style sheet does for all
            each.tag, each.attrib = "mrow", {"class": each.get("notation", "")}
    return formula
