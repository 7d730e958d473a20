"""Routes for the pages. Each is a fixed file that reads its study and key from its own address."""

from fastapi import APIRouter, Request, Response
from starlette.staticfiles import StaticFiles

router = APIRouter(include_in_schema=False)

_files = StaticFiles(packages=[("hustings.web", "static"), ("fastapi_swagger", "resources")])

_OWN_FILES_ONLY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
    " base-uri 'none'; form-action 'none'"
)
_NO_MARKUP = "require-trusted-types-for 'script'; trusted-types 'none'"
_UNFRAMED = "frame-ancestors 'none'"

# Ballots and dashboards may be embedded in other sites, since they hold no key but the one in their link.
_PUBLIC_POLICY = f"{_OWN_FILES_ONLY}; {_NO_MARKUP}; img-src 'self' https: http:"
_ADMIN_POLICY = f"{_PUBLIC_POLICY}; {_UNFRAMED}"
_DOCS_POLICY = f"{_OWN_FILES_ONLY}; img-src 'self' data:; {_UNFRAMED}"


async def _send(request: Request, path: str, policy: str) -> Response:
    response = await _files.get_response(path, request.scope)
    response.headers.update(
        {
            "Content-Security-Policy": policy,
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-cache",  # so that an upgrade never mixes old and new modules
        }
    )
    return response


@router.get("/")
async def setup_page(request: Request) -> Response:
    return await _send(request, "setup.html", _ADMIN_POLICY)


@router.get("/answer/{study}")
async def annotator_page(request: Request) -> Response:
    return await _send(request, "answer.html", _PUBLIC_POLICY)


@router.get("/dashboard/{study}")
async def dashboard_page(request: Request) -> Response:
    return await _send(request, "dashboard.html", _PUBLIC_POLICY)


@router.get("/docs")
async def docs_page(request: Request) -> Response:
    return await _send(request, "docs.html", _DOCS_POLICY)


@router.get("/static/{path:path}")
async def static_file(request: Request, path: str) -> Response:
    return await _send(request, path, f"default-src 'none'; {_UNFRAMED}")
