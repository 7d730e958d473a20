"""Routes for the pages. Each is a fixed file that reads its study and key from its own address."""

import html
from importlib.resources import files
from string import Template
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.staticfiles import StaticFiles

from hustings.schemas.problem import Problem

router = APIRouter(include_in_schema=False)

_files = StaticFiles(packages=[("hustings.web", "static"), ("fastapi_swagger", "resources")])

_OWN_FILES_ONLY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
    " base-uri 'none'; form-action 'none'"
)
# The one policy is that of answer/rendered.js, for HTML that the service made of a response.
_NO_MARKUP = "require-trusted-types-for 'script'; trusted-types rendered"
_UNFRAMED = "frame-ancestors 'none'"

# Ballots and dashboards may be embedded in other sites, since they hold no key but the one in their link.
_PUBLIC_POLICY = f"{_OWN_FILES_ONLY}; {_NO_MARKUP}; img-src 'self' blob: https: http:"
_ADMIN_POLICY = f"{_PUBLIC_POLICY}; frame-src 'self'; {_UNFRAMED}"
_PREVIEW_POLICY = f"{_PUBLIC_POLICY}; frame-ancestors 'self'"
_DOCS_POLICY = f"{_OWN_FILES_ONLY}; img-src 'self' data:; {_UNFRAMED}"


def _headers(policy: str) -> dict[str, str]:
    return {
        "Content-Security-Policy": policy,
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-cache",  # so that an upgrade never mixes old and new modules
    }


async def _send(request: Request, path: str, policy: str) -> Response:
    response = await _files.get_response(path, request.scope)
    response.headers.update(_headers(policy))
    return response


def _read(name: str) -> str:
    return files("hustings.web").joinpath("static", name).read_text("utf-8")


def is_navigation(request: Request) -> bool:
    """Someone has opened the address in a browser, which asks for HTML and sends no key."""
    wants_html = "text/html" in request.headers.get("accept", "")
    return request.method == "GET" and wants_html and "authorization" not in request.headers


def error_page(request: Request, problem: Problem) -> Response:
    """Its links are relative, since a proxy may serve everything under a prefix."""
    if problem.status >= 500:
        title, text = "Something went wrong", problem.detail
    else:
        title = "There is no page here"
        text = "Check that you have the whole link. If someone sent it to you, ask them for it again."
    root = "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"
    page = Template(_read("error.html")).substitute(title=title, text=html.escape(text), root=root)
    return HTMLResponse(page, problem.status, _headers(_PUBLIC_POLICY))


@router.get("/")
async def setup_page(request: Request) -> Response:
    return await _send(request, "setup.html", _ADMIN_POLICY)


@router.get("/answer/{study}")
async def annotator_page(request: Request) -> Response:
    return await _send(request, "answer.html", _PUBLIC_POLICY)


@router.get("/preview/ballot")
async def preview_page() -> Response:
    """The ballot page with another script, which takes its ballot from the set-up page and stores nothing."""
    page = _read("answer.html").replace("answer/main.js", "setup/preview-frame.js")
    return HTMLResponse(page, headers=_headers(_PREVIEW_POLICY))


@router.get("/dashboard/{study}")
async def dashboard_page(request: Request) -> Response:
    return await _send(request, "dashboard.html", _PUBLIC_POLICY)


@router.get("/docs")
async def docs_page(request: Request) -> Response:
    return await _send(request, "docs.html", _DOCS_POLICY)


@router.get("/answer/{study}/")
@router.get("/dashboard/{study}/")
@router.get("/docs/")
async def without_final_slash(request: Request) -> Response:
    """Browsers carry the fragment, which holds the key, across a redirection."""
    name, query = quote(request.path_params.get("study", "docs")), request.url.query
    return RedirectResponse(f"../{name}?{query}" if query else f"../{name}")


@router.get("/static/{path:path}")
async def static_file(request: Request, path: str) -> Response:
    return await _send(request, path, f"default-src 'none'; {_UNFRAMED}")
