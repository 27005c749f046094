"""A stand-in for Mastodon, or with `pixelfed` for Pixelfed, after their documentation."""

import secrets
from datetime import UTC, datetime
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import Flask, abort, request

from . import Server, specs


class Fediverse(Server):
    def __init__(self):
        super().__init__(app := Flask(__name__))
        self.pixelfed, self.username, self.media_url = False, "ada", None
        self.statuses, self.media, self.keys, self.ids = [], {}, {}, count(100)
        self.tokens, self.refresh_token = set(), None
        self.faults = []
        app.before_request(self.check)
        app.before_request(self.authenticate)
        app.get("/api/v2/instance")(self.instance)
        app.post("/api/v1/apps", endpoint="apps")(
            lambda: {"client_id": "id", "client_secret": "client-secret"}
        )
        app.get("/api/v1/accounts/verify_credentials", endpoint="me")(
            lambda: {"id": "1", "username": self.username}
        )
        app.post("/oauth/token")(self.token)
        app.post("/oauth/revoke")(self.revoke)
        app.get("/api/v1/accounts/1/statuses")(self.listing)
        app.post("/api/v2/media")(self.upload)
        app.get("/api/v1/media/<id>")(self.attachment)
        app.get("/media/<id>", endpoint="file")(lambda id: self.media[id]["data"])
        app.post("/api/v1/statuses")(self.create)

    def agree(self, url):
        """What the browser comes back with."""
        asked = dict(parse_qsl(urlsplit(url).query))
        return f"{asked['redirect_uri']}?{urlencode({'code': 'code', 'state': asked['state']})}"

    def share(self, *pictures, visibility="public"):
        media = [self.keep(data) for data in pictures]
        return self.add({"status": "", "visibility": visibility, "media_ids": media})

    def thread(self):
        """The text and the pictures of each post, checking that each replies to the one before."""
        assert [s["in_reply_to_id"] for s in self.statuses] == [None, *(s["id"] for s in self.statuses)][:-1]
        return [
            (s["content"], [self.media[m["id"]]["data"] for m in s["media_attachments"]])
            for s in self.statuses
        ]

    def check(self):
        if specs.SPECS and request.url_rule and request.endpoint != "file" and not self.pixelfed:
            names = [*request.values, *request.files, *(request.get_json(silent=True) or ())]
            self.faults += specs.mastodon(request.method, request.url_rule.rule, names)

    def authenticate(self):
        if request.endpoint in ("me", "listing", "upload", "attachment", "create") and not (
            request.authorization and request.authorization.token in self.tokens
        ):
            return {"error": "The access token is invalid"}, 401

    def instance(self):
        return {"version": "3.5.3 (compatible; Pixelfed 0.12.7)" if self.pixelfed else "4.4.0"}

    def token(self):
        if (
            request.form["grant_type"] == "refresh_token"
            and request.form["refresh_token"] != self.refresh_token
        ):
            return {"error": "invalid_grant"}, 400
        self.tokens = {token := secrets.token_hex()}
        self.refresh_token = secrets.token_hex()
        lasting = {"refresh_token": self.refresh_token, "expires_in": 3600} if self.pixelfed else {}
        return {"access_token": token, "token_type": "Bearer"} | lasting

    def revoke(self):
        self.tokens.discard(request.form["token"])
        return {}

    def listing(self):
        older = [s for s in reversed(self.statuses) if int(s["id"]) < request.args.get("max_id", 10**9, int)]
        return older[:2]

    def keep(self, data, description=""):
        self.media[id := str(next(self.ids))] = {"data": data, "description": description}
        return id

    def upload(self):
        id = self.keep(request.files["file"].read(), request.form["description"])
        return ({"id": id, "url": None}, 202) if self.pixelfed else self.attachment(id)

    def attachment(self, id):
        url = f"{self.media_url or self.url}/media/{id}"
        return {"id": id, "type": "image", "url": url, "description": self.media[id]["description"]}

    def create(self):
        """Unlike Mastodon, it lets a picture be used twice, so that only the client can prevent a double."""
        if (key := request.headers.get("Idempotency-Key")) in self.keys and self.pixelfed:
            abort(400)
        if len(request.json["media_ids"]) > 4:
            return {"error": "Too many attachments"}, 422
        if key:
            self.keys[key] = True
        return self.add(request.json)

    def add(self, post):
        id = str(next(self.ids))
        status = {"id": id, "url": f"{self.url}/@ada/{id}", "created_at": datetime.now(UTC).isoformat()}
        status |= {
            "content": post["status"],
            "visibility": post["visibility"],
            "in_reply_to_id": post.get("in_reply_to_id"),
        }
        self.statuses.append(status | {"media_attachments": list(map(self.attachment, post["media_ids"]))})
        return self.statuses[-1]
