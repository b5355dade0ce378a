"""Who may use the app: only under its own name, only from its own pages, and with the token if there is one."""

import hmac
import socket
from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Request, Response, abort

from elecbert.common.errors import ElecbertError

TOKEN_VARIABLE = "ELECBERT_TOKEN"
_SHORTEST_TOKEN = 16

# The page shows a report as a part of itself, with that report's styles and pictures, so that it prints whole.
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# A report quotes posts. It carries its own styles and pictures, and may run nothing.
RESULT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'self'; sandbox allow-same-origin allow-downloads"
)
_HEADERS = {
    "Content-Security-Policy": _PAGE_POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Access:
    def __init__(self, host: str, token: str | None, other_names: Iterable[str] = ()) -> None:
        self._is_local = _is_loopback(host)
        self._names = {name.lower() for name in (host, "localhost", *other_names)}
        if not self._is_local:
            self._names.add(socket.gethostname().lower())
        if not (token or self._is_local):
            raise ElecbertError(
                f"Other machines could reach {host}, so it needs a token. "
                f"Set {TOKEN_VARIABLE} to a secret of {_SHORTEST_TOKEN} characters or more."
            )
        if token and not (len(token) >= _SHORTEST_TOKEN and all("!" <= character <= "~" for character in token)):
            raise ElecbertError(f"The token needs {_SHORTEST_TOKEN} or more ASCII characters, and no spaces.")
        self._token = token
        # A browser keeps this, and not the token itself.
        self._pass = hmac.new((token or "").encode(), b"browser", "sha256").hexdigest()

    @property
    def has_token(self) -> bool:
        return bool(self._token)

    def check_site(self, request: Request) -> None:
        """Another site can neither send requests here, nor point a name of its own at this address."""
        name = urlsplit(f"//{request.host}").hostname or ""
        if not (name in self._names or (_is_loopback(name) if self._is_local else _is_address(name))):
            abort(403, "This app does not answer under that name.")
        if request.origin is not None and request.origin.partition("://")[2] != request.headers.get("Host"):
            abort(403, "Requests from other sites are refused.")

    def refusal(self, request: Request) -> str | None:
        """Why the request is not admitted, if it is not."""
        header, cookie = request.headers.get("Authorization"), request.cookies.get(_cookie_name(request))
        scheme, _, bearer = (header or "").partition(" ")
        if not self._token or _same(bearer.strip(), self._token) or (not header and _same(cookie or "", self._pass)):
            return None
        if not header:
            changed = "The app's token has changed since you signed in. Ask whoever runs it for the new one."
            return changed if cookie else "This app needs its token. Ask whoever runs it."
        if scheme.lower() != "bearer":
            return "Send the token as “Authorization: Bearer TOKEN”."
        if len(bearer.strip()) < _SHORTEST_TOKEN:
            return f"That is too short to be the token, which has {_SHORTEST_TOKEN} characters or more. Copy all of it."
        return "That is not this app's token. Check that you copied all of it, and that it is for this address."

    def remember(self, request: Request, response: Response) -> Response:
        response.set_cookie(_cookie_name(request), self._pass, httponly=True, samesite="Strict")
        return response

    def forget(self, request: Request, response: Response) -> Response:
        response.delete_cookie(_cookie_name(request), httponly=True, samesite="Strict")
        return response


def with_safe_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    response.headers["Cache-Control"] = "no-store"
    return response


def _cookie_name(request: Request) -> str:
    """A browser shares cookies among all the ports of a host, so each app needs a name of its own."""
    return f"elecbert-{urlsplit(f'//{request.host}').port or request.environ['SERVER_PORT']}"


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)
