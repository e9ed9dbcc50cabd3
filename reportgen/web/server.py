"""Starts the page on loopback."""

import html
import secrets
import signal
import socket
import sys
import threading
import webbrowser
from pathlib import Path

from waitress.server import create_server

from reportgen.web.app import create_app
from reportgen.web.desk import Desk
from reportgen.web.guard import LOOPBACK, guarded
from reportgen.web.uploads import MAX_UPLOAD_BYTES

_THREADS = 8


def serve(port: int, out: Path, config: Path | None, open_browser: bool) -> None:
    """Serves until interrupted; port 0 takes any free one. Raises OSError or ConfigError if it cannot start."""
    token = secrets.token_urlsafe(24)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with socket.create_server((LOOPBACK, port)) as listener, Desk(out, config) as desk:
        server = create_server(
            guarded(create_app(desk), token),
            sockets=[listener],
            threads=_THREADS,
            # Up to this size the page explains its limit. Beyond it, the server does not even take the upload in.
            max_request_body_size=2 * MAX_UPLOAD_BYTES,
        )
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/{token}/"
        print(f"Reports go to {desk.out}. Press Ctrl+C to stop.", file=sys.stderr)
        print(address, flush=True)
        if open_browser:
            # A browser that runs in the terminal returns only when it is closed.
            launch = launch_page(address, desk.private_folder).as_uri()
            threading.Thread(target=webbrowser.open, args=(launch,), daemon=True).start()
        server.run()


def launch_page(address: str, private_folder: Path) -> Path:
    """A file that leads to the address, because other accounts can see the browser's command line."""
    path, target = private_folder / "open.html", html.escape(address)
    page = f'<!DOCTYPE html><meta http-equiv="refresh" content="0; url={target}"><a href="{target}">Open reportgen</a>'
    path.write_text(page, encoding="utf-8")
    return path
