"""Who may speak to the workbench: its own page, at its own address, with the token."""

import secrets
from dataclasses import dataclass, field

from tornado.httputil import HTTPServerRequest

LOOPBACK = "127.0.0.1"

# The page can load nothing from elsewhere and run no script but its own. An answer's page has inline styles.
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Guard:
    """The token starts the path. A cookie would also be sent to every other server on this computer."""

    port: int
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/{self.token}/"

    def admits(self, request: HTTPServerRequest) -> bool:
        host, token = request.headers.get("Host"), request.path.removeprefix("/").partition("/")[0]
        return (
            host in (f"{LOOPBACK}:{self.port}", f"localhost:{self.port}")
            and request.headers.get("Origin") in (None, f"http://{host}")
            and secrets.compare_digest(token.encode(), self.token.encode())
        )
