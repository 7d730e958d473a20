"""Markdown and conversations as HTML that is safe to show: it runs nothing, and loads nothing."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from html import escape
from time import thread_time
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType
from pygments import token as syntax
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from hustings.formats.markup_maths import find_maths, mathml
from hustings.schemas.study import Markup

SECONDS = 1.0
"""Of processor time for one text, after which it is shown as it was written."""
LARGEST = 2**20  # characters of HTML, likewise

# A lexer cannot be stopped within a token, and some take very long over odd code. So only these are used,
# and only on blocks of a usual size.
LEXERS = {
    *("Bash", "C", "C#", "C++", "CSS", "Diff", "Docker", "Go", "Haskell", "HTML", "INI", "Java"),
    "JavaScript",
    *("JSON", "JSX", "Julia", "Kotlin", "Lua", "PHP", "PowerShell", "Python", "Ruby", "Rust", "S", "Scala"),
    *("SQL", "Swift", "TeX", "TOML", "TSX", "TypeScript", "XML", "YAML"),
}
_LONGEST_CODE = 10_000
_ODD_CODE = re.compile(r"^.{300}|\s{120}", re.MULTILINE)
_COLOURS = {
    syntax.Comment: "comment",
    syntax.Keyword: "keyword",
    syntax.Operator.Word: "keyword",
    syntax.Name.Tag: "keyword",
    syntax.Name.Function: "name",
    syntax.Name.Class: "name",
    syntax.Name.Builtin: "name",
    syntax.String: "string",
    syntax.Number: "number",
    syntax.Generic.Inserted: "string",
    syntax.Generic.Deleted: "number",
}

_HTML = "p br hr h2 h3 h4 h5 h6 em strong s code pre blockquote ul ol li table thead tbody tr th td div span"
_MATHML = (
    "math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup mover munder munderover"
    " mtable mtr mtd mstyle mpadded mphantom"
)
_MATHS_ATTRIBUTES = (
    "display displaystyle scriptlevel mathvariant stretchy fence form accent largeop movablelimits"
    " columnalign linethickness width lspace rspace minsize maxsize"
)
_WORD_OR_SMALL_LENGTH = re.compile(r"[a-z -]+|[+-]?\d?(\.\d+)?(e[mx]|p[tx])?")
_CLEANER = nh3.Cleaner(
    tags={*_HTML.split(), *_MATHML.split()},
    attributes={"*": {"class", "dir"}, "ol": {"start"}}
    | {tag: set(_MATHS_ATTRIBUTES.split()) for tag in _MATHML.split()},
    attribute_filter=lambda _, name, value: (
        value if name == "start" or _WORD_OR_SMALL_LENGTH.fullmatch(value) else None
    ),
)


class _TooSlow(Exception):
    pass


def render(text: str, markup: Markup) -> str:
    if markup == "markdown":
        try:
            if len(html := _parser().render(text, {"deadline": thread_time() + SECONDS})) <= LARGEST:
                return _CLEANER.clean(html)
        except _TooSlow:
            pass
    return f'<p class="plain" dir="auto">{escape(text)}</p>'


def conversation(turns: Iterable[tuple[str, str]]) -> str:
    """Of turns that are each a role and what `render` made of its content."""
    return "".join(
        f'<div class="turn" data-role="{escape(role)}"><p class="role">{escape(role.title())}</p>{html}</div>'
        for role, html in turns
    )


@cache
def _parser() -> MarkdownIt:
    # Lines break where they do in the text, as in a chat. A link's definition would vanish, so it stays text.
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    parser.disable("reference").use(find_maths)
    # With `alt`, it is also asked at each line whether a block ends there.
    parser.block.ruler.before(
        "maths",
        "deadline",
        lambda state, *_: _check_time(state.env),
        {"alt": ["paragraph", "blockquote", "list"]},
    )
    parser.inline.ruler.before("text", "deadline", lambda state, _: _check_time(state.env))
    parser.core.ruler.push("adapt", lambda state: _adapt(state.tokens))
    for name, rule in _RULES.items():
        parser.add_render_rule(name, _render_rule(rule))
    return parser


def _render_rule(rule: Callable[[Token, EnvType], str]) -> Callable[..., str]:
    def timed(_renderer: Any, tokens: Sequence[Token], place: int, _options: Any, env: EnvType) -> str:
        _check_time(env)
        return rule(tokens[place], env)

    return timed


def _check_time(env: EnvType) -> bool:
    """As a rule of the parser, it never matches."""
    if thread_time() > env["deadline"]:
        raise _TooSlow
    return False


def _adapt(tokens: Sequence[Token]) -> None:
    """Fit a text's blocks to a page that has a heading of its own, and allows no inline styles."""
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        if alignment := token.attrs.pop("style", None):
            token.attrs["class"] = str(alignment).removeprefix("text-align:")
        if token.level == 0 and token.nesting == 1:
            token.attrs["dir"] = "auto"


def _code(token: Token, env: EnvType) -> str:
    code, lexer = token.content, _lexer("".join(token.info.split()[:1]).lower())
    if lexer is None or len(code) > _LONGEST_CODE or _ODD_CODE.search(code):
        return f"<pre><code>{escape(code)}</code></pre>"
    pieces = []
    for kind, piece in lexer.get_tokens(code):
        _check_time(env)
        colour = next(filter(None, map(_COLOURS.get, kind.split())), None)
        pieces.append(f'<span class="{colour}">{escape(piece)}</span>' if colour else escape(piece))
    return f"<pre><code>{''.join(pieces)}</code></pre>"


def _lexer(language: str) -> Lexer | None:
    try:
        lexer = get_lexer_by_name(language, stripnl=False, startinline=True)
    except ClassNotFound:
        return None
    return lexer if lexer.name in LEXERS else None


def _open_link(token: Token, env: EnvType) -> str:
    """A link is there to be judged, not followed. So its address is written out, unless that is its text."""
    env["address"] = None if token.info == "auto" else token.attrs["href"]
    return '<span class="link">'


def _address(address: object) -> str:
    return f' <span class="address">({escape(str(address))})</span>' if address else ""


_RULES: dict[str, Callable[[Token, EnvType], str]] = {
    "fence": _code,
    "maths": lambda token, _: mathml(token.content, **token.meta),
    "link_open": _open_link,
    "link_close": lambda _, env: f"</span>{_address(env['address'])}",
    "image": lambda token, _: (
        f'<span class="image">{escape(token.content)}</span>{_address(token.attrs["src"])}'
    ),
    "table_open": lambda *_: '<div class="scrolls"><table dir="auto">',
    "table_close": lambda *_: "</table></div>",
}
