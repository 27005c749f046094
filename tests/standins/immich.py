"""A stand-in for Immich 3. With SPECS set, all its traffic is checked."""

import base64
import hashlib
from datetime import UTC, datetime
from uuid import uuid4

from flask import Flask, abort, request

from photoplay.analysis.picture.decode import decode, open_picture
from photoplay.analysis.picture.metadata import read_metadata
from photoplay.service.export.pictures import jpeg

from . import Server, preview_of, specs
from .openapi import check_against

KEY = "immich-api-key-0123456789"


def now():
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def new(**fields):
    return {"id": str(uuid4()), "createdAt": now(), "updatedAt": now()} | fields


class Immich(Server):
    def __init__(self):
        super().__init__(app := Flask(__name__))
        self.key, self.permissions, self.page_size, self.faults = KEY, ["all"], 5, []
        self.assets, self.files, self.previews, self.albums, self.members = {}, {}, {}, {}, {}
        self.links, self.workflows = [], {}
        self.user = new(
            name="Ada",
            email="ada@example.org",
            avatarColor="pink",
            profileImagePath="",
            profileChangedAt=now(),
        )
        app.before_request(
            lambda: (
                None
                if request.headers.get("x-api-key") == self.key
                else ({"message": "Invalid API key"}, 401)
            )
        )
        for route, view in {
            "GET /server/version": lambda: {"major": 3, "minor": 0, "patch": 3, "prerelease": None},
            "GET /api-keys/me": lambda: new(name="Photoplay", permissions=self.permissions),
            "GET /users/me": self.me,
            "POST /search/metadata": self.search,
            "GET /assets/<id>/thumbnail": lambda id: self.previews.get(id) or abort(404),
            "GET /assets/<id>/original": lambda id: self.files[id],
            "POST /assets": self.upload,
            "GET /albums": lambda: list(self.albums.values()),
            "POST /albums": lambda: (self.album(**request.json), 201),
            "DELETE /albums/<id>": lambda id: self.albums.pop(id) and ("", 204),
            "GET /shared-links": lambda: [
                link for link in self.links if link["album"]["id"] == request.args["albumId"]
            ],
            "POST /shared-links": self.share,
            "POST /workflows": self.workflow,
            "DELETE /workflows/<id>": lambda id: self.workflows.pop(id) and ("", 204),
        }.items():
            method, path = route.split()
            app.add_url_rule(f"/api{path}", route, view, methods=[method])
        if specs.SPECS:
            check_against(app, next(specs.SPECS.glob("immich/*.json")), self.faults)

    def put(self, files, **fields):
        """Returns the ids by name."""
        return {name: self.add(name, data, **fields) for name, data in files.items()}

    def add(self, name, data, **fields):
        with open_picture(data) as image:
            known = read_metadata(image)
            preview = preview_of(jpeg(decode(image), 90))
        time, (latitude, longitude) = (
            f"{known.time:%Y-%m-%dT%H:%M:%S}.000Z" if known.time else now(),
            known.gps or (None, None),
        )
        asset = new(
            type="IMAGE",
            visibility="timeline",
            ownerId=self.user["id"],
            width=image.width,
            height=image.height,
        )
        asset |= dict.fromkeys(("isArchived", "isEdited", "isFavorite", "isOffline", "isTrashed"), False)
        asset |= dict.fromkeys(("fileCreatedAt", "fileModifiedAt", "localDateTime"), time)
        asset |= {"originalFileName": name, "originalPath": f"/{name}", "thumbhash": None, "duration": None}
        asset |= {"checksum": base64.b64encode(hashlib.sha1(data).digest()).decode(), "hasMetadata": True}
        asset |= {"exifInfo": {"latitude": latitude, "longitude": longitude, "make": known.camera}} | fields
        self.files[asset["id"]], self.previews[asset["id"]] = data, preview
        self.assets[asset["id"]] = asset
        return asset["id"]

    def album(self, albumName, assetIds, description="", shared=False):
        members = [id for id in assetIds if id in self.assets]
        album = new(albumName=albumName, description=description, assetCount=len(members), shared=shared)
        album |= {"albumThumbnailAssetId": None, "hasSharedLink": False, "isActivityEnabled": True}
        album |= {"albumUsers": [{"role": "owner", "user": self.user}]}
        self.albums[album["id"]], self.members[album["id"]] = album, members
        return album

    def me(self):
        licence = {
            "activatedAt": now(),
            "activationKey": "key",
            "licenseKey": "IMCL-0000-0000-0000-0000-0000-0000-0000-0000",
        }
        unset = {"license": licence} | dict.fromkeys(
            ("deletedAt", "quotaSizeInBytes", "quotaUsageInBytes", "storageLabel")
        )
        return (
            self.user
            | unset
            | {"isAdmin": False, "oauthId": "", "shouldChangePassword": False, "status": "active"}
        )

    def search(self):
        query = request.json
        since = datetime.fromisoformat(query.get("updatedAfter", "2000-01-01T00:00:00Z"))
        found = [
            asset
            for asset in sorted(self.assets.values(), key=lambda asset: asset["fileCreatedAt"], reverse=True)
            if query.get("visibility") in (None, asset["visibility"])
            and datetime.fromisoformat(asset["updatedAt"]) >= since
            and all(asset["id"] in self.members[album] for album in query.get("albumIds", []))
        ]
        end = query["page"] * self.page_size
        items, next_page = (
            found[end - self.page_size : end],
            str(query["page"] + 1) if end < len(found) else None,
        )
        nothing = {"count": 0, "total": 0, "items": [], "facets": []}
        return {
            "albums": nothing,
            "assets": nothing | {"items": items, "count": len(items), "nextPage": next_page},
        }

    def upload(self):
        file = request.files["assetData"]
        data = file.read()
        if twin := next((id for id, known in self.files.items() if known == data), None):
            return {"id": twin, "status": "duplicate"}
        fields = {name: request.form[name] for name in ("visibility", "fileCreatedAt")}
        return {"id": self.add(file.filename, data, **fields), "status": "created"}, 201

    def share(self):
        album = self.albums[request.json["albumId"]]
        album |= {"shared": True, "hasSharedLink": True}
        link = new(
            album=album,
            key=uuid4().hex,
            assets=[],
            userId=self.user["id"],
            showMetadata=True,
            allowDownload=True,
        )
        self.links.append(
            link | dict.fromkeys(("description", "expiresAt", "password", "slug")) | request.json
        )
        return self.links[-1], 201

    def workflow(self):
        workflow = new(description=None) | request.json
        self.workflows[workflow["id"]] = workflow
        return workflow, 201
