"""The rights that a student's process gives up on Linux: Landlock for files, seccomp for calls, and limits.

None of it needs root, and all of it binds root too.

Landlock and seccomp are two features of Linux by which a process restricts itself for good. The first lists the paths
that it may open, and the second the system calls that it may make. The parent process (parent.py) builds `Guards` once,
and each child calls `confine` before it reads any student's code. A child's scratch space is the one folder in which it
may write. proof.py checks that the guards really hold.
"""

import ctypes
import errno
import fcntl
import mmap
import os
import resource
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from landlockpy import AccessFS, Ruleset, Scope
from seccompy import Action, ArgCmp, CmpOp, Filter
from seccompy import supported as has_seccomp

from grader.sandbox.inside.replies import MEMORY, MOST_WRITTEN

OUR_PACKAGES = ("grader", "problems", "templates")  # students may not read these, since they hold the model solutions
READ = AccessFS.READ_FILE | AccessFS.READ_DIR
# There are no folders or links in scratch space, so that it is simple to count and safe to empty.
SCRATCH = READ | AccessFS.WRITE_FILE | AccessFS.TRUNCATE | AccessFS.MAKE_REG | AccessFS.REMOVE_FILE
DISCARD = AccessFS.READ_FILE | AccessFS.WRITE_FILE
LOADER_CACHE = Path("/etc/ld.so.cache")
MOST_SECONDS = 3600  # of CPU in all. kmquiz stops each call long before
MOST_OPEN_FILES = 64
PR_SET_PDEATHSIG = 1  # Linux's number for "send me this signal when my parent ends"
FUTEX_PRIVATE = 128  # the flag of a lock that is used only within one process

# These calls reach only the process itself, or a file that Landlock has let it open.
HARMLESS_CALLS = """read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 ftruncate fsync getdents64 getcwd
chdir stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat unlink unlinkat rename
renameat brk munmap mremap mprotect rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer
restart_syscall clock_gettime clock_getres gettimeofday time times getrusage nanosleep clock_nanosleep sched_yield
sched_getaffinity getpid gettid getuid geteuid getgid getegid getrandom uname exit exit_group"""


def _bits(argument: int, mask: int, value: int) -> list[ArgCmp]:
    """Return the condition that a call's argument has this value in the bits of the mask."""
    return [ArgCmp(argument, CmpOp.MASKED_EQ, value, mask)]


def _call_filter() -> Filter:
    """Return the allow-list of system calls. Any other call, such as a socket, a fork or a signal, gets an error."""
    if not has_seccomp():  # asking also finds the C library, which would take each child 3 ms
        raise OSError("this Linux has no seccomp")
    # In the conditions below, a number is the position of one of the system call's arguments, from 0.
    calls = Filter(default=Action.ERRNO | errno.EACCES)
    for name in HARMLESS_CALLS.split():
        with suppress(ValueError):  # ARM lacks the older calls
            calls.allow(name)
    # Before Linux 6.2, Landlock lets a file be emptied by opening it for reading.
    calls.allow("openat", args=_bits(2, os.O_TRUNC, 0))
    for mode in (os.O_WRONLY, os.O_RDWR):
        calls.allow("openat", args=_bits(2, os.O_ACCMODE, mode))
    # Shared memory could fill a file unseen, and a shared lock could carry a message to another student.
    calls.allow("mmap", args=_bits(3, mmap.MAP_SHARED, 0))
    calls.allow("futex", args=_bits(1, FUTEX_PRIVATE, FUTEX_PRIVATE))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):  # others can send signals
        calls.allow("fcntl", args={1: command})
    calls.allow("prlimit64", args={0: 0, 2: 0})  # to read its own limits, but not to set them
    calls.errno("ioctl", errno.ENOTTY)  # "not a terminal", which Python expects of an ordinary file
    assert calls.program  # it is compiled now, and not again for each student
    return calls


def _imported_packages() -> Iterator[Path]:
    """Yield the folder of each library that has been imported, and of the compiled code that its wheel brings."""
    for name, module in list(sys.modules.items()):
        if "." not in name and name not in (*OUR_PACKAGES, *sys.stdlib_module_names):
            yield from map(Path, getattr(module, "__dict__", {}).get("__path__", ()))


def _shared_library_folders() -> set[Path]:
    """Return where this process's shared libraries are. A module that is imported later needs others from there."""
    mapped = (line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines())
    return {Path(file).parent for file in mapped if file.startswith("/") and ".so" in Path(file).name}


def _outermost(paths: set[Path]) -> set[Path]:
    """Return those of the paths that are not inside another."""
    return {path for path in paths if paths.isdisjoint(path.parents)}


def _around(path: Path, fenced: set[Path]) -> Iterator[Path]:
    """Yield paths that cover all that is under `path`, except the fenced folders. Landlock can only allow."""
    if path in fenced or path.is_symlink():
        return
    if any(path in folder.parents for folder in fenced):
        for entry in path.iterdir():
            yield from _around(entry, fenced)
    else:
        yield path


def _readable(standard: Sequence[str], package_folders: Sequence[str]) -> tuple[set[Path], set[Path]]:
    """Return the paths that students may read, and a few folders that hold them all.

    They are Python's own library, whose folders are `standard`, and the libraries that have been imported. Whatever
    else is installed in `package_folders` is fenced off, kmquiz included, even where it lies inside Python's own
    library.
    """
    fenced = {Path(folder).resolve() for folder in package_folders}
    fenced |= {Path(folder, "site-packages").resolve() for folder in standard}
    wanted = {*map(Path, standard), *_imported_packages(), *_shared_library_folders(), LOADER_CACHE}
    wanted = {path.resolve() for path in wanted if path.exists()}
    readable = _outermost({path for folder in wanted for path in _around(folder, fenced)})
    return readable, _outermost(
        wanted | {folder for folder in fenced if any(folder in path.parents for path in wanted)}
    )


def _allow_reading(rules: Ruleset, paths: Sequence[tuple[str, AccessFS]]) -> None:
    for path, access in paths:
        rules.allow_path(path, access)
    rules.allow_path(os.devnull, DISCARD)


def _with_access(paths: set[Path]) -> list[tuple[str, AccessFS]]:
    return [(str(path), READ if path.is_dir() else AccessFS.READ_FILE) for path in paths]


def _no_higher_than_now(limit: int, most: int) -> int:
    """Return the lower of `most` and the present hard limit, which a process may not raise."""
    now = resource.getrlimit(limit)[1]
    return most if now == resource.RLIM_INFINITY else min(most, now)


class ScratchSpace(NamedTuple):
    """The one folder in which a child may write, and the rules that keep the child to it."""

    folder: str
    rules: Ruleset


class Guards:
    """The guards, made ready once in the parent so that each child has little to do.

    A child may do only what two sets of rules both allow. The long set, which all children share, names the libraries.
    The short set, which is its own, names its scratch space.
    """

    def __init__(self, standard: Sequence[str], package_folders: Sequence[str], all_scratch: Path) -> None:
        readable, holders = _readable(standard, package_folders)
        self._holders = _with_access(holders)
        self._shared_rules = Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
        _allow_reading(self._shared_rules, _with_access(readable))
        for folder in standard:  # to import a module, Python lists its folder
            if Path(folder).is_dir():
                self._shared_rules.allow_path(folder, AccessFS.READ_DIR)
        self._shared_rules.allow_path(all_scratch, SCRATCH)
        self._calls = _call_filter()
        self._prctl = ctypes.CDLL(None).prctl
        size_now = int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
        limits = {
            resource.RLIMIT_AS: size_now + MEMORY,
            resource.RLIMIT_CPU: MOST_SECONDS,
            resource.RLIMIT_FSIZE: MOST_WRITTEN,
            resource.RLIMIT_NOFILE: MOST_OPEN_FILES,
            resource.RLIMIT_CORE: 0,
        }
        self._limits = {limit: _no_higher_than_now(limit, most) for limit, most in limits.items()}

    def scratch_space(self, folder: str) -> ScratchSpace:
        """Return a new folder's scratch space, with the short set of rules for the child that will work there."""
        rules = Ruleset()
        _allow_reading(rules, self._holders)
        rules.allow_path(folder, SCRATCH)
        return ScratchSpace(folder, rules)

    def confine(self, scratch: ScratchSpace, kept: Sequence[int]) -> None:
        """Give up this process's rights for good. It keeps its scratch space, and the file descriptors in `kept`."""
        self._prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        os.chdir(scratch.folder)
        self._shared_rules.restrict()
        scratch.rules.restrict()
        os.dup2(1, 0)  # the parent's orders came in on 0, and 1 is the null device
        # Close every file descriptor above the standard three, but for those that are kept.
        for below, above in pairwise([2, *sorted(kept), 2**16]):
            os.closerange(below + 1, above)
        for limit, most in self._limits.items():
            resource.setrlimit(limit, (most, most))
        self._calls.load()
