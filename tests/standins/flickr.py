"""A stand-in for Flickr, after its method descriptions. It checks each signature."""

import base64
import hmac
import time
from urllib.parse import quote, unquote, urlencode

from flask import request

from . import preview_of, specs
from .hosted import CLIENT, SECRET, Hosted, refuse

PRIVACY = {(1, 0, 0): 1, (0, 1, 0): 2, (0, 0, 1): 3, (0, 1, 1): 4, (0, 0, 0): 5}


def encoded(text):
    return quote(text, safe="~")


class Flickr(Hosted):
    def __init__(self):
        super().__init__()
        self.photos, self.albums, self.nonces = {}, {}, set()
        self.on("GET /www.flickr.com/services/oauth/request_token", self.request_token)
        self.on("GET /www.flickr.com/services/oauth/access_token", self.access_token)
        self.on("GET,POST /api.flickr.com/services/rest", self.rest)
        self.on("POST /up.flickr.com/services/upload", self.upload)
        self.on("GET /live.staticflickr.com/<id>_<size>.jpg", self.file)

    def signed(self):
        """The request's OAuth parameters, if its signature is right."""
        oauth = {name: unquote(value) for name, value in request.authorization.parameters.items()}
        signature, token = oauth.pop("oauth_signature"), oauth.get("oauth_token")
        pairs = sorted(
            f"{encoded(k)}={encoded(v)}".split("=") for k, v in (request.values.to_dict() | oauth).items()
        )
        text = "&".join(
            map(encoded, (request.method, f"https:/{request.path}", "&".join(map("=".join, pairs))))
        )
        digest = hmac.digest(f"{SECRET}&{f'secret-{token}' if token else ''}".encode(), text.encode(), "sha1")
        assert oauth["oauth_nonce"] not in self.nonces
        self.nonces.add(oauth["oauth_nonce"])
        return (
            oauth
            if (signature, oauth["oauth_consumer_key"]) == (base64.b64encode(digest).decode(), CLIENT)
            else {}
        )

    def request_token(self):
        self.callback = (self.signed() or refuse("oauth_problem=signature_invalid", 401))["oauth_callback"]
        return urlencode({"oauth_token": "request", "oauth_token_secret": "secret-request"})

    def agree(self, url):
        assert "oauth_token=request" in url
        return f"{self.callback}&oauth_token=request&oauth_verifier=yes"

    def access_token(self):
        assert self.signed()["oauth_verifier"] == "yes"
        token = self.new_token()
        return urlencode(
            {
                "oauth_token": token,
                "oauth_token_secret": f"secret-{token}",
                "user_nsid": "1@N01",
                "username": "ada",
            }
        )

    def add(self, data, title="", privacy=(0, 0, 0), **fields):
        id = self.new_id()
        self.photos[id] = {
            "id": id,
            "secret": "s",
            "title": title,
            "dateupload": str(int(time.time())),
            "tags": "",
        }
        self.photos[id] |= {
            "datetaken": "2024-05-18 10:00:00",
            "datetakenunknown": "1",
            "latitude": 0,
            "longitude": 0,
        }
        self.photos[id] |= {f"url_{size}": f"https://live.staticflickr.com/{id}_{size}.jpg" for size in "lo"}
        self.photos[id] |= {"data": data, "privacy": privacy, "media": "photo"} | fields
        return id

    def album(self, ids, title=""):
        id = self.new_id()
        self.albums[id] = {
            "id": id,
            "primary": ids[0],
            "date_update": str(int(time.time())),
            "ids": ids,
            "title": title,
        }
        return id

    def file(self, id, size):
        return self.photos[id]["data"] if size == "o" else preview_of(self.photos[id]["data"], 768)

    def upload(self):
        if self.signed().get("oauth_token") not in self.tokens:
            return '<?xml version="1.0"?><rsp stat="fail"><err code="98" msg="Invalid auth token"/></rsp>'
        form = request.form
        privacy = tuple(int(form.get(flag, 1)) for flag in ("is_public", "is_friend", "is_family"))
        id = self.add(
            request.files["photo"].read(),
            form["title"],
            privacy,
            tags=form["tags"],
            description=form["description"],
        )
        return f'<?xml version="1.0" encoding="utf-8" ?>\n<rsp stat="ok"><photoid>{id}</photoid></rsp>'

    def rest(self):
        if self.signed().get("oauth_token") not in self.tokens:
            return {"stat": "fail", "code": 98, "message": "Invalid auth token"}
        arguments = request.values.to_dict()
        self.check(specs.flickr, method := arguments["method"], arguments)
        assert (request.method == "GET") == (".get" in method)
        assert (arguments.pop("format"), arguments.pop("nojsoncallback")) == ("json", "1")
        return {"stat": "ok"} | (
            getattr(self, arguments.pop("method")[7:].replace(".", "_"))(**arguments) or {}
        )

    def page(self, key, items, page, per_page):
        """Past the end, it repeats the last page."""
        assert int(per_page) <= 500
        pages = -(-len(items) // self.page_size)
        shown = items[(min(int(page), pages) - 1) * self.page_size :][: self.page_size]
        return {"pages": pages, key: [{k: v for k, v in item.items() if k != "data"} for item in shown]}

    def people_getPhotos(self, user_id, min_upload_date, extras, **paging):
        photos = [p for p in reversed(self.photos.values()) if int(p["dateupload"]) >= int(min_upload_date)]
        return {"photos": self.page("photo", photos, **paging)}

    def photosets_getList(self, **paging):
        return {"photosets": self.page("photoset", list(self.albums.values()), **paging)}

    def photosets_getPhotos(self, photoset_id, user_id, extras, media, privacy_filter, **paging):
        photos = map(self.photos.get, self.albums[photoset_id]["ids"])
        return {
            "photoset": self.page(
                "photo", [p for p in photos if PRIVACY[p["privacy"]] == int(privacy_filter)], **paging
            )
        }

    def photosets_create(self, primary_photo_id, title, description):
        self.albums[id := self.album([primary_photo_id], title)]["description"] = description
        return {"photoset": {"id": id}}

    def photosets_editMeta(self, photoset_id, **words):
        self.albums[photoset_id] |= words

    def photosets_editPhotos(self, photoset_id, primary_photo_id, photo_ids):
        ids = photo_ids.split(",")
        assert primary_photo_id in ids
        self.albums[photoset_id] |= {"primary": primary_photo_id, "ids": ids}

    def photos_setPerms(self, photo_id, is_public, is_friend, is_family):
        self.photos[photo_id]["privacy"] = int(is_public), int(is_friend), int(is_family)

    def photos_delete(self, photo_id):
        if not self.photos.pop(photo_id, None):
            return {"stat": "fail", "code": 1, "message": "Photo not found"}
        self.albums = {id: album for id, album in self.albums.items() if self.photos.keys() & album["ids"]}
        return None
