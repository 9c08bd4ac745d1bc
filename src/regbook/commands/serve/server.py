"""Serves the previewed site, and nothing else, on the loopback interface."""

import contextlib
import json
import mimetypes
import zlib
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, override
from urllib.parse import quote, unquote, urlsplit

from regbook.commands.serve.state import PreviewState, SiteStatus
from regbook.errors import format_count

PANEL_STYLE, PANEL_SCRIPT = (Path(__file__).with_name(f"panel.{s}") for s in ("css", "js"))
STATUS_PATH = "_regbook/status"
LONG_POLL_SECONDS = 20
EMPTY_PAGE = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>regbook</title><body></body>'
)


class PreviewServer(ThreadingHTTPServer):
    def __init__(self, port: int, state: PreviewState) -> None:
        super().__init__(("127.0.0.1", port), RequestHandler)
        self.state = state


class RequestHandler(BaseHTTPRequestHandler):
    server: PreviewServer

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        url_path = unquote(url.path).lstrip("/")
        with contextlib.suppress(ConnectionError):
            # Checking the Host header prevents DNS rebinding.
            if self.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
                self.send_error(HTTPStatus.FORBIDDEN)
            elif url_path == STATUS_PATH:
                self._send_status(url.query)
            else:
                self._send_file(url_path)

    def _send_status(self, known_id: str) -> None:
        """Respond when the status differs from the one that the browser has."""
        state = self.server.state
        with state.condition:
            state.condition.wait_for(
                lambda: _serialize_status(state.status)["id"] != known_id, LONG_POLL_SECONDS
            )
        self._send_body(json.dumps(_serialize_status(state.status)).encode(), "application/json")

    def _send_file(self, url_path: str) -> None:
        site = self.server.state.wait_until_current(url_path or "_static/regbook.css")
        if site.directory is None:
            return self._send_page(EMPTY_PAGE, site, HTTPStatus.INTERNAL_SERVER_ERROR)
        if not url_path:
            return self._send_body(
                b"", "text/plain", HTTPStatus.FOUND, Location=quote(site.home_url)
            )
        path = site.directory if "\0" in url_path else (site.directory / url_path).resolve()
        if not (path.is_relative_to(site.directory) and path.is_file()):
            page = EMPTY_PAGE.replace("<body>", "<body>Not found.")
            return self._send_page(page, site, HTTPStatus.NOT_FOUND)
        if path.suffix == ".html":
            return self._send_page(path.read_text(), site)
        mime_type = mimetypes.guess_file_type(path)[0] or "application/octet-stream"
        return self._send_body(path.read_bytes(), mime_type)

    def _send_page(self, page: str, site: SiteStatus, code: HTTPStatus = HTTPStatus.OK) -> None:
        status = _serialize_status(site)
        panel = (
            f'<style>{PANEL_STYLE.read_text()}</style><aside id="regbook-preview" '
            f'data-id="{status["id"]}" data-revision="{status["revision"]}">{status["panel"]}'
            f"</aside><script>{PANEL_SCRIPT.read_text()}</script>"
        )
        head, end_tag, tail = page.rpartition("</body>")
        self._send_body((head + panel + end_tag + tail).encode(), "text/html; charset=utf-8", code)

    def _send_body(
        self, body: bytes, mime_type: str, code: HTTPStatus = HTTPStatus.OK, **headers: str
    ) -> None:
        self.send_response(code)
        headers |= {"Content-Type": mime_type, "Content-Length": str(len(body))}
        for name, value in (headers | {"Cache-Control": "no-store"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    @override
    def log_message(self, format: str, *args: Any) -> None:
        pass


def _serialize_status(site: SiteStatus) -> dict[str, str]:
    panel = ""
    if site.diagnostics:
        heading = format_count(len(site.diagnostics), "diagnostic")
        items = "".join(f"<pre>{escape(str(diagnostic))}</pre>" for diagnostic in site.diagnostics)
        panel = f"<details open><summary>{heading}</summary>{items}</details>"
    revision = str(site.revision)
    return {"id": f"{revision}-{zlib.crc32(panel.encode())}", "revision": revision, "panel": panel}
