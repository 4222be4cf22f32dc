"""Runs the rankwatch in the given bin folder from an empty folder, and fetches what needs each packaged asset."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

from ephemeral_port_reserve import reserve


def fetch(url: str) -> str:
    with urlopen(url, timeout=30) as response:
        return str(response.read().decode())


def first_job_list(base: str, server: subprocess.Popen[bytes]) -> str:
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        try:
            if "/jobs/" in (page := fetch(f"{base}/")):
                return page
        except OSError:
            pass
        time.sleep(0.5)
    sys.exit("the installed demo showed no job")


def main(programs: Path) -> None:
    subprocess.run([programs / "kubectl-rankwatch", "--version"], check=True)
    port = reserve()
    base = f"http://127.0.0.1:{port}"
    command = [str(programs / "rankwatch"), "demo", "--port", str(port)]
    with tempfile.TemporaryDirectory() as elsewhere, subprocess.Popen(command, cwd=elsewhere) as server:
        try:
            links = set(re.findall(r'(?:href|src)="(/(?:static|jobs)/[^"]+)"', first_job_list(base, server)))
            for path in (*links, "/docs/causes", "/openapi.json"):
                fetch(base + path)
        finally:
            server.terminate()
    if not any(link.startswith("/static/") for link in links):
        sys.exit("the job list links to no static file")
    print(f"served {len(links) + 3} pages and files")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
