"""Acting as people do on the pages, and other sites for them to meet."""

import csv
import io
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from playwright.sync_api import expect

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
ANSWERS = "**/answers"
NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('refused') }})"


def link(study):
    return study.created["annotator_url"]


def stored(study, column="winner"):
    export = study.request("GET", "/export", format="csv").content.decode("utf-8-sig")
    return [row[column] for row in csv.DictReader(io.StringIO(export))]


def is_storing(response):
    return response.request.method == "PUT"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def at_question(page, number):
    """And it takes answers."""
    expect(page.locator(".question:not(.settling) #position")).to_contain_text(f"Question {number} of")


def shown(page):
    """The texts of the options, left first."""
    return page.locator(".option .text").all_text_contents()


def answer(page, *numbers):
    """Choose the option that comes first in the alphabet. Returns the choices."""
    choices = []
    for number in numbers:
        at_question(page, number)
        texts = shown(page)
        side = texts.index(min(texts))
        page.locator("button.option").nth(side).click()
        choices.append(["left", "right"][side])
    return choices


def headed(page, text):
    expect(page.get_by_role("heading", level=1)).to_have_text(text)


def fits(page):
    """Nothing makes the page scroll sideways."""
    return page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")


@contextmanager
def site(respond):
    """Yields the address of another origin. `respond(request)` gives a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def reply(self):
            status, headers, body = respond(self)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PUT = do_PATCH = reply

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def html(text):
    return lambda _: (200, {"Content-Type": "text/html; charset=utf-8"}, text.encode())
