"""A stand-in for the Graph API of Facebook and of Instagram, after Meta's documentation."""

import json
import re
from datetime import UTC, datetime

from flask import request

from . import specs
from .hosted import CLIENT, SECRET, Hosted, refuse, size_of

PROFILE, PAGE_ID, INSTAGRAM = "11", "22", "33"
NODES = {"me": "User", PAGE_ID: "Page", INSTAGRAM: "IGUser"}


def error(message, code=100):
    refuse({"error": {"message": message, "type": "OAuthException", "code": code}}, 400)


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S+0000")


class Meta(Hosted):
    """`fetch` is how it comes for a picture at a public address."""

    def __init__(self):
        super().__init__()
        self.photos, self.albums, self.posts, self.containers = {}, {}, [], {}
        self.pages, self.subscribed, self.quota, self.signature, self.fetch = ["Choir"], False, 50, "a", None
        self.on("GET,POST /graph.facebook.com/v25.0/oauth/access_token", self.token)
        self.on(
            "POST /api.instagram.com/oauth/access_token", lambda: {"data": [self.token() | {"user_id": 1}]}
        )
        self.on("GET /graph.instagram.com/<any(access_token,refresh_access_token):_>", lambda _: self.token())
        self.on("GET,POST,DELETE /<host>/v25.0/<node>/<path:edge>", self.edge)
        self.on("GET /<host>/v25.0/<node>", self.node)
        self.on(
            "GET /cdn.example/<id>",
            lambda id: self.photos[id]["data"] if request.args["s"] == self.signature else ("", 403),
        )

    def token(self):
        given = request.values
        if given.get("client_id", CLIENT) != CLIENT or given.get("client_secret", SECRET) != SECRET:
            error("Error validating client secret.", 101)
        if (old := given.get("fb_exchange_token") or given.get("access_token")) and old not in self.tokens:
            error("Error validating access token.", 190)
        assert given.get("redirect_uri") == (self.consent["redirect_uri"] if "code" in given else None)
        return {"access_token": self.new_token(), "expires_in": 60 * 86400}

    def keep(self, data, **fields):
        id = self.new_id()
        self.photos[id] = {"id": id, "data": data, "created_time": now(), "published": True} | fields
        return id

    def album(self, pictures, privacy="friends"):
        id = self.new_id()
        self.albums[id] = {
            "id": id,
            "privacy": privacy,
            "updated_time": now(),
            "ids": list(map(self.keep, pictures)),
        }

    def post(self, ids, text=""):
        self.posts.insert(0, {"id": f"9{self.new_id()}", "timestamp": now(), "caption": text, "ids": ids})
        return {"id": self.posts[0]["id"]}

    def photo(self, id):
        url = f"https://cdn.example/{id}?s={self.signature}"
        images = [{"source": "https://cdn.example/small", "width": 130}, {"source": url, "width": 2048}]
        return {
            "id": id,
            "created_time": self.photos[id]["created_time"],
            "images": images,
            "media_type": "IMAGE",
            "media_url": url,
        }

    def media(self, post):
        photos = list(map(self.photo, post["ids"]))
        own = (
            {"media_type": "CAROUSEL_ALBUM", "children": {"data": photos}}
            if len(photos) > 1
            else {"children": {"data": photos}}
        )
        return {"permalink": f"https://www.instagram.com/p/{post['id']}/"} | post | own

    def paged(self, items):
        start = int(request.args.get("after", 0))
        more = (
            {"next": "https://graph.example/holds-the-token"} if len(items) > start + self.page_size else {}
        )
        return {"data": items[start : start + self.page_size]} | (
            {"paging": {"cursors": {"after": str(start + self.page_size)}} | more} if items else {}
        )

    def node(self, host, node):
        if not self.is_signed():
            error("Error validating access token.", 190)
        if node in self.containers:
            status, self.containers[node]["status"] = (
                self.containers[node]["status"],
                self.containers[node]["next"],
            )
            return {"status_code": status}
        if node == "me":
            return {"id": PROFILE, "name": "Ada", "user_id": INSTAGRAM, "username": "ada"}
        return (
            self.photo(node)
            if node in self.photos
            else next(self.media(p) for p in self.posts if p["id"] == node)
        )

    def edge(self, host, node, edge):
        if not self.is_signed():
            error("Error validating access token.", 190)
        if edge.startswith("permissions"):
            return self.revoke() or {"success": True}
        self.check(
            specs.meta,
            NODES.get(node, "Album"),
            request.method,
            edge,
            request.values.to_dict() | request.files.to_dict(),
        )
        return getattr(self, f"{request.method.lower()}_{edge}")(node)

    def get_accounts(self, _):
        return self.paged(
            [
                {"id": str(int(PAGE_ID) + n), "name": name, "access_token": self.new_token()}
                for n, name in enumerate(self.pages)
            ]
        )

    def post_subscribed_apps(self, _):
        self.subscribed = request.method == "POST"
        return {"success": True}

    delete_subscribed_apps = post_subscribed_apps

    def get_albums(self, _):
        return self.paged(list(self.albums.values()))

    def get_photos(self, node):
        published = [id for id, photo in reversed(self.photos.items()) if photo["published"]]
        return self.paged(
            list(map(self.photo, self.albums[node]["ids"] if node in self.albums else published))
        )

    def post_photos(self, _):
        if len(data := request.files["source"].read()) > 4 * 2**20:
            error("The photo is too large.")
        return {
            "id": self.keep(
                data,
                published=request.form.get("published") != "false",
                alt=request.form.get("alt_text_custom"),
            )
        }

    def post_feed(self, _):
        """Unlike Facebook, it lets a photo be used twice, so that only the client can prevent a double."""
        ids = [json.loads(value)["media_fbid"] for name, value in request.form.items() if name != "message"]
        for id in ids:
            self.photos[id]["published"] = True
        return self.post(ids, request.form["message"])

    def get_published_posts(self, _):
        attached = [
            {"data": [{"subattachments": {"data": [{"target": {"id": id}} for id in p["ids"]]}}]}
            for p in self.posts
        ]
        return self.paged(
            [
                {"id": p["id"], "created_time": p["timestamp"], "attachments": a}
                for p, a in zip(self.posts, attached, strict=True)
            ]
        )

    def get_media(self, _):
        return self.paged(list(map(self.media, self.posts)))

    def get_content_publishing_limit(self, _):
        return {"data": [{"quota_usage": len(self.posts), "config": {"quota_total": self.quota}}]}

    def post_media(self, _):
        form, caption = request.form, request.form.get("caption", "")
        if (
            len(caption) > 2200
            or len(re.findall(r"#\w", caption)) > 30
            or len(form.get("alt_text", "")) > 1000
        ):
            error("The caption is too long.")
        if form.get("media_type") == "CAROUSEL":
            children = [self.containers[id] for id in form["children"].split(",")]
            if not 2 <= len(children) <= 10 or any(child["status"] != "FINISHED" for child in children):
                error("A carousel takes 2 to 10 finished items.")
            ids = [child["ids"][0] for child in children]
        else:
            assert form["image_url"].startswith("https://")
            data = self.fetch(form["image_url"]) or error("The media could not be fetched.", 9004)
            width, height = size_of(data)
            if not 4 / 5 <= width / height <= 1.91 or len(data) > 8 * 10**6:
                error("The aspect ratio is not supported.", 36003)
            ids = [self.keep(data, published=False, alt=form.get("alt_text"))]
        status = "IN_PROGRESS" if "children" in form and not self.posts else "FINISHED"
        self.containers[id := self.new_id()] = {
            "ids": ids,
            "caption": caption,
            "status": status,
            "next": "FINISHED",
        }
        return {"id": id}

    def post_media_publish(self, _):
        if (container := self.containers[request.form["creation_id"]])["status"] != "FINISHED":
            error("The media is not ready.", 9007)
        container["status"] = container["next"] = "PUBLISHED"
        return self.post(container["ids"], container["caption"])
