"""A real `kmquiz serve` on the loopback address, and a client that keeps cookies as a browser does."""

import json
import os
import re
import subprocess
import sys
from html import unescape
from http.client import HTTPConnection
from tempfile import TemporaryFile
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import psutil

from tests.support import ROOT, rows_of


class Reply(NamedTuple):
    status: int
    path: str
    headers: object
    text: str

    @property
    def words(self):
        return " ".join(unescape(re.sub(r"<[^>]*>", "", self.text)).split())  # without tags

    def json(self):
        return json.loads(self.text)

    def field(self, name):
        return unescape(re.search(rf'name="{name}" value="([^"]*)"', self.text)[1])  # a hidden one


def _multipart(fields, files):
    heads = [(f'name="{name}"', value.encode()) for name, value in fields.items()]
    heads += [(f'name="{name}"; filename="{file}"', content) for name, (file, content) in files.items()]
    pieces = (f"--cut\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode() + body for head, body in heads)
    return b"\r\n".join([*pieces, b"--cut--\r\n"]), "multipart/form-data; boundary=cut"


class Client:
    def __init__(self, port):
        self.port, self.cookies, self.home = port, {}, ""

    def send(self, method, path, body=None, headers=None, follow=True):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        try:
            connection.request(method, path, body, {"Cookie": cookies} | (headers or {}))
            response = connection.getresponse()
            reply = Reply(response.status, path, response.headers, response.read().decode(errors="replace"))
        finally:
            connection.close()
        self.cookies |= (each.split(";")[0].split("=", 1) for each in reply.headers.get_all("set-cookie", ()))
        return self.get(reply.headers["location"].split("#")[0]) if follow and reply.status == 303 else reply

    def get(self, path, **options):
        return self.send("GET", path, **options)

    def post(self, path, fields=(), files=None, headers=None, **options):
        plain = urlencode(fields, doseq=True), "application/x-www-form-urlencoded"
        body, kind = _multipart(dict(fields), files) if files else plain
        return self.send("POST", path, body, {"Content-Type": kind} | (headers or {}), **options)

    def open(self, link):
        self.home = self.get(urlsplit(link).path, follow=False).headers["location"]
        return self

    def form(self, page=None):
        """The fields of the quiz page, as a browser would send them untouched."""
        text = (page or self.get(self.home)).text
        found = re.findall(r'name="((?:made|was)\.\w+)" value="([^"]*)"', text)
        hidden = {name: unescape(value) for name, value in found}
        return hidden | {name[4:]: value for name, value in hidden.items() if name.startswith("was.")}

    def hand_in(self, texts):
        return self.post(self.home, texts | {"do": "hand in"})


def decide(ta, page, **fields):
    """As the page's form would send it, with whatever is ticked at first."""
    ticked = [unescape(value) for value in re.findall(r'name="twins" value="([^"]*)" checked', page.text)]
    return ta.post(page.path, {"token": page.field("token"), "kept": page.field("kept"), "twins": ticked} | fields)


def ticks_on(page):
    return re.findall(r'name="tick" value="(\w+)"', page.text)


def finished(ta, reply):
    while "data-running" in reply.text:
        reply = ta.get(reply.path)
    return reply


def links_of(folder):
    return {row["student"]: row["link"] for row in rows_of(folder / "links.csv")}


class Server:
    def __init__(self, *arguments, cwd=None, port=0):
        self._errors = TemporaryFile("w+")  # noqa: SIM115 (closed with the server)
        self.process = subprocess.Popen(
            [sys.executable, "-m", "grader", "serve", *map(str, arguments), "--port", str(port)],
            stdout=subprocess.PIPE,
            stderr=self._errors,
            text=True,
            cwd=cwd,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
        )
        first, self.practice, *rest = (
            self.process.stdout.readline() for _ in range(3 if self._serves(arguments) else 2)
        )
        assert first.startswith("Listening on"), self.log
        self.address = first.split()[2].rstrip(".")
        self.port, self.staff_link = urlsplit(self.address).port, rest[0].split()[1] if rest else None
        self.client().get("/app.js")

    @staticmethod
    def _serves(arguments):
        return any(isinstance(each, os.PathLike) for each in arguments)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.process.stdout.close()
        self._errors.close()

    @property
    def processes(self):
        own = psutil.Process(self.process.pid)
        return [own, *own.children(recursive=True)]

    def kill(self):
        for each in self.processes if self.process.poll() is None else ():
            each.kill()
        self.process.wait()

    @property
    def log(self):
        self._errors.seek(0)
        return self._errors.read()

    def client(self):
        return Client(self.port)

    def student(self, folder, student="s001"):
        return self.client().open(links_of(folder)[student])

    def staff(self, folder, name="Tess"):
        client = self.client().open(self.staff_link)
        client.post("/staff/name", {"name": name}, follow=False)
        client.home = f"/staff/quiz/{folder.name}"
        return client
