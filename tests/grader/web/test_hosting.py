"""The manual's unit and Caddyfile, with a real Caddy on the loopback address."""

import os
import re
import shlex
import shutil
import socket
import ssl
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, Request, build_opener

import pytest

from tests.serving import Server, links_of
from tests.support import ROOT

BLOCKS = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", (ROOT / "docs/guides/administrator.md").read_text("utf-8")))
# Caddy is to listen on the loopback address alone, and to keep its certificate to itself.
ON_LOOPBACK = "{\nadmin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def caddy(folder, caddyfile):
    (folder / "Caddyfile").write_text(ON_LOOPBACK + caddyfile)
    homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
    command = ["caddy", "run", "--config", folder / "Caddyfile", "--adapter", "caddyfile"]
    with (folder / "log").open("w") as log, subprocess.Popen(command, env=os.environ | homes, stderr=log) as process:
        try:
            yield folder / "caddy/pki/authorities/local/root.crt"
        finally:
            process.kill()


def browser_that_trusts(certificate, address):
    for _ in range(300):
        with suppress(OSError):
            cookies, context = CookieJar(), ssl.create_default_context(cafile=certificate)
            browser = build_opener(ProxyHandler({}), HTTPSHandler(context=context), HTTPCookieProcessor(cookies))
            browser.open(f"{address}/app.js").close()
            return browser, cookies
        time.sleep(0.1)
    raise AssertionError((certificate.parents[4] / "log").read_text())


@pytest.mark.skipif(not shutil.which("caddy"), reason="needs Caddy")
def test_a_hand_in_over_https(week, tmp_path):
    host, port = f"localhost:{free_port()}", free_port()
    unit, caddyfile = (BLOCKS[name].replace("quiz.example.edu", host) for name in ("ini", "caddyfile"))
    _, command, _, *options = shlex.split(re.search("ExecStart=(.*)", unit)[1])
    assert (command, options[:2]) == ("serve", ["--port", "8000"])
    with Server(week.folder, *options[2:], port=port), caddy(tmp_path, caddyfile.replace("8000", str(port))) as root:
        browser, cookies = browser_that_trusts(root, f"https://{host}")
        with browser.open(links_of(week.folder)["s001"]) as page:
            home = page.url
        form = urlencode(week.texts("s001") | {"do": "hand in"}).encode()
        with browser.open(Request(home, form, {"Origin": f"https://{host}"})) as receipt:
            assert receipt.url.startswith(f"https://{host}/quiz/") and "Your receipt" in receipt.read().decode()
        assert [cookie.secure for cookie in cookies] == [True]
    assert week.marks()["s001"] == ("graded", "6")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_reads_the_unit(tmp_path):
    (unit := tmp_path / "kmquiz.service").write_text(
        BLOCKS["ini"].replace("/srv/kmquiz/venv/bin/kmquiz", sys.executable)
    )
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, check=False)
    assert (checked.returncode, "kmquiz.service" in checked.stderr) == (0, False), checked.stderr
