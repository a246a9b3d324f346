"""A web server on the loopback address, for tests of downloads."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serve(respond, tls=None):
    """Yield the address of a server that calls `respond(request)` for each GET or CONNECT. `tls` is an SSLContext."""
    methods = {"do_GET": respond, "do_CONNECT": respond, "log_message": lambda *_: None}
    with ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (BaseHTTPRequestHandler,), methods)) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def send(request, body, status=200, headers=(), cut_at=None):
    """Answer with the body, or the range of it that was asked for. `cut_at` drops the connection early."""
    headers = dict(headers)
    wanted = request.headers.get("Range")
    if status == 200 and wanted:
        first, _, last = wanted.removeprefix("bytes=").partition("-")
        start = int(first)
        end = min(int(last) + 1, len(body)) if last else len(body)
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{len(body)}"
        status = 206 if start < len(body) else 416
        body = body[start:end]
    request.send_response(status)
    for name, value in {"Content-Length": len(body), "Accept-Ranges": "bytes", **headers}.items():
        request.send_header(name, str(value))
    request.end_headers()
    request.wfile.write(body[:cut_at])
