"""A real nginx or Traefik that serves an upstream at /rankwatch/ on a free loopback port."""

import contextlib
import subprocess
import tempfile
from pathlib import Path

import httpx
import yaml
from ephemeral_port_reserve import reserve

from tests.support.cluster import wait_for

SUB_PATH = "/rankwatch"


def _nginx(folder, port, upstream, strip):
    temporary = " ".join(f"{use}_temp_path {folder};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid {folder}/pid;
        events {{}}
        http {{
            access_log off; {temporary}
            server {{
                listen 127.0.0.1:{port};
                location {SUB_PATH}/ {{
                    proxy_pass {upstream}{"/" if strip else ""};
                    proxy_set_header Host $http_host;
                    proxy_set_header X-Forwarded-Proto $scheme;
                    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
                }}
            }}
        }}
    """)
    return ["nginx", "-e", "stderr", "-c", folder / "nginx.conf"]


def _traefik(folder, port, upstream, strip):
    router = {"rule": f"PathPrefix(`{SUB_PATH}`)", "service": "app", **({"middlewares": ["strip"]} if strip else {})}
    routes = {
        "routers": {"app": router},
        "middlewares": {"strip": {"stripPrefix": {"prefixes": [SUB_PATH]}}},
        "services": {"app": {"loadBalancer": {"servers": [{"url": upstream}]}}},
    }
    (folder / "routes.yaml").write_text(yaml.safe_dump({"http": routes}))
    listen, source = f"--entrypoints.web.address=127.0.0.1:{port}", f"--providers.file.filename={folder}/routes.yaml"
    return ["traefik", listen, source, "--global.checknewversion=false", "--global.sendanonymoususage=false"]


@contextlib.contextmanager
def proxying(program, upstream, *, strip):
    """Gives the address of the sub-path, with no trailing slash, once the upstream answers there."""
    port = reserve()
    address = f"http://127.0.0.1:{port}{SUB_PATH}"

    def answers():
        assert process.poll() is None, f"{program} ended"
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{address}/healthz", trust_env=False).is_success

    with tempfile.TemporaryDirectory(prefix="rankwatch-proxy-") as folder:
        process = subprocess.Popen({"nginx": _nginx, "traefik": _traefik}[program](Path(folder), port, upstream, strip))
        try:
            wait_for(answers)
            yield address
        finally:
            process.kill()
            process.wait()
