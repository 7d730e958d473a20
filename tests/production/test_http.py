"""What proxies and browsers rely on."""

import re
import signal

import httpx
import uvicorn

from hustings.api import server as serve
from hustings.runtime.config import Config
from tests.support.driving import ok, refused


def test_a_405_lists_every_method_of_its_path(sqlite_server):
    with httpx.Client(base_url=sqlite_server, timeout=60) as client:
        for path, operations in ok(client.get("/openapi.json"))["paths"].items():
            methods = {each.upper() for each in operations} | ({"HEAD"} if "get" in operations else set())
            refused(
                response := client.request("TRACE", re.sub(r"{\w+}", "1", path)), 405, "method_not_allowed"
            )
            assert set(response.headers["allow"].split(", ")) == methods, path
        assert client.post("/").headers["allow"] == "GET, HEAD"


def test_an_idle_connection_is_kept_for_longer_than_load_balancers_keep_it(monkeypatch):
    started = []
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(serve, "log_settings", lambda level: None)
    monkeypatch.setattr(uvicorn.Server, "run", lambda self, sockets: started.append(self.config))
    serve.run(Config(), listener=None)
    assert started[0].timeout_keep_alive > 600


def test_a_page_on_any_origin_may_read_replies_and_refusals(sqlite_study):
    study, origin = sqlite_study(), {"Origin": "https://front-end.example"}
    path = f"/studies/{study.id}/ranking"
    asking = {"Access-Control-Request-Method": "PUT", "Access-Control-Request-Headers": "authorization"}
    assert study.client.options(path, headers=origin | asking).headers["access-control-allow-origin"] == "*"
    for address, status in (path, 200), (f"{path}?limit=none", 422), ("/studies/none/ranking", 404):
        response = study.client.get(address, headers=origin)
        assert (response.status_code, response.headers["access-control-allow-origin"]) == (status, "*")
        assert {"ETag", "Retry-After"} <= set(response.headers["access-control-expose-headers"].split(", "))
