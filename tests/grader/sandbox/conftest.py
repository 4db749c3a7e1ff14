import pytest

from grader.sandbox import runtime


def _use(name, monkeypatch):
    monkeypatch.setenv(runtime.SETTING, name.replace("linux", ""))
    if not runtime.installed() or runtime.engine() != name:
        pytest.skip("needs Landlock" if name == "linux" else "needs kmquiz[code]")
    runtime.ready()  # WebAssembly is fetched into the user's cache the first time
    return name


@pytest.fixture(params=["linux", "webassembly"])
def sandbox(request, monkeypatch):
    """Each real sandbox in turn. A test that takes this expects the same of both."""
    return _use(request.param, monkeypatch)


@pytest.fixture
def linux(monkeypatch):
    return _use("linux", monkeypatch)


@pytest.fixture
def webassembly(monkeypatch):
    return _use("webassembly", monkeypatch)
