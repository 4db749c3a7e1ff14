"""Fetching the WebAssembly sandbox. The only registry that is asked is the test's own."""

import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from grader.sandbox import downloads, runtime
from grader.sandbox.webassembly import folder_for
from tests.support import ROOT


@pytest.fixture
def fetched(webassembly):
    return folder_for(frozenset()).parent / "downloads"


def test_a_download_that_is_not_the_pinned_file_is_refused(tmp_path):
    writes = [sys.executable, "-c", "open('pyodide.mjs', 'w').write('other')"]
    with pytest.raises(runtime.Unavailable, match="not the file that kmquiz has pinned"):
        downloads._fetch("Pyodide", writes, downloads.FROM_NPM, tmp_path)
    assert not list(tmp_path.iterdir())


def test_what_has_been_fetched_is_not_fetched_again(fetched, monkeypatch):
    monkeypatch.setattr(downloads.subprocess, "run", lambda *_, **__: pytest.fail("it asked a registry"))
    downloads.fetch(fetched)


@pytest.mark.parametrize(("have", "asked"), [((), "/pyodide"), (tuple(downloads.FROM_NPM), "/numpy/")])
def test_the_users_own_registries_are_asked(fetched, tmp_path, monkeypatch, have, asked):
    paths = []

    class Empty(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_error(404)

    for name in have:
        shutil.copy(fetched / name, tmp_path)
    with HTTPServer(("127.0.0.1", 0), Empty) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        for setting in ("NPM_CONFIG_REGISTRY", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"):
            monkeypatch.setenv(setting, f"http://127.0.0.1:{server.server_port}/")
        with pytest.raises(runtime.Unavailable, match="could not be fetched"):
            downloads.fetch(tmp_path)
        server.shutdown()
    assert asked in paths


def test_the_first_students_can_start_at_the_same_moment(fetched):
    program = """
from concurrent.futures import ThreadPoolExecutor
import deno
from grader.sandbox import downloads
with ThreadPoolExecutor(8) as pool:
    started = list(pool.map(lambda _: downloads.deno(), range(8)))
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=ROOT)


def test_deno_is_given_the_systems_certificates_and_those_of_npmrc(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert downloads.network_settings() == {"DENO_TLS_CA_STORE": "mozilla,system"}
    (tmp_path / ".npmrc").write_text('; cafile=old.pem\ncafile = "~/ca.pem"\nhttps-proxy=http://proxy.example:1/?a=b\n')
    settings = downloads.network_settings()
    assert (settings["DENO_CERT"], settings["HTTPS_PROXY"]) == (str(tmp_path / "ca.pem"), "http://proxy.example:1/?a=b")
