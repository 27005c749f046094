"""A notification has a cover or a location only if its target has that option on."""

import time

import pytest
from made import photo
from postable_photos import create_story, stock_postable
from standins.dav import PASSWORD
from werkzeug import Response

from photoplay.service.automation.arrivals import tell_of
from photoplay.service.automation.weekly import send_digest
from photoplay.service.stories.drafting import open_story

PARIS = (48.8566, 2.3522)


def add_target(user, mailbox, **options):
    return user("POST /targets", kind="notification", url=mailbox.url, **options)


def get_exposure(mailbox):
    """Return whether the last message has an attachment, and whether it names Paris."""
    mail = mailbox[-1]
    return bool(list(mail.iter_attachments())), "paris" in f"{mail['Subject']} {mailbox.text()}".lower()


@pytest.mark.parametrize("options", [{}, {"pictures": True}, {"locations": True}], ids=str)
@pytest.mark.parametrize("message", ["draft", "digest"])
def test_a_draft_notification_has_only_what_was_turned_on(ada, mailbox, listener, options, message):
    add_target(ada, mailbox, **options)
    ada("POST /targets", kind="webhook", url=listener.url)
    _, photo_ids = stock_postable(ada, [photo(3 * index, gps=PARIS) for index in range(30)])
    if message == "digest":
        send_digest(ada.library, time.time())
    else:
        ada.library.arrivals.note(photo_ids[0])
        ada.work("draft")
    ada.work("deliver")
    assert get_exposure(mailbox) == ("pictures" in options, "locations" in options)
    assert "in 20 photos" in mailbox.text()
    assert [b"paris" in body.lower() for body in listener.bodies] == [False]


def test_turning_the_options_off_applies_to_a_queued_message_and_a_written_title(ada, mailbox):
    target = add_target(ada, mailbox, pictures=True, locations=True)
    story = ada.edit(create_story(ada, [photo(0)])[0], "PATCH", title="Paris")
    tell_of(ada.library, "Your draft is ready", [open_story(ada.library, story["id"])])
    updated = ada(f"PATCH /targets/{target['id']}", pictures=False, locations=False)
    assert (updated["pictures"], updated["locations"]) == (False, False)
    ada.work("deliver")
    assert get_exposure(mailbox) == (False, False)
    assert mailbox.text().startswith("18 May 2024, in 1 photo")


@pytest.mark.parametrize("locations", [False, True])
@pytest.mark.parametrize("failure", ["refusal", "unreadable file", "sign-in"])
def test_a_failure_names_a_location_only_if_turned_on(ada, mailbox, dav, failure, locations):
    add_target(ada, mailbox, locations=locations)
    (dav.folder / "Paris").mkdir()
    link_id = ada.link("webdav", dav, name="ada", password=PASSWORD, folder="Paris")
    story, [photo_id] = create_story(ada, [photo(0, name="paris.jpg")])
    _, post = ada.post(ada.edit(story, "PATCH", title="In Paris"), link_id)
    ada.library.posts.change(post["id"], tries=10)
    if failure == "unreadable file":
        ada.library.pictures.original(photo_id).unlink()
    else:
        status = 401 if failure == "sign-in" else 403
        dav.intercept = lambda request: Response('{"error": "No access to /In%20Paris"}', status)
    ada.work("post")
    ada.work("deliver")
    assert get_exposure(mailbox) == (False, locations)


def test_the_page_has_no_option_ticked_and_a_webhook_has_none(ada, mailbox, listener):
    add_target(ada, mailbox)
    page = ada.client.get("/settings/drafts").text
    assert (page.count('name="pictures">'), page.count('name="locations">')) == (2, 2)
    webhook = ada("POST /targets", kind="webhook", url=listener.url)
    ada(f"PATCH /targets/{webhook['id']}", 422, pictures=True)
