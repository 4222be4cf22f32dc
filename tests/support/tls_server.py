"""A TLS server on a free loopback port, with a thread for each connection."""

import contextlib
import ssl
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.apiserver import make_certificate


class Exchange(BaseHTTPRequestHandler):
    """One connection. Each request goes to the server's `answer`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self):
        self.server.answer(self)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_):
        pass

    def reply(self, status, chunks, headers=()):
        """Send the head at once, and each chunk as it comes."""
        self.send_response(status)
        for name, value in (*headers, ("Transfer-Encoding", "chunked")):
            self.send_header(name, value)
        self.end_headers()
        for chunk in filter(None, chunks):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


@contextlib.contextmanager
def serve_tls(answer):
    """Gives the port and the certificate's path."""
    with tempfile.TemporaryDirectory(prefix="rankwatch-tls-") as folder, _Server(("127.0.0.1", 0), Exchange) as server:
        certificate, key = make_certificate(Path(folder))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.answer = answer
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_port, certificate
        finally:
            server.shutdown()
