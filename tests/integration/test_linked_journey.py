"""From linking an account to a post, in a browser, through the real service and real servers."""

import json
import re
import threading

import pytest
import requests
from integration.real import BlueskyUser, eventually
from integration.steps import PASSWORD, go, join, press, setup_link
from playwright.sync_api import expect
from standins.dav import PASSWORD as DAV_PASSWORD

from benchmarks.crashes.stored import skip_pauses
from benchmarks.server import serving


def link(page, service, **fields):
    page.goto("/settings/accounts")
    form = page.locator("details", has=page.locator("summary", has_text=service))
    form.locator("summary").click()
    for name, value in fields.items():
        form.locator(f"[name={name}]").fill(value)
    form.get_by_role("button", name="Link").click()


def revealed(page):
    secret = page.locator("#message input")
    expect(secret).to_be_visible()
    value = secret.input_value()
    press(page, "Close")
    return value


@pytest.mark.parametrize(
    ("screen", "service"), [("desktop", "bluesky"), ("phone", "mastodon_mock"), ("phone", "snac")]
)
def test_link_upload_be_told_approve_and_post_once(
    request, service, server, new_page, check, dav, mailbox, listener, weekend
):
    account = request.getfixturevalue(service)
    account.share(weekend["coffee.jpg"] + b"shared")
    before, page = len(account.posts()), join(new_page(), setup_link(server[1]), "Ada")
    if isinstance(account, BlueskyUser):
        link(page, "Bluesky", name=account.handle, server=account.url)
        account.agree_in(page)
    else:
        link(page, "Mastodon", server=account.url.removeprefix("http://"))
        page.wait_for_url("**/oauth/authorize*")
        page.goto(account.agree(page.url))
    expect(page.locator("li", has_text="What you shared there")).to_contain_text("1 photo")
    link(page, "WebDAV", server=dav.url, name="ada", password=DAV_PASSWORD)
    expect(page.locator("li", has_text="Your photos there").locator(".faint")).to_have_text("0 photos")
    page.get_by_text("Immich").click()
    check(page, "linked-accounts")

    go(page, "Automatic drafts")
    page.get_by_label("Apprise address").fill(mailbox.url)
    press(page, "Add")
    page.get_by_label("Suggest stories").check()
    expect(page.get_by_text("Next on Sunday")).to_be_visible()
    page.get_by_label("Where to send them").fill(listener.url)
    press(page, "Add webhook")
    revealed(page)
    page.get_by_label("Who will call").fill("Uploader")
    press(page, "Make webhook")
    secret, hook = revealed(page), page.locator("#hooks li code").inner_text()
    check(page, "automatic-drafts")

    for name, content in weekend.items():
        dav.put({name: content}, "Camera")
        assert requests.post(hook, headers={"X-Photoplay-Secret": secret}).status_code == 204
    eventually(lambda: mailbox)
    phone = new_page("phone")
    phone.goto(mailbox.text().split()[-1])
    phone.get_by_label("Name").fill("Ada")
    phone.get_by_label("Password").fill(PASSWORD)
    press(phone, "Sign in")
    expect(phone).to_have_url(re.compile(r"\d/stories/1$"))
    phone.get_by_text("Post to…").click()
    expect(phone.get_by_text("Make a draft for it")).to_be_visible()
    check(phone, "post-to")
    press(phone, "Close")
    phone.get_by_role("link", name="Review", exact=True).click()
    if service != "bluesky":
        expect(phone.locator("#decide")).to_contain_text("Your followers")
        phone.get_by_role("link", name="Anyone", exact=True).click()
    expect(phone.locator("#newcomers li")).to_have_count(1)
    phone.locator("h1").scroll_into_view_if_needed()
    check(phone, "post-preview")
    assert len(account.posts()) == before
    phone.get_by_role("button", name="Approve and post").dblclick()
    expect(phone.get_by_text("Posted to")).to_be_visible()
    check(phone, "posted")

    assert [(len(pictures), is_reply) for _, pictures, is_reply in account.posts(before)] == [
        (4, False),
        (2, True),
    ]
    eventually(lambda: len(listener.bodies) == 2)
    assert [json.loads(body)["type"] for body in listener.bodies] == ["draft.ready", "story.published"]
    assert len(mailbox) == 1


def test_a_server_killed_in_mid_thread_finishes_it_once(ada, site, fediverse, files):
    album, _ = ada.upload(files)
    ada.work()
    story, arrived, killed = ada("POST /stories", album=album), threading.Event(), threading.Event()
    ada.post(story, ada.link_by_oauth("mastodon", fediverse))

    def withhold_the_reply(environ, start_response):
        reply = list(fediverse.app(environ, start_response))
        arrived.set()
        killed.wait()
        return reply

    fediverse.intercept = lambda request: withhold_the_reply if request.path == "/api/v1/statuses" else None
    with serving(site.home) as (_, process):
        assert arrived.wait(60)
        process.kill()
    killed.set()
    skip_pauses(site.home)
    with serving(site.home):
        eventually(lambda: ada.items(f"/stories/{story['id']}/posts")[0]["state"] == "sent")
    assert [len(pictures) for _, pictures in fediverse.thread()] == [3, 3]
