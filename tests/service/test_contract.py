"""What holds for every connector."""

import io
import time
from itertools import count

import counterparts
import pytest
from counterparts import ALL, counterpart
from cuts import cut
from PIL import Image

from photoplay.connectors.accounts import SERVICES
from photoplay.connectors.accounts.protocols import abilities_of

GOOD = ("astronaut.jpg", "cat.jpg", "coffee.jpg", "rocket.jpg", "photographer.jpg")


def each(*abilities, where=lambda kind: True):
    kinds = [k for k in ALL if where(k) and set(abilities) <= set(abilities_of(SERVICES[k.service]))]
    return pytest.mark.parametrize("other", kinds, indirect=True, ids=lambda kind: kind.__name__)


@pytest.fixture
def other(request, ada, tmp_path):
    with counterpart(request.param, ada, tmp_path / "other") as made:
        yield made


@pytest.fixture
def five(files):
    return {name: files[name] for name in GOOD}


@pytest.fixture
def story(ada, five):
    album, _ = ada.upload(dict(list(five.items())[:2]))
    ada.work()
    return ada("POST /stories", album=album)


def troubles(user):
    [link] = user.items("/links")
    return [one["problem"] for one in (*link["albums"], *link["pickings"]) if one["problem"]], link[
        "signed_out"
    ]


def latest(user, story):
    return user.items(f"/stories/{story['id']}/posts")[0]


def test_every_connector_has_a_counterpart():
    assert {kind.service for kind in ALL} == SERVICES.keys()


@each()
def test_linking_an_empty_account(ada, other, site):
    link = other.link()
    assert other.link() == link
    other.sync()
    assert (troubles(ada), ada.items("/photos")) == (([], False), [])
    assert ada(f"POST /links/{link}/check")["works"]
    stored = b"".join(file.read_bytes() for file in site.home.glob("library.db*") if "shm" not in file.name)
    assert not any(secret.encode() in stored for secret in other.secrets())


@each()
def test_every_page_is_read_and_unlinking_ends_access(ada, other, five):
    link = other.link()
    other.seed(five)
    other.sync()
    other.sync()
    assert [bool(photo["kind"]) for photo in ada.items("/photos")] == [True] * 5
    assert troubles(ada) == ([], False)
    by_hand = ada(f"DELETE /links/{link}")["by_hand"]
    assert ada.items("/links") == []
    assert len(ada.items("/photos")) == (5 if {"chat", "pick"} & set(other.can) else 0)  # stored only here
    assert not other.has_access() if other.can_revoke else by_hand or other.service in ("webdav", "telegram")


@each(where=lambda kind: kind.can_expire)
def test_an_expired_token_is_renewed(ada, other, five):
    other.link()
    other.seed(five)
    other.expire()
    other.sync()
    assert (len(ada.items("/photos")), troubles(ada)) == (5, ([], False))


@each()
def test_a_revoked_token_asks_for_a_new_sign_in_and_loses_nothing(ada, other, five):
    link = other.link()
    other.seed(five)
    other.sync()
    other.revoke()
    assert not ada(f"POST /links/{link}/check")["works"]
    other.sync()
    assert troubles(ada)[1]
    assert len(ada.items("/photos")) == 5
    assert other.link() == link
    other.sync()
    assert (len(ada.items("/photos")), troubles(ada)) == (5, ([], False))


@each()
def test_a_rate_limit_only_delays_reading(ada, other, five):
    other.link()
    other.seed(five)
    other.server.intercept = lambda request: other.busy
    other.sync()
    assert (ada.items("/photos"), troubles(ada)[1]) == ([], False)
    other.server.intercept = lambda request: None
    other.sync()
    assert (len(ada.items("/photos")), troubles(ada)) == (5, ([], False))


@each("publish")
def test_a_rate_limit_only_delays_a_post(ada, other, story):
    link = other.link()
    _, post = ada.post(story, link)
    other.server.intercept = lambda request: other.busy
    ada.work("post")
    assert ada.library.posts.get(post["id"])["due_at"] > time.time() + 20
    other.server.intercept = lambda request: None
    ada.work("post", impatient=True)
    [(_, pictures)] = other.posts()
    assert (len(pictures), latest(ada, story)["state"]) == (2, "sent")
    if other.service != "immich":  # which sorts by the date
        assert not any(Image.open(io.BytesIO(picture)).getexif() for picture in pictures)
    other.sync()
    assert len(ada.items("/photos")) == 2  # its own post does not come back as new photos


@each("publish")
@pytest.mark.parametrize("how", ["the request is lost", "the reply is lost"])
def test_a_post_goes_out_once_wherever_it_is_cut(ada, other, story, how):
    link, other.server.page_size = other.link(), 100  # or else each post would add steps to the next
    for step in count():
        story = ada.edit(ada(f"GET /stories/{story['id']}"), "PATCH", title=(title := f"Step {step} été"))
        _, post = ada.post(story, link, again=True)
        with cut(step, how) as made:
            ada.work("post")
        ada.work("post", impatient=True)
        if latest(ada, story)["in_doubt"]:
            assert isinstance(other, counterparts.Telegram)
            ada(f"POST /posts/{post['id']}/retry", 409)
            ada(f"POST /posts/{post['id']}/retry?arrived={how == 'the reply is lost'}")
            ada.work("post")
        assert (latest(ada, story)["state"], latest(ada, story)["problem"]) == ("sent", None), made
        assert [len(pictures) for words, pictures in other.posts() if title in words] == [2], made
        if not made:
            break
    assert len(other.posts()) == step + 1 > 1
