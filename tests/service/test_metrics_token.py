import re

from photoplay.service.web.guard import PUBLIC


def test_a_metrics_token_reads_the_metrics_and_nothing_else(app, ada):
    token = ada("POST /tokens", name="Prometheus", kind="metrics")
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token['secret']}"
    assert "photoplay_accounts 1" in client.get("/api/v1/metrics").text
    accepted = [
        (method, rule.rule)
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.endpoint not in PUBLIC
        and (response := client.open(re.sub("<[^>]+>", "1", rule.rule), method=method)).status_code != 401
        and not (response.location or "").startswith("/sign-in")
    ]
    assert accepted == [("GET", "/api/v1/metrics")]
    assert [item["kind"] for item in ada.items("/tokens")] == ["api", "metrics"]
    ada(f"DELETE /tokens/{token['id']}")
    assert client.get("/api/v1/metrics").status_code == 401


def test_only_the_owner_creates_one_and_their_api_token_still_works(ada, bob):
    bob("POST /tokens", 403, name="Prometheus", kind="metrics")
    ada("POST /tokens", 422, name="Prometheus", kind="session")
    assert b"photoplay_accounts 2" in ada("GET /metrics")
