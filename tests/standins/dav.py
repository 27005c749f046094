"""The real WsgiDAV, and on top of it a stand-in for what Nextcloud adds."""

import io
import logging
import zlib

from flask import Flask, abort, request
from PIL import Image
from wsgidav.fs_dav_provider import FilesystemProvider
from wsgidav.wsgidav_app import WsgiDAVApp
from wsgidav.xml_tools import etree

from photoplay.analysis.picture.metadata import read_metadata

from . import Server, preview_of

logging.getLogger("wsgidav").setLevel(logging.ERROR)

PASSWORD = "päss wörd:1"
NC, OC = "{http://nextcloud.org/ns}", "{http://owncloud.org/ns}"
SHARES = "/ocs/v2.php/apps/files_sharing/api/v1/shares"
HOOKS = "/ocs/v2.php/apps/webhook_listeners/api/v1/webhooks"


def dav_app(provider, logins, path="/"):
    return WsgiDAVApp(
        {
            "provider_mapping": {path: provider},
            "simple_dc": {"user_mapping": {"*": logins}},
            "http_authenticator": {"accept_basic": True, "accept_digest": False, "default_to_digest": False},
            "logging": {"enable": False},
            "verbose": 0,
        }
    )


class Dav(Server):
    def __init__(self, folder):
        self.folder, self.logins = folder, {"ada": {"password": PASSWORD}}
        folder.mkdir()
        super().__init__(dav_app(FilesystemProvider(folder, fs_opts={}), self.logins))

    def put(self, files, inside=""):
        for name, content in files.items():
            (file := self.folder / inside / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)


class NextcloudFiles(FilesystemProvider):
    def get_resource_inst(self, path, environ):
        if resource := super().get_resource_inst(path, environ):
            file, plain = self.folder / path.lstrip("/"), resource.get_property_value
            resource.get_property_value = lambda name: (
                plain(name) if (own := self.property(file, name)) is None else own
            )
        return resource

    def property(self, file, name):
        if name == "{DAV:}getetag":
            return str(
                zlib.crc32(repr([(f, f.stat().st_mtime_ns) for f in (file, *file.rglob("*"))]).encode())
            )
        if name == f"{OC}fileid":
            return str(file.stat().st_ino)
        if name == f"{NC}has-preview":
            return "true" if file.suffix.lower() == ".jpg" else "false"
        if file.suffix.lower() == ".jpg" and name.startswith(NC):
            known = read_metadata(image := Image.open(io.BytesIO(file.read_bytes())))
            values = {
                "exif": known.time and {"DateTimeOriginal": f"{known.time:%Y:%m:%d %H:%M:%S}"},
                "ifd0": known.camera
                and dict(zip(("Make", "Model"), known.camera.split(" ", 1), strict=True)),
                "size": {"width": str(image.width), "height": str(image.height)},
                "gps": known.gps and dict(zip(("latitude", "longitude"), map(str, known.gps), strict=True)),
            }.get(name.rpartition("-")[2])
            element = etree.Element(name)
            for key, value in (values or {}).items():
                etree.SubElement(element, key).text = value
            return element if values else None


class Nextcloud(Dav):
    def __init__(self, folder):
        self.folder, self.logins = folder, {"ada@example.org": {"password": "app-password"}}
        self.granted, self.shares, self.hooks = False, [], {}
        folder.mkdir()
        provider, app = NextcloudFiles(folder, fs_opts={}), Flask(__name__)
        provider.folder, files = folder, dav_app(provider, self.logins, "/remote.php/dav/files/ada")
        Server.__init__(
            self, lambda env, start: (files if "/remote.php" in env["PATH_INFO"] else app)(env, start)
        )
        app.before_request(self.authenticate)
        app.post("/index.php/login/v2")(self.login)
        app.post("/index.php/login/v2/poll")(self.poll)
        app.get("/index.php/core/preview")(self.preview)
        app.route("/ocs/v2.php/<path:_>", methods=["GET", "POST", "DELETE"])(
            lambda _: {"ocs": {"data": self.ocs()}}
        )

    def authenticate(self):
        login = request.authorization
        if "/login/" not in request.path and not (
            login and self.logins.get(login.username) == {"password": login.password}
        ):
            abort(401)

    def login(self):
        poll = {"token": "poll-token", "endpoint": f"{self.url}/index.php/login/v2/poll"}
        return {"login": f"{self.url}/index.php/login/v2/flow/x", "poll": poll}

    def poll(self):
        if not self.granted or request.form["token"] != "poll-token":
            abort(404)
        self.granted = False
        return {"server": self.url, "loginName": "ada@example.org", "appPassword": "app-password"}

    def preview(self):
        [file] = [f for f in self.folder.rglob("*") if f.stat().st_ino == int(request.args["fileId"])]
        return preview_of(file.read_bytes())

    def share(self, path, kind=3):
        item = "folder" if (self.folder / path.lstrip("/")).is_dir() else "file"
        url = f"{self.url}/s/{len(self.shares)}"
        self.shares.append({"path": path, "share_type": kind, "item_type": item, "stime": 1, "url": url})
        return self.shares[-1]

    def ocs(self):
        assert request.headers["OCS-APIRequest"] == "true"
        call = request.method, request.path
        if call == ("GET", SHARES):
            return [share for share in self.shares if request.args.get("path") in (None, share["path"])]
        if call == ("POST", SHARES):
            return self.share(request.form["path"], int(request.form["shareType"]))
        if call == ("POST", HOOKS):
            self.hooks[1] = request.json
            return {"id": 1}
        if call == ("DELETE", f"{HOOKS}/1"):
            return self.hooks.clear()
        if call == ("DELETE", "/ocs/v2.php/core/apppassword"):
            return self.logins.clear()
        return {"id": "ada"} if call == ("GET", "/ocs/v2.php/cloud/user") else abort(404)
