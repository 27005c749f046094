"""What the stand-ins for hosted services share. Each is an app's gateway, and so has every host's paths."""

import base64
import hashlib
import io
import secrets
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import Flask, abort, make_response, request
from PIL import Image

from . import Server, specs

CLIENT, SECRET = "client-0123456789", "app-secret-0123456789"


class Hosted(Server):
    page_size = 2

    def __init__(self):
        super().__init__(app := Flask(__name__))
        app.config["PROPAGATE_EXCEPTIONS"] = False
        app.register_error_handler(
            500, lambda error: self.faults.append(repr(error.original_exception)) or ("", 500)
        )
        self.faults, self.ids, self.tokens, self.refresh_token = [], count(1000), set(), None

    def on(self, route, view):
        methods, path = route.split()
        self.app.add_url_rule(path, route, view, methods=methods.split(","))

    def check(self, spec, *arguments):
        if specs.SPECS:
            self.faults += spec(*arguments)

    def new_id(self):
        return str(next(self.ids))

    def new_token(self):
        self.tokens.add(token := f"token-{secrets.token_hex()}")
        return token

    def is_signed(self):
        return bool(request.authorization and request.authorization.token in self.tokens)

    def revoke(self):
        self.tokens, self.refresh_token = set(), None

    def expire(self):
        self.tokens = set()

    def agree(self, url):
        """What the browser comes back with."""
        self.consent = dict(parse_qsl(urlsplit(url).query))
        assert self.consent["client_id"] == CLIENT
        return f"{self.consent['redirect_uri']}?{urlencode({'code': 'code', 'state': self.consent['state']})}"

    def oauth_token(self):
        """With PKCE. A refresh token is given once, and stays."""
        form = request.form
        if form["client_id"] != CLIENT or form.get("client_secret", SECRET) != SECRET:
            return {"error": "invalid_client"}, 401
        reply = {"token_type": "Bearer", "expires_in": 3600}
        if form["grant_type"] == "refresh_token" and form["refresh_token"] == self.refresh_token:
            return reply | {"access_token": self.new_token()}
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        if (
            form.get("code") != "code"
            or base64.urlsafe_b64encode(digest).decode().rstrip("=") != self.consent["code_challenge"]
        ):
            return {"error": "invalid_grant"}, 400
        assert form["redirect_uri"] == self.consent["redirect_uri"]
        assert "offline" in self.consent.values()
        self.refresh_token = f"refresh-{secrets.token_hex()}"
        return reply | {
            "access_token": self.new_token(),
            "refresh_token": self.refresh_token,
            "scope": self.consent["scope"],
        }


def refuse(body, status):
    abort(make_response(body, status))


def size_of(jpeg):
    image = Image.open(io.BytesIO(jpeg))
    assert image.format == "JPEG"
    return image.size


def units(text):
    return len(text.encode("utf-16-le")) // 2
