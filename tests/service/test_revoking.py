from contextlib import closing

import pytest
from folders import unpacked
from installation import Installation
from made import photo

from photoplay.connectors.webhooks import SECRET_HEADER
from photoplay.service import accounts
from photoplay.service.care.backups import back_up, restore
from photoplay.service.folders import Folders
from photoplay.service.web import create_app
from photoplay.storage.database import LIBRARY, connect


@pytest.mark.parametrize(
    ("options", "statuses"), [([], [404, 401]), (["--keep-access"], [200, 200]), (["--revoke"], [404, 401])]
)
def test_a_restore_suspends_access_by_default(ada, site, run, tmp_path, options, statuses):
    story = ada.edit(ada.draft([photo(n) for n in range(3)])[0], "POST /approve")
    link = ada(f"POST /stories/{story['id']}/link")["link"]
    file, _ = back_up(site.home, tmp_path / "backup.zip")
    said = run("restore", file, *options, home=(home := tmp_path / "restored")).stdout
    assert ("suspended" in said) == (options != ["--keep-access"])
    client = create_app(Folders(home, ada.models.folder)).test_client()
    token = {"Authorization": ada.client.environ_base["HTTP_AUTHORIZATION"]}
    assert [client.get(link).status_code, client.get("/api/v1/me", headers=token).status_code] == statuses


@pytest.fixture
def restored(tmp_path, model_files):
    with closing(Installation(tmp_path / "restored", model_files)) as installation:
        yield installation


def restore_and_start(source_home, installation, **options):
    file, _ = back_up(source_home, installation.home.with_suffix(".zip"))
    restore(installation.home, file, **options)
    installation.start()
    return installation.sign_in(1)


def create_shared_story(user):
    story = user.edit(user.draft([photo(n) for n in range(3)])[0], "POST /approve")
    return user(f"POST /stories/{story['id']}/link")


def test_each_credential_works_only_once_its_user_confirms_it(ada, bob, site, restored, listener):
    link = create_shared_story(ada)["link"]
    token, metrics = ada("POST /tokens", name="Script"), ada("POST /tokens", name="Scraper", kind="metrics")
    invitation, hook = ada("POST /invitations", name="Cy"), ada("POST /hooks", name="Camera")
    target = ada("POST /targets", kind="webhook", url=listener.url)
    session = accounts.issue(ada.library.tokens, "session")["secret"]
    ada = restore_and_start(site.home, restored)
    bob, client = restored.sign_in(2), restored.app.test_client()

    def is_accepted(path, token):
        return client.get(path, headers={"Authorization": f"Bearer {token['secret']}"}).status_code == 200

    def call_hook():
        return client.post("/api/v1/hooks/1/call", headers={SECRET_HEADER: hook["secret"]}).status_code

    checks = {
        ("token", token["id"]): lambda: is_accepted("/api/v1/me", token),
        ("token", metrics["id"]): lambda: is_accepted("/api/v1/metrics", metrics),
        ("token", invitation["id"]): lambda: client.get(invitation["link"]).status_code == 200,
        ("share_link", 1): lambda: client.get(link).status_code == 200,
        ("hook", hook["id"]): lambda: call_hook() < 300,
        ("target", target["id"]): lambda: ada.items("/targets")[0]["enabled"],
    }
    assert accounts.user_with(restored.site, session, "session") is None
    assert call_hook() == 403
    assert {(item["kind"], item["id"]) for item in ada.items("/suspensions")} == {*checks, ("token", 1)}
    assert [item["description"] for item in bob.items("/suspensions")] == ["API token: test"]
    story = ada("GET /stories/1")
    assert (story["state"], story["link"], story["link_problem"]) == ("published", None, "suspended")
    assert "API token: Script" in ada.client.get("/settings").text
    for confirmed_count, (kind, id) in enumerate(checks):
        bob(f"POST /suspensions/{kind}/{id}/confirm", 404)
        assert [check() for check in checks.values()] == [n < confirmed_count for n in range(len(checks))]
        ada(f"POST /suspensions/{kind}/{id}/confirm")
        ada(f"POST /suspensions/{kind}/{id}/confirm", 404)
    assert all(check() for check in checks.values())
    assert ada("GET /stories/1")["link"] == link


def test_sharing_again_does_not_revive_a_suspended_link(ada, site, restored):
    old_link = create_shared_story(ada)["link"]
    ada = restore_and_start(site.home, restored)
    new_link = ada("POST /stories/1/link")["link"]
    assert [ada.client.get(link).status_code for link in (old_link, new_link)] == [404, 200]


def test_one_confirmation_suffices_after_two_restores(ada, site, restored, tmp_path):
    link = create_shared_story(ada)["link"]
    restore(tmp_path / "first", back_up(site.home, tmp_path / "first.zip")[0])
    ada = restore_and_start(tmp_path / "first", restored)
    ada("POST /suspensions/share_link/1/confirm")
    assert ada.client.get(link).status_code == 200


def test_revoking_a_paused_link_does_not_approve_its_story(ada, site, restored):
    ada.edit(create_shared_story(ada), "PATCH", title="Not approved")
    story = restore_and_start(site.home, restored, revoke=True)("GET /stories/1")
    assert (story["state"], story["link"]) == ("draft", None)


def test_a_backup_in_an_earlier_format_is_suspended_too(restored, tmp_path):
    home = unpacked("home-3.tar.xz", tmp_path / "released")
    with closing(connect(home / LIBRARY)) as database:
        [[link_hash]] = database.execute("select link_hash from stories where id = 1")
    ada = restore_and_start(home, restored)
    assert {item["kind"] for item in ada.items("/suspensions")} == {"token", "share_link", "hook", "target"}
    assert ada("GET /stories/1")["link"] is None
    ada("POST /suspensions/share_link/1/confirm")
    link = ada("GET /stories/1")["link"]
    assert (accounts.hash_of(link.removeprefix("/s/")), ada.client.get(link).status_code) == (link_hash, 200)
