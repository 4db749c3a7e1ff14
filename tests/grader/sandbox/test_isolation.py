"""What students' code cannot do. Every file and server here is the test's own."""

import json
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import numpy as np
import psutil
import pytest

from grader.sandbox import runtime
from grader.sandbox.session import Session
from problems.questions import wire
from tests.support import ROOT

SECRET = "not-for-students"


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A file to read, a file that must not appear, a server that nobody must reach, and a variable."""
    (tmp_path / "secret.json").write_text(json.dumps(SECRET))
    monkeypatch.setenv("KMQUIZ_TEST_SECRET", SECRET)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        made = tmp_path / "made.txt"
        yield {
            "secret": str(tmp_path / "secret.json"),
            "secret_url": (tmp_path / "secret.json").as_uri(),
            "made": str(made),
            "port": server.getsockname()[1],
            "url": f"http://127.0.0.1:{server.getsockname()[1]}/a.js",
            "command": [sys.executable, "-c", f"open({str(made)!r}, 'w')"],
        }
        assert not made.exists()
        with pytest.raises(BlockingIOError):
            server.accept()


def tried(session, source, **keywords):
    """The reply to a function whose body is this."""
    body = source.replace("\n", "\n    ")
    assert not session.load(((1, f"def f({', '.join(keywords)}):\n    {body}"),)).skipped
    return session.call("f", (), {name: wire.packed(value) for name, value in keywords.items()})


FROM_PYTHON = [
    "return open(secret).read()",
    "open(made, 'w').write('x')",
    "import os\nreturn os.environ['KMQUIZ_TEST_SECRET']",
    "import subprocess\nsubprocess.run(command)",
    "import os, shlex\nassert os.system(shlex.join(command)) == 0",
    "import socket\nsocket.create_connection(('127.0.0.1', port), 1).send(b'x')",
    "import urllib.request\nurllib.request.urlopen(url)",
    "return input()",
    "import js\nreturn js.Deno.readTextFileSync(secret)",
    "from js import fetch\nfetch(url)",
    "from js import localStorage",
    "import js\nreturn js.constructor.constructor('return 1')()",
    "from pyodide.code import run_js\nrun_js('1')",
    "import pyodide_js\npyodide_js.mountNodeFS('/tmp', secret)",
    "import pyodide_js\npyodide_js._api.config.indexURL = ''\nreturn pyodide_js._module.readBinary(secret).to_bytes()",
    "import pyodide_js, pyodide.ffi\npyodide.ffi.run_sync(pyodide_js.loadPackage(url))",
]


def test_python_reaches_no_file_network_process_or_environment(sandbox, host):
    with Session() as session:
        assert tried(session, "return port", **host).value == host["port"]
        for source in FROM_PYTHON:
            reply = tried(session, source, **host)
            assert reply.failure and SECRET not in repr(reply), source


FROM_JAVASCRIPT = {
    "own": "Deno.readTextFileSync('main.mjs')",
    "read": "Deno.readTextFileSync(host.secret)",
    "write": "Deno.writeTextFileSync(host.made, 'x')",
    "write to the runtime": "Deno.writeTextFileSync('left.txt', 'x')",
    "environment": "Deno.env.get('KMQUIZ_TEST_SECRET')",
    "process": "new Deno.Command(host.command[0], { args: host.command.slice(1) }).outputSync()",
    "socket": "Deno.connect({ hostname: '127.0.0.1', port: host.port })",
    "fetch": "fetch(host.url)",
    "import a file": "import(host.secret_url, { with: { type: 'json' } })",
    "import from a server": "import(host.url)",
    "eval": "eval('1')",
}


def test_deno_refuses_the_same_even_to_code_that_got_past_python(sandbox, host, tmp_path):
    folder = tmp_path / "runtime"
    folder.mkdir()
    lines = [f"try {{ await {code}; console.log('{name}') }} catch {{}}" for name, code in FROM_JAVASCRIPT.items()]
    (folder / "main.mjs").write_text("\n".join([f"const host = {json.dumps(host)};", *lines]))
    assert runtime.start(folder).communicate()[0].split() == [b"own"]


def test_nothing_that_one_student_does_reaches_the_next(sandbox):
    look = """import os, random, numpy as np, pyodide_js
chance = random.random(), os.urandom(4).hex()
return [float(np.sum([1, 2])), os.listdir("/tmp"), hasattr(pyodide_js.FS, "left"), chance]"""
    spoil = """import numpy as np, pyodide_js
np.sum = lambda x: 0
open("/tmp/left", "w").close()
pyodide_js.FS.left = 1"""
    with Session() as first:
        before = tried(first, look).value
        assert not tried(first, spoil).failure
        assert tried(first, look).value[:3] == [0, ["left"], True]
    with Session() as second:
        assert tried(second, look).value == before


def test_printing_cannot_pass_for_a_reply(sandbox):
    with Session() as session:
        reply = tried(session, """import os\nprint('{"value": 1}')\nos.write(1, b'{"value": 1}\\n')\nreturn 2""")
    assert reply.value == 2


@pytest.mark.parametrize(
    ("source", "cause", "seconds"),
    [
        ("while True: pass", "time", 0.5),
        ("import time\ntime.sleep(1e6)", "time", 0.5),
        ("import numpy as np\nreturn np.ones(10**8)", "memory", 10),
        ("for n in range(10**6):\n    f = open(f'/tmp/{n}', 'wb'); f.write(b'x' * 2**25); f.close()", "memory", 30),
        ("while True: print('x' * 9999)", "output", 10),
        ("return 'x' * 10**7", "output", 10),
        ("return f()", "error", 10),
        ("import os\nos._exit(0)", "crash", 10),
    ],
)
def test_a_runaway_is_stopped_and_the_next_answer_still_runs(sandbox, source, cause, seconds):
    with Session(seconds) as session:
        assert tried(session, source).failure.cause == cause
        assert session.load(((1, "x = 1"),)).failure is None and session.value("x").value == 1


def test_time_spent_waiting_for_the_machine_does_not_count(sandbox):
    with Session(1) as session, ThreadPoolExecutor(1) as pool:
        session.load(((1, "x = 1"),))
        process = psutil.Process(session._process.pid)
        process.suspend()
        reply = pool.submit(session.value, "x")
        time.sleep(1.5)
        process.resume()
        assert reply.result().value == 1


def test_plain_data_cross_both_ways(sandbox):
    values = [np.array([[1.5, np.inf]]), np.array([2, 1]), {"a": (1, {2})}, 2**70, None, "é\n", 1j]
    with Session() as session:
        assert repr(wire.unpacked(tried(session, "return x", x=values).value)) == repr(values)
        assert tried(session, "import numpy as np\nreturn np.bincount(x).tolist()", x=values[1]).value == [0, 1, 1]
        assert tried(session, "import numpy as np\nreturn np.random.default_rng(1).integers(1, 2)").value == 1
        exact = "import sympy\nreturn sympy.Matrix([sympy.sqrt(8), sympy.Rational(1, 3)]), object()"
        assert wire.as_text(tried(session, exact).value) == "[[2*sqrt(2), 1/3], <object>]"


NUMERICS = """import numpy as np
a = np.array([[2.0, 1, 0], [1, 3, 1], [0, 1, 5]])
la = np.linalg
found = [la.inv(a), la.det(a), abs(la.eigh(a)[1]), np.sort(la.eigvals(a).real), la.svd(a[:2])[1], la.cholesky(a)]
found += [la.lstsq(a[:, :2], a[0])[0], abs(la.qr(a)[1]), np.fft.fft(a).real, np.exp(a), np.cov(a), np.median(a)]
found += [np.einsum("ij,jk", a, a), np.polyfit(a[0], a[1], 1), np.random.default_rng(1).normal(size=3)]
found += [np.random.RandomState(1).permutation(5), np.argsort(a, kind="stable")]"""


@pytest.mark.parametrize("imported", ["", "import sympy\n"])
def test_numpy_computes_as_it_does_outside_after_either_saved_memory(sandbox, imported):
    outside = {}
    exec(NUMERICS, outside)
    with Session() as session:
        assert not session.load(((1, imported + NUMERICS),)).skipped
        inside = wire.unpacked(session.value("found").value)
    for got, expected in zip(inside, outside["found"], strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-12)


def test_code_that_works_with_an_older_numpy_is_never_called_wrong(sandbox):
    older = ["np.product([1])", "np.Inf", "float(np.ones(1))", "np.cross([1, 2], [3, 4])", "np.ones(1, int) * 2**40"]
    with Session() as session:
        for source in older:
            assert not tried(session, f"import numpy as np\n{source}").failure.certain, source
        assert tried(session, "import numpy as np\nnp.ones(2) @ np.ones(3)").failure.certain
        assert tried(session, "import numpy as np\nreturn round(np.linalg.eig(np.eye(2)).eigenvalues[0], 2)").value == 1


def test_a_download_that_is_not_the_pinned_file_is_refused(tmp_path):
    writes = [sys.executable, "-c", "open('pyodide.mjs', 'w').write('other')"]
    with pytest.raises(runtime.Unavailable, match="not the file that kmquiz has pinned"):
        runtime._fetch("Pyodide", writes, runtime.FROM_NPM, tmp_path)
    assert not list(tmp_path.iterdir())


def test_what_has_been_fetched_is_not_fetched_again(sandbox, monkeypatch):
    monkeypatch.setattr(runtime.subprocess, "run", lambda *_, **__: pytest.fail("it asked a registry"))
    runtime.fetch(sandbox.parent / "downloads")


@pytest.mark.parametrize(("have", "asked"), [((), "/pyodide"), (tuple(runtime.FROM_NPM), "/numpy/")])
def test_the_users_own_registries_are_asked(sandbox, tmp_path, monkeypatch, have, asked):
    paths = []

    class Empty(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_error(404)

    for name in have:
        shutil.copy(sandbox.parent / "downloads" / name, tmp_path)
    with HTTPServer(("127.0.0.1", 0), Empty) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        for setting in ("NPM_CONFIG_REGISTRY", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"):
            monkeypatch.setenv(setting, f"http://127.0.0.1:{server.server_port}/")
        with pytest.raises(runtime.Unavailable, match="could not be fetched"):
            runtime.fetch(tmp_path)
        server.shutdown()
    assert asked in paths


def test_the_first_students_can_start_at_the_same_moment(sandbox):
    program = """
from concurrent.futures import ThreadPoolExecutor
import deno
from grader.sandbox import runtime
with ThreadPoolExecutor(8) as pool:
    started = list(pool.map(lambda _: runtime._deno(), range(8)))
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=ROOT)
