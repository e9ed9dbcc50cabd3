"""Who may use the page, and what a browser may do with it.

The launch token is the first part of every address. It is not kept in a cookie, because browsers send a loopback
cookie to every port, and so to any server that another account starts.
"""

import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.exceptions import Forbidden
from werkzeug.wrappers import Request, Response

LOOPBACK = "127.0.0.1"

_NO_SOURCE = "default-src 'none'; base-uri 'none'; img-src 'self' data:"
_PAGE_POLICY = (
    f"{_NO_SOURCE}; style-src 'self'; script-src 'self'; connect-src 'self'; frame-src 'self'; form-action 'self'; "
    "frame-ancestors 'none'"
)
# A report brings its own styles and may come from the user's templates, so it runs no script.
REPORT_POLICY = (
    f"{_NO_SOURCE}; style-src 'unsafe-inline'; form-action 'none'; frame-ancestors 'self'; sandbox allow-same-origin"
)
_HEADERS = {
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guarded(app: WSGIApplication, token: str) -> WSGIApplication:
    """`app` under `/<token>/`, for requests from this page alone."""

    def guard(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        request = Request(environ, shallow=True)
        host = request.headers.get("Host", "").lower()
        first, slash, rest = environ["PATH_INFO"].removeprefix("/").partition("/")
        answer = app
        if host.partition(":")[0] not in (LOOPBACK, "localhost"):
            answer = Forbidden("This page answers only to 127.0.0.1 and localhost.")
        elif request.origin not in (None, f"http://{host}"):
            answer = Forbidden("This page takes no requests from other sites.")
        elif not secrets.compare_digest(first.encode(), token.encode()):
            answer = Forbidden("Open the whole address that reportgen serve printed. It is new at every start.")
        else:
            environ |= {"SCRIPT_NAME": f"/{token}", "PATH_INFO": slash + rest}
        response = Response.from_app(answer, environ)
        response.headers.update(_HEADERS)
        response.headers.setdefault("Content-Security-Policy", _PAGE_POLICY)
        return response(environ, start_response)

    return guard
