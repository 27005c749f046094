"""PHOTOPLAY_BROKER, as far as it needs no Valkey. tests/integration/test_workers.py has the rest."""

import subprocess
import sys

import pytest

from photoplay.service.errors import Problem
from photoplay.service.settings import Settings


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("amqp://:swordfish@host", "must be like"),
        ("swordfish@host:6379", "must be like"),
        ("redis://:swordfish/1@host", "%2F"),
        ("redis://:swordfish#1@host", "%23"),
        ("redis://:swordfish@host/zero", "must be like"),
        ("rediss://:swordfish@host?ssl_cert_reqs=none", "only the options"),
        (f"redis://:swordfish@host?ssl_ca_certs={__file__}", "only after rediss"),
        ("rediss://:swordfish@host?ssl_ca_certs=nowhere.pem", "no file"),
    ],
)
def test_an_address_that_cannot_work_is_refused_and_not_quoted(monkeypatch, url, message):
    monkeypatch.setenv("PHOTOPLAY_BROKER", url)
    with pytest.raises(Problem, match=message) as refusal:
        Settings.from_environment()
    assert "swordfish" not in str(refusal.value)


def test_it_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setenv("PHOTOPLAY_BROKER", "redis://:swordfish@host:6379/1")
    assert "swordfish" not in repr(Settings.from_environment())
    monkeypatch.setitem(sys.modules, "celery", None)
    with pytest.raises(Problem, match=r"\[workers\]"):
        Settings.from_environment()


def test_a_worker_needs_it(run):
    assert "Set PHOTOPLAY_BROKER" in run("worker", status=1, PHOTOPLAY_BROKER="").stderr


def test_without_it_celery_is_never_imported():
    code = """if True:
        import sys
        from photoplay.service import cli
        from photoplay.service.care import doctor
        from photoplay.service.web.server import Background, Settings
        Background(None, None, Settings())
        print(sorted({"celery", "kombu", "redis"} & sys.modules.keys()))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
