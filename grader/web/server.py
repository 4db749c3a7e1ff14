"""`serve`: open the folders, listen, and say where."""

import gc
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn

from grader.store.key import require_key
from grader.web.app import app_for
from grader.web.guard import ANY_ADDRESS
from grader.web.quizzes import LINKS, open_quizzes, staff_token
from grader.web.visits import Site
from problems.errors import InputError

LOOPBACK = ("127.0.0.1", "::1", "localhost")
EVERYWHERE = ("0.0.0.0", "::")


def _public(url: str) -> str:
    """As a browser states an origin."""
    with suppress(ValueError):
        parts = urlsplit(url.strip().lower())
        is_root = not (parts.path.strip("/") or parts.query or parts.fragment)
        if parts.scheme in ("http", "https") and parts.hostname and is_root:
            return f"{parts.scheme}://{parts.netloc}"
    raise InputError(f'--url "{url}" must be a scheme and a host with no path, such as https://quiz.example.edu.')


def _listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}. Try another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply's body waits 40 ms behind its head
    return listener


def serve(
    folders: Sequence[Path], host: str, port: int, url: str | None, new_staff_link: bool, say: Callable[[str], object]
) -> None:
    for folder in folders:
        require_key(folder)
    public = url and _public(url)
    with _listening(host, port) as listener:
        name = socket.gethostname() if host in EVERYWHERE else f"[{host}]" if ":" in host else host
        local = f"http://{name.lower()}:{listener.getsockname()[1]}"
        quizzes = open_quizzes(folders, public or local)
        site = Site(public or local, quizzes, staff_token(list(quizzes.values()), new_staff_link))
        hosts = {*LOOPBACK, *(urlsplit(each).hostname or "" for each in (local, site.address))}
        app = app_for(site, hosts | {ANY_ADDRESS} if host in EVERYWHERE else hosts)
        lines = [f"Listening on {local}. Press Ctrl-C to stop.", f"Practice:  {site.address}/practice"]
        lines += [f"Staff:     {site.address}/link/{site.staff_token}"] * bool(quizzes)
        lines += [f"Students:  each has a private link in {folder / LINKS}" for folder in folders]
        if host not in LOOPBACK and not site.address.startswith("https:"):
            lines.append("Links and answers cross the network unencrypted. For a real class, host this behind HTTPS.")
        say("\n".join(lines))
        gc.freeze()
        # No access log, since a link's address is its secret.
        config = uvicorn.Config(
            app,
            access_log=False,
            log_level="warning",
            server_header=False,
            http="h11",
            ws="none",
            timeout_graceful_shutdown=10,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
