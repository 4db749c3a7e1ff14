"""Start the web app for `kmquiz serve`: open the folders, listen on a port, and print the addresses.

app.py builds the app, and uvicorn runs it. A folder holds a course, or a lone quiz: one that was issued with no course
file. A lone quiz has no list of staff, so they share one link, and it cannot be linked to an LMS.
"""

import gc
import socket
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn

from grader.lti.tool import Tool
from grader.operations.links import link_to, share_staff_link, write_links
from grader.store.folder import LINKS, STAFF_LINKS
from grader.web.app import app_for
from grader.web.cores import keep_to_one_core
from grader.web.courses import ServedCourse, open_courses
from grader.web.guard import ANY_ADDRESS
from grader.web.visits import Site
from problems.errors import InputError

LOOPBACK = ("127.0.0.1", "::1", "localhost")
EVERYWHERE = ("0.0.0.0", "::")
KEEP_ALIVE = 130  # seconds: longer than Caddy keeps an idle connection, or it could send a request as we close one


def _public(url: str) -> str:
    """Return the public address in the form in which a browser states an origin."""
    with suppress(ValueError):
        parts = urlsplit(url.strip().lower())
        is_root = not (parts.path.strip("/") or parts.query or parts.fragment)
        if parts.scheme in ("http", "https") and parts.hostname and is_root:
            return f"{parts.scheme}://{parts.netloc}"
    raise InputError(f'--url "{url}" must be a scheme and a host with no path, such as https://quiz.example.edu.')


def _listening(host: str, port: int) -> socket.socket:
    """Return a socket that listens at this address."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}. Try another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply's body waits 40 ms behind its head
    return listener


def _local_address(host: str, listener: socket.socket) -> str:
    """Return the address at which a browser reaches the socket. The system chooses the port if 0 was asked for."""
    _, port, *_ = listener.getsockname()
    if host in EVERYWHERE:
        host = socket.gethostname()
    elif ":" in host:  # an IPv6 address
        host = f"[{host}]"
    return f"http://{host.lower()}:{port}"


def _link_lines(courses: Sequence[ServedCourse], renew: bool) -> list[str]:
    """Return the lines that give an instructor's link, and say where everyone's are. `renew` ends the staff's."""
    first = courses[0].course
    tables = [f"Students:  each has a private link in {served.course.folder / LINKS}" for served in courses]
    if courses[0].is_lone:
        return [f"Staff:     {link_to(first, share_staff_link([lone.course for lone in courses], renew))}", *tables]
    staff = [member for member in first.people().values() if member.is_staff and member.active and not member.from_lms]
    for member in staff if renew else ():
        first.replace_link(member.id)
    write_links(first)
    head = next(member for member in staff if member.role == "instructor")
    _, token = first.link_of(head.id)
    return [f"Staff:     {link_to(first, token)} ({head.name}; all are in {first.folder / STAFF_LINKS})", *tables]


def serve(
    folders: Sequence[Path], host: str, port: int, url: str | None, new_staff_link: bool, say: Callable[[str], object]
) -> None:
    """Serve the courses in these folders until Ctrl-C. `url` is the public address, if a proxy is in front."""
    public = url and _public(url)
    with _listening(host, port) as listener, ExitStack() as stack:
        local = _local_address(host, listener)
        site = Site(public or local, open_courses(folders, public or local))
        for served in site.courses:
            stack.enter_context(served.course.database.serving())
            if not served.is_lone:
                site.lms = Tool(served.course, site.address)
        hosts = {*LOOPBACK, *(urlsplit(address).hostname or "" for address in (local, site.address))}
        app = app_for(site, hosts | {ANY_ADDRESS} if host in EVERYWHERE else hosts)
        lines = [f"Listening on {local}. Press Ctrl-C to stop.", f"Practice:  {site.address}/practice"]
        lines += _link_lines(site.courses, new_staff_link) if site.courses else []
        if host not in LOOPBACK and not site.address.startswith("https:"):
            lines.append("Links and answers cross the network unencrypted. For a real class, host this behind HTTPS.")
        say("\n".join(lines))
        keep_to_one_core()
        gc.freeze()  # what is loaded by now is never garbage, so collections need not look at it
        # No access log, since a link's address is its secret.
        config = uvicorn.Config(
            app,
            access_log=False,
            log_level="warning",
            server_header=False,
            http="h11",
            ws="none",
            timeout_graceful_shutdown=10,
            timeout_keep_alive=KEEP_ALIVE,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
