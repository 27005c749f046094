"""A stand-in for Google Photos, after its documentation. It leaves out what is false or empty."""

from flask import request

from .hosted import Hosted, refuse

PICKER, LIBRARY = "/photospicker.googleapis.com/v1", "/photoslibrary.googleapis.com/v1"


class Google(Hosted):
    def __init__(self):
        super().__init__()
        self.files, self.sessions, self.uploads, self.albums = {}, {}, {}, {}
        self.app.before_request(self.authenticate)
        for route, view in {
            "POST /oauth2.googleapis.com/token": self.oauth_token,
            "POST /oauth2.googleapis.com/revoke": lambda: self.revoke() or {},
            "GET /openidconnect.googleapis.com/v1/userinfo": lambda: {"sub": "7", "email": "ada@example.org"},
            f"POST {PICKER}/sessions": self.open_session,
            f"GET,DELETE {PICKER}/sessions/<id>": self.session,
            f"GET {PICKER}/mediaItems": self.picked,
            "GET /lh3.googleusercontent.com/<name>=d": lambda name: self.files.get(name) or ("", 404),
            f"POST {LIBRARY}/uploads": self.upload,
            f"GET {LIBRARY}/albums": lambda: self.page(
                "albums", [a | {"items": None} for a in self.albums.values()], request.args
            ),
            f"POST {LIBRARY}/albums": self.create_album,
            f"POST {LIBRARY}/mediaItems:search": self.search,
            f"POST {LIBRARY}/mediaItems:batchCreate": self.create_items,
        }.items():
            self.on(route, view)

    def authenticate(self):
        if not request.path.startswith("/oauth2") and not self.is_signed():
            return {
                "error": {"code": 401, "message": "Invalid credentials", "status": "UNAUTHENTICATED"}
            }, 401

    def pick(self, files):
        self.files |= files
        self.sessions[next(reversed(self.sessions))] = list(files)

    def open_session(self):
        self.sessions[id := self.new_id()] = None
        return {
            "id": id,
            "pickerUri": f"https://photos.google.com/picker/{id}",
            "pollingConfig": {"timeoutIn": "1799.5s"},
        }

    def session(self, id):
        if id not in self.sessions:
            refuse({"error": {"code": 404, "message": "Not found", "status": "NOT_FOUND"}}, 404)
        picked = self.sessions.pop(id) if request.method == "DELETE" else self.sessions[id]
        return {"id": id} | ({} if picked is None else {"mediaItemsSet": True})

    def picked(self):
        items = [
            {"id": name, "type": "VIDEO" if name.endswith(".mp4") else "PHOTO"}
            | {"mediaFile": {"filename": name, "baseUrl": f"https://lh3.googleusercontent.com/{name}"}}
            for name in self.sessions[request.args["sessionId"]]
        ]
        return (
            self.page("mediaItems", items, request.args)
            if "pageToken" in request.args
            else {"nextPageToken": "0"}
        )

    def page(self, key, items, query):
        assert int(query["pageSize"]) <= (50 if key == "albums" else 100)
        start = int(query.get("pageToken", 0))
        page = {
            key: items[start : start + self.page_size],
            "nextPageToken": len(items) > start + self.page_size and str(start + self.page_size),
        }
        return {name: value for name, value in page.items() if value}

    def upload(self):
        assert request.headers["X-Goog-Upload-Protocol"] == "raw"
        self.uploads[token := f"upload-{self.new_id()}"] = request.data
        return token

    def create_album(self):
        title = request.json["album"]["title"]
        assert len(title) <= 500
        id = self.new_id()
        self.albums[id] = {
            "id": id,
            "title": title,
            "productUrl": f"https://photos.google.com/lr/album/{id}",
            "items": [],
        }
        return self.albums[id]

    def search(self):
        items = self.albums[request.json["albumId"]]["items"]
        return self.page("mediaItems", [{"filename": item["filename"]} for item in items], request.json)

    def create_items(self):
        items = request.json["newMediaItems"]
        assert len(items) <= 50
        for item in items:
            description = item.get("description", "")
            assert len(description) < 1000
            name, data = (
                item["simpleMediaItem"]["fileName"],
                self.uploads[item["simpleMediaItem"]["uploadToken"]],
            )
            self.albums[request.json["albumId"]]["items"].append(
                {"filename": name, "data": data, "description": description}
            )
        return {"newMediaItemResults": [{"status": {"message": "Success"}, "mediaItem": {}} for _ in items]}
