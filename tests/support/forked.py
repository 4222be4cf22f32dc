"""The command as a process of its own, forked from one that has imported it. Imports take most of a start."""

import contextlib
import gc
import multiprocessing
import os
import sys

from dashboard.cli.main import main as rankwatch

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload([__name__, "pytest", "kubernetes.aio.config", "tests.support.preloaded"])


def _become_the_command(main, arguments, env, files):
    gc.freeze()
    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate(files, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = ["rankwatch", *arguments]
    main()


class Forked:
    """Like a `subprocess.Popen` that prints to files. Its interpreter has started already, and ignores `PYTHON…`."""

    def __init__(self, arguments, env, stdout=os.devnull, stderr=os.devnull, main=rankwatch):
        given = main, [str(argument) for argument in arguments], env, (stdout, stderr)
        self._process = _SERVER.Process(target=_become_the_command, args=given)
        self._process.start()
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    def poll(self):
        return self._process.exitcode

    def wait(self, seconds):
        self._process.join(seconds)
        assert self.poll() is not None, f"it still runs after {seconds} s"
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self._process.join()
