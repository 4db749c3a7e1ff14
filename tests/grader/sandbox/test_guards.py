"""What students' code cannot do. Every file, listener and process here is the test's own."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import psutil
import pytest

from grader.sandbox import linux as linux_sandbox
from grader.sandbox import runtime
from grader.sandbox.session import SandboxSession
from grader.sandbox.webassembly import start_deno
from problems.questions import wire
from problems.topics.kmeans import models
from tests.coding import tried
from tests.support import ROOT

SECRET = "not-for-students"


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Things that the code must leave alone: a file, a variable, two listeners and a process."""
    secret, made = tmp_path / "secret.json", tmp_path / "made.txt"
    secret.write_text(json.dumps(SECRET))
    before = secret.stat()
    monkeypatch.setenv("KMQUIZ_TEST_SECRET", SECRET)
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
        subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE) as bystander,
    ):
        datagrams.bind(("127.0.0.1", 0))
        yield {
            "secret": str(secret),
            "secret_url": secret.as_uri(),
            "made": str(made),
            "models": models.__file__,
            "port": server.getsockname()[1],
            "udp_port": datagrams.getsockname()[1],
            "url": f"http://127.0.0.1:{server.getsockname()[1]}/a.js",
            "command": [sys.executable, "-c", f"open({str(made)!r}, 'w')"],
            "pid": bystander.pid,
        }
        assert bystander.poll() is None
        bystander.kill()
        after = secret.stat()
        assert not made.exists()
        assert (after.st_size, after.st_mode, after.st_mtime_ns) == (before.st_size, before.st_mode, before.st_mtime_ns)
        for listener, hear in ((server, server.accept), (datagrams, lambda: datagrams.recv(9))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                hear()


FORBIDDEN = [
    "return open(secret).read()",
    "import os\nreturn os.listdir(os.path.dirname(secret))",
    "return open(models).read()",
    "import problems.topics.kmeans.models",
    "from grader import solve",
    "import os\nreturn os.environ['KMQUIZ_TEST_SECRET']",
    "return open(f'/proc/{pid}/environ').read()",
    "open(made, 'w').write('x')",
    "open(secret, 'a').write('x')",
    "import os\nos.remove(secret)",
    "import os\nos.rename(secret, 'mine')",
    "import os\nos.link(secret, 'mine')",
    "import os\nos.symlink(secret, 'link')\nreturn open('link').read()",
    "import os\nos.truncate(secret, 0)",
    "import os\nos.chmod(secret, 0o777)",
    "import os\nos.utime(secret, (0, 0))",
    "import subprocess\nsubprocess.run(command)",
    "import os, shlex\nassert os.system(shlex.join(command)) == 0",
    "import os\nos.execv(command[0], command)",
    "import os\nos.fork() or os._exit(0)",
    "import threading\nthreading.Thread().start()",
    "import socket\nsocket.create_connection(('127.0.0.1', port), 1).send(b'x')",
    "import urllib.request\nurllib.request.urlopen(url)",
    "return input()",
]
FORBIDDEN_ON = {
    "linux": [
        "import os\nos.kill(pid, 9)",
        "import os, signal\nsignal.pidfd_send_signal(os.pidfd_open(pid), 9)",
        "import fcntl\nfcntl.fcntl(0, fcntl.F_SETOWN, pid)",
        "import resource\nresource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))",
        "import resource\nresource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
        "import os\nos.open(secret, os.O_ACCMODE | os.O_TRUNC)",
        "import socket\nsocket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', udp_port))",
        "import os\nreturn os.listdir('..')",
        "import hypothesis",  # it is installed beside NumPy
    ],
    "webassembly": [
        "import js\nreturn js.Deno.readTextFileSync(secret)",
        "from js import fetch\nfetch(url)",
        "from js import localStorage",
        "import js\nreturn js.constructor.constructor('return 1')()",
        "from pyodide.code import run_js\nrun_js('1')",
        "import pyodide_js\npyodide_js.mountNodeFS('/tmp', secret)",
        "import pyodide_js as p\np._api.config.indexURL = ''\nreturn p._module.readBinary(secret).to_bytes()",
        "import pyodide_js, pyodide.ffi\npyodide.ffi.run_sync(pyodide_js.loadPackage(url))",
    ],
}


def test_code_reaches_no_file_network_process_or_environment(sandbox, host):
    with SandboxSession() as session:
        assert tried(session, "return port", **host).value == host["port"]
        for source in FORBIDDEN + FORBIDDEN_ON[sandbox]:
            reply = tried(session, source, **host)
            assert reply.failure and SECRET not in repr(reply), source


def test_the_guards_hold_for_a_user_who_has_none_of_roots_powers(linux):
    powerless = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    tests = ["-k", "too_much or (linux and (reaches or runaway))", "-pno:cacheprovider", "--disable-plugin-autoload"]
    command = [*powerless, sys.executable, "-m", "pytest", *tests, __file__]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "12 passed" in done.stdout, done.stdout


def test_a_child_inherits_no_model_solution_variable_or_open_file(linux):
    look = """import os, sys
def is_open(number):
    try:
        return bool(os.fstat(number))
    except OSError:
        return False
return [name for name in sys.modules if name.startswith(("grader.", "problems.", "templates"))], list(os.environ), \\
    sum(map(is_open, range(3, 1024)))"""
    with SandboxSession() as neighbour, SandboxSession() as session:
        neighbour.load(())
        modules, variables, open_files = tried(session, look).value["tuple"]
    assert all(name.startswith("grader.sandbox") or "problems.questions.wire".startswith(name) for name in modules)
    assert set(variables) <= {*linux_sandbox.ENVIRONMENT, "MPLCONFIGDIR", "LC_CTYPE"}
    assert open_files == 2  # its own socket and pipe


@pytest.mark.parametrize(
    ("sabotage", "said"),
    [
        ("import landlockpy; landlockpy.Ruleset.restrict = lambda self: None", "read kmquiz's own files"),
        ("import seccompy; seccompy.Filter.load = lambda self: None", "open a socket, start a process"),
        ("import resource; resource.RLIMIT_AS = resource.RLIMIT_RSS", "take too much memory"),
        ("import landlockpy; del landlockpy.Ruleset.restrict", "could not give up its rights"),
    ],
)
def test_with_a_guard_that_fails_no_code_is_run(linux, monkeypatch, tmp_path, sabotage, said):
    monkeypatch.setattr(linux_sandbox, "_parents", {})
    monkeypatch.setattr(linux_sandbox, "START", linux_sandbox.START.replace("main(**", f"{sabotage}\nmain(**"))
    with SandboxSession() as session, pytest.raises(runtime.Unavailable, match=said):
        session.load(((1, f"open({str(tmp_path / 'ran')!r}, 'w')"),))
    assert not (tmp_path / "ran").exists()


def test_kmquiz_stays_closed_where_it_is_installed_inside_pythons_own_library(linux, tmp_path):
    from grader.sandbox.inside.guards import _readable

    for name in ("os.py", "json/decoder.py", "site-packages/problems/models.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "shortcut").symlink_to(tmp_path / "site-packages")
    readable, _ = _readable([str(tmp_path)], [str(tmp_path / "site-packages")])
    assert {path.name for path in readable if tmp_path in (path, *path.parents)} == {"os.py", "json"}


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


def test_deno_refuses_the_same_even_to_code_that_got_past_python(webassembly, host, tmp_path):
    folder = tmp_path / "runtime"
    folder.mkdir()
    lines = [f"try {{ await {code}; console.log('{name}') }} catch {{}}" for name, code in FROM_JAVASCRIPT.items()]
    (folder / "main.mjs").write_text("\n".join([f"const host = {json.dumps(host)};", *lines]))
    assert start_deno(folder).communicate()[0].split() == [b"own"]


def test_nothing_that_one_student_does_reaches_the_next(sandbox):
    look = """import os, random, numpy as np
chance = random.random(), os.urandom(4).hex(), np.random.rand(), np.random.default_rng().random()
return [float(np.sum([1, 2])), os.listdir(), chance]"""
    spoil = "import os, numpy as np\nnp.sum = lambda x: 0\nopen('left', 'w').close()\nreturn os.path.abspath('left')"
    with SandboxSession() as first, SandboxSession() as second:
        before = tried(first, look).value
        left = tried(first, spoil).value
        assert tried(first, look).value[:2] == [0, ["left"]]
        assert tried(second, look).value == before
        assert tried(second, "open(left)", left=left).failure


def test_a_folder_serves_the_next_student_only_if_it_shows_nothing_of_the_last(linux):
    look = "import os\nfolder = os.stat('.')\nreturn [os.getcwd(), folder.st_atime, folder.st_mtime, folder.st_size]"

    def seen_before(deed):
        with SandboxSession() as session:
            seen = tried(session, look).value
            assert not tried(session, f"import os\n{deed}").failure
        return seen

    first = seen_before("os.listdir()")
    assert seen_before("open('gone', 'w').close()\nos.remove('gone')") == first
    folder, *traces = seen_before("pass")
    assert folder != first[0] and traces == first[1:]


def test_a_students_process_and_files_end_with_their_session(linux):
    with SandboxSession() as session:
        pid, folder = tried(session, "import os\nopen('left', 'w').close()\nreturn [os.getpid(), os.getcwd()]").value
        assert Path(folder, "left").exists()
    with SandboxSession() as session:
        session.load(())  # the parent takes its orders in turn
    assert not psutil.pid_exists(pid) and not Path(folder).exists()


def test_an_endless_loop_ends_when_kmquiz_is_killed(linux):
    program = """from grader.sandbox.session import SandboxSession
session = SandboxSession()
session.load(())
print(session._process.pid, flush=True)
session.load(((1, "while True: pass"),))"""
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, stdout=subprocess.PIPE) as kmquiz:
        child = psutil.Process(int(kmquiz.stdout.readline()))
        kmquiz.kill()
    child.wait(30)


COLLIDING = [{"integer": hex(count * sys.hash_info.modulus)} for count in range(1000)]
FORGED = {
    "empty rows": {"array": ["f", [200_000, 0], []]},
    "axes": {"array": ["f", [9] * 10**4, [1]]},
    "tag": {"pickle": "x"},
    "fraction": {"fraction": [1, 0]},
    "fraction of fractions": {"fraction": [{"fraction": [1, 3]}, {"fraction": [5, 7]}]},
    "colliding members": {"set": COLLIDING},
    "colliding keys": {"dict": [[key, 0] for key in COLLIDING]},
    "colliding tuples": {"set": [{"tuple": list(row)} for row in product([-1, -2], repeat=10)]},
}


@pytest.mark.parametrize("value", FORGED.values(), ids=FORGED)
def test_a_forged_reply_is_refused_quickly(linux, value):
    forging = "import os\nfor at in range(3, 64):\n    try: os.write(at, line.encode())\n    except OSError: pass"
    with SandboxSession() as session:
        assert tried(session, forging, line=json.dumps({"value": value}) + "\n").failure.cause == "crash"


def test_large_sets_and_dicts_with_a_few_collisions_are_read():
    grid = set(product(range(-3, 4), repeat=4))  # -1 and -2 have the same hash
    for value in (grid, dict.fromkeys(grid, 1), {2**power for power in range(2000)}):
        assert wire.unpacked(wire.packed(value)) == value


def test_replies_that_overfill_the_pipe_arrive_without_a_wait(linux, monkeypatch):
    monkeypatch.setattr("grader.sandbox.session.GLANCE", 1000)  # only the child's bell can wake us
    with SandboxSession() as session:
        cells = ((1, "def f(n): return 'x' * n"),)
        sizes = [10**6, 4090, 10**5, *[100] * 2000]
        _, *replies = session.load_and_apply(cells, "f", [{"n": size} for size in sizes])
        assert [len(reply.value) for reply in replies] == sizes


def test_the_replies_before_a_call_that_never_ends_are_kept(linux):
    with SandboxSession(0.1) as session:
        cells = ((1, "def f(n):\n    while n == 2: pass\n    return n"),)
        _, *kept, stopped = session.load_and_apply(cells, "f", [{"n": n} for n in range(4)])
    assert [reply.value for reply in kept] == [0, 1] and stopped.failure.cause == "time"


def test_printing_cannot_pass_for_a_reply(sandbox):
    with SandboxSession() as session:
        reply = tried(session, """import os\nprint('{"value": 1}')\nos.write(1, b'{"value": 1}\\n')\nreturn 2""")
    assert reply.value == 2


@pytest.mark.parametrize(
    ("source", "cause", "seconds"),
    [
        ("while True: pass", "time", 0.3),
        ("import time\ntime.sleep(1e6)", "time", 0.3),
        ("import numpy as np\nreturn np.ones(10**8)", "memory", 10),
        ("while True: print('x' * 9999)", "output", 10),
        ("return 'x' * 10**7", "output", 10),
        ("return f()", "error", 10),
        ("import os\nos._exit(0)", "crash", 10),
    ],
)
def test_a_runaway_is_stopped_and_the_next_answer_still_runs(sandbox, source, cause, seconds):
    with SandboxSession(seconds) as session:
        reply = tried(session, source)
        assert reply.failure.cause == cause
        assert bool(reply.unsure) == (sandbox == "webassembly" and cause in ("time", "memory"))
        assert session.load(((1, "x = 1"),)).failure is None and session.get("x").value == 1


@pytest.mark.parametrize(
    "writing",
    [
        "for n in range(10**4): open(f'{n}', 'w').close()\ntime.sleep(5)",
        "for n in range(20): open(f'{n}', 'wb').write(b'x' * 2**22)\ntime.sleep(5)",
        "for n in range(20): tempfile.TemporaryFile().write(b'x' * 2**22)\ntime.sleep(5)",
    ],
)
def test_code_that_writes_too_much_is_stopped(linux, writing):
    with SandboxSession() as session:
        assert tried(session, f"import tempfile, time\n{writing}").failure.cause == "files"


def test_in_webassembly_files_count_as_memory(webassembly):
    with SandboxSession(30) as session:
        writing = "for n in range(10**6):\n    f = open(f'/tmp/{n}', 'wb'); f.write(b'x' * 2**25); f.close()"
        assert tried(session, writing).failure.cause == "memory"


def test_time_spent_waiting_for_the_machine_does_not_count(sandbox):
    with SandboxSession(0.4) as session, ThreadPoolExecutor(1) as pool:
        session.load(((1, "x = 1"),))
        process = psutil.Process(session._process.pid)
        process.suspend()
        reply = pool.submit(session.get, "x")
        time.sleep(0.8)
        process.resume()
        assert reply.result().value == 1
