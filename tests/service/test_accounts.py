import re

import pytest
from click.testing import CliRunner
from made import photo

from photoplay.service import accounts
from photoplay.service.cli import main

PASSWORD = "correct horse"


def submit(client, address, **fields):
    token = re.search(r'name="csrf_token" value="([^"]+)"', client.get(address).text)[1]
    return client.post(address, data={"csrf_token": token, **fields})


def csrf(client):
    return {"X-CSRFToken": re.search(r'data-csrf="([^"]+)"', client.get("/").text)[1]}


def joined(app, link, name):
    client = app.test_client()
    assert submit(client, link, name=name, password=PASSWORD).status_code == 303
    return client


def invited(app, owner, name):
    return joined(app, owner.post("/api/v1/invitations", json={}, headers=csrf(owner)).json["link"], name)


@pytest.fixture
def owner(app, site):
    return joined(app, f"/join/{accounts.setup_token(site)}", "Zoë")


def test_only_the_printed_link_makes_the_owner_and_only_once(app, site):
    old, link = (f"/join/{accounts.setup_token(site)}" for _ in range(2))
    stranger = app.test_client()
    assert "printed in the terminal" in stranger.get("/", follow_redirects=True).text
    assert stranger.get(old).status_code == stranger.get("/join/guess").status_code == 404
    assert submit(stranger, link, name="Zoë", password="short").status_code == 422
    assert joined(app, link, "Zoë").get("/api/v1/me").json["is_owner"]
    assert stranger.get(link).status_code == 404
    assert accounts.setup_token(site) is None


def test_an_invited_user_is_not_an_owner(app, owner):
    guest = invited(app, owner, "Guest")
    assert not guest.get("/api/v1/me").json["is_owner"]
    for path, body in [("invitations", {}), ("allowed-folders", {"path": "/", "user": 2})]:
        assert guest.post(f"/api/v1/{path}", json=body, headers=csrf(guest)).status_code == 403
    assert guest.get("/api/v1/users").status_code == 403
    assert (
        guest.delete("/api/v1/users/1", json={"password": PASSWORD}, headers=csrf(guest)).status_code == 403
    )


def test_an_invitation_expires_and_a_name_is_taken_in_any_spelling(app, owner, monkeypatch):
    link = owner.post("/api/v1/invitations", json={}, headers=csrf(owner)).json["link"]
    assert "is taken" in submit(app.test_client(), link, name=" ZOE\u0308 ", password=PASSWORD).text
    monkeypatch.setitem(accounts.LIFETIMES, "invitation", -1)
    link = owner.post("/api/v1/invitations", json={}, headers=csrf(owner)).json["link"]
    assert app.test_client().get(link).status_code == 404


@pytest.mark.parametrize(("wanted", "reached"), [("/stories/3", "/stories/3"), ("//example.org", "/")])
def test_signing_in_leads_on_but_never_away(app, owner, wanted, reached):
    assert (
        submit(app.test_client(), f"/sign-in?next={wanted}", name="zoë", password=PASSWORD).location
        == reached
    )


def test_guessing_is_stopped(app, owner):
    client = app.test_client()
    codes = [submit(client, "/sign-in", name="Zoë", password=f"guess {n}").status_code for n in range(11)]
    assert codes == [403] * 10 + [429]
    assert submit(client, "/sign-in", name="ZOË", password=PASSWORD).status_code == 429


def test_a_copied_cookie_dies_with_the_session(app, owner):
    copy = app.test_client()
    copy.set_cookie("photoplay", owner.get_cookie("photoplay").value)
    assert copy.get("/api/v1/me").status_code == 200
    owner.post("/sign-out", headers=csrf(owner))
    assert copy.get("/api/v1/me").status_code == 401


def test_a_cookie_alone_changes_nothing(owner):
    assert owner.post("/api/v1/albums", json={"name": "x"}).status_code == 403
    assert (
        owner.post("/api/v1/albums", json={"name": "x"}, headers={"Authorization": "Bearer x"}).status_code
        == 401
    )
    assert owner.post("/api/v1/albums", json={"name": "x"}, headers=csrf(owner)).status_code == 201


def test_a_token_is_stored_hashed_and_can_be_revoked(app, site, owner):
    token = owner.post("/api/v1/tokens", json={"name": "script"}, headers=csrf(owner)).json
    bearer = {"Authorization": f"Bearer {token['secret']}"}
    assert app.test_client().get("/api/v1/me", headers=bearer).json["name"] == "Zoë"
    for file in site.home.glob("*.*"):
        assert token["secret"].encode() not in file.read_bytes()
        assert PASSWORD.encode() not in file.read_bytes()
    assert [file.name for file in site.home.glob("[ls]*.[dk]*") if file.stat().st_mode & 0o077] == []
    owner.delete(f"/api/v1/tokens/{token['id']}", headers=csrf(owner))
    assert app.test_client().get("/api/v1/me", headers=bearer).status_code == 401


def test_a_new_password_ends_the_other_sessions(app, owner):
    submit(phone := app.test_client(), "/sign-in", name="Zoë", password=PASSWORD)
    for current, status in (("wrong", 403), (PASSWORD, 204)):
        body = {"password": current, "new_password": "battery staple"}
        assert owner.post("/api/v1/me/password", json=body, headers=csrf(owner)).status_code == status
    assert (owner.get("/api/v1/me").status_code, phone.get("/api/v1/me").status_code) == (200, 401)


def test_a_forgotten_password_is_reset_from_the_command_line(app, site, owner):
    runner = CliRunner(env={"PHOTOPLAY_HOME": str(site.home)})
    assert "The accounts are: Zoë" in runner.invoke(main, ["reset-password", "nobody"]).output
    assert runner.invoke(main, ["reset-password", "zoë"], input="battery staple\n" * 2).exit_code == 0
    assert owner.get("/api/v1/me").status_code == 401
    assert submit(owner, "/sign-in", name="Zoë", password="battery staple").status_code == 303


def test_deleting_an_account_leaves_nothing_of_it(site, ada, bob, files):
    bob.upload(files)
    bob.work()
    bob.draft([photo(n, "gran") for n in range(5)])
    bob("PATCH /people/1", name="Unmistakable")
    ada.stock([photo(1, "ann")])
    accounts.reset_password(site, 1, PASSWORD)
    ada.client.environ_base["HTTP_AUTHORIZATION"] = (
        f"Bearer {accounts.issue(ada.library.tokens, 'api')['secret']}"
    )

    assert "after all the others" in ada("DELETE /users/1", 422, password=PASSWORD)["message"]
    ada("DELETE /users/2", password=PASSWORD)
    bob("GET /me", 401)
    assert not (site.home / "users/2").exists()
    stored = b"".join(file.read_bytes() for file in site.home.glob("library.db*"))
    assert [trace for trace in (b"Unmistakable", b"JFIF", b"astronaut") if trace in stored] == []
    assert len(ada.items("/people")) == 1
