"""A real etcd and kube-apiserver from PATH, on free loopback ports, with RBAC and service-account tokens.

    python -m tests.support.apiserver -- pytest

runs a command with RANKWATCH_TEST_KUBECONFIG naming such a server. It has no controllers, scheduler or kubelet.
"""

import contextlib
import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ephemeral_port_reserve import reserve

from tests.support.cluster import VARIABLE, Cluster

TOOLS = ("etcd", "kube-apiserver", "openssl")
CONTEXT = "rankwatch-bare"


def make_certificate(folder):
    """A self-signed certificate for 127.0.0.1, and its key."""
    certificate, key = folder / "tls.crt", folder / "tls.key"
    request = "req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=loopback"
    names = ["-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"]
    subprocess.run(
        ["openssl", *request.split(), *names, "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    return certificate, key


class ApiServer:
    """A context manager. `stop` and `start` restart the API server on its port; etcd keeps the objects meanwhile."""

    def __enter__(self):
        if lacking := [tool for tool in TOOLS if not shutil.which(tool)]:
            raise FileNotFoundError(f"not on PATH: {', '.join(lacking)}")
        with contextlib.ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rankwatch-apiserver-")))
            self.port, etcd_port, peer_port = reserve(), reserve(), reserve()
            self.etcd_url = f"http://127.0.0.1:{etcd_port}"
            self._certificate, self._key = make_certificate(self.folder)
            self.kubeconfig = self._write_credentials()
            self._etcd = self._start_etcd(f"http://127.0.0.1:{peer_port}")
            stack.callback(_end, self._etcd)
            self._process = None
            stack.callback(self.stop)
            self.start()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def start(self):
        self._process = self._spawn(
            "kube-apiserver",
            f"--etcd-servers={self.etcd_url}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self.port}",
            f"--tls-cert-file={self._certificate}",
            f"--tls-private-key-file={self._key}",
            f"--client-ca-file={self._certificate}",
            f"--token-auth-file={self.folder / 'tokens.csv'}",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={self._key}",
            f"--service-account-signing-key-file={self._key}",
            "--kubelet-preferred-address-types=InternalIP",
            # No controller is there to make default accounts, or to take the not-ready taint off a new node.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
        )
        deadline = time.monotonic() + 240
        with Cluster(self.kubeconfig) as cluster:
            while not cluster.is_ready():
                if time.monotonic() > deadline or any(p.poll() is not None for p in (self._process, self._etcd)):
                    ends = (log.read_text()[-2000:] for log in self.folder.glob("*.log"))
                    raise RuntimeError("the API server did not start:\n" + "\n".join(ends))
                time.sleep(0.2)

    def stop(self):
        if self._process:
            _end(self._process)

    def _start_etcd(self, peer_url):
        return self._spawn(
            "etcd",
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={self.etcd_url}",
            f"--advertise-client-urls={self.etcd_url}",
            f"--listen-peer-urls={peer_url}",
            f"--initial-advertise-peer-urls={peer_url}",
            f"--initial-cluster=default={peer_url}",
            "--unsafe-no-fsync",
        )

    def _spawn(self, *command):
        with (self.folder / f"{command[0]}.log").open("ab") as log:
            return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=self.folder)

    def _write_credentials(self):
        token = secrets.token_hex(16)
        (self.folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        cluster = {"server": f"https://127.0.0.1:{self.port}", "certificate-authority": str(self._certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": CONTEXT, "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": "admin"}}],
            "current-context": CONTEXT,
        }
        path = self.folder / "kubeconfig"
        path.write_text(json.dumps(config))
        return path


def _end(process):
    process.kill()
    process.wait()


@contextlib.contextmanager
def bare_cluster():
    """A `Cluster` where nothing acts but the test, and which can reach a stand-in kubelet.

    That is the one RANKWATCH_TEST_KUBECONFIG names if this module started it, and otherwise a new one.
    """
    with contextlib.ExitStack() as stack:
        named = os.environ.get(VARIABLE)
        if not named or CONTEXT not in Path(named).read_text():
            named = stack.enter_context(ApiServer()).kubeconfig
        yield stack.enter_context(Cluster(named))


def main(arguments):
    command = arguments[1:] if arguments[:1] == ["--"] else arguments
    if not command:
        return "usage: python -m tests.support.apiserver -- COMMAND…"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    try:
        with ApiServer() as server:
            return subprocess.call(command, env={**os.environ, VARIABLE: str(server.kubeconfig)})
    except FileNotFoundError as error:
        return str(error)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
