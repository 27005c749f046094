"""A stand-in for Dropbox, after its API spec."""

import json

from flask import request

from . import specs
from .hosted import Hosted, refuse


class Dropbox(Hosted):
    def __init__(self):
        super().__init__()
        self.files, self.log, self.links, self.oldest_cursor = {}, [], {}, 0
        self.folders = {"/camera uploads"}
        self.on("POST /api.dropboxapi.com/oauth2/token", self.oauth_token)
        self.on("POST /<any('api.dropboxapi.com','content.dropboxapi.com'):host>/2/<path:route>", self.call)

    def put(self, files, folder="/Camera Uploads"):
        for name, data in files.items():
            self.files[(path := f"{folder}/{name}")] = data
            self.log.append({".tag": "file", "name": name, "path_display": path, "path_lower": path.lower()})
            self.log[-1] |= {"id": f"id:{path}", "rev": self.new_id(), "content_hash": str(hash(data))}

    def call(self, host, route):
        if not self.is_signed():
            return {"error_summary": "expired_access_token/", "error": {".tag": "expired_access_token"}}, 401
        assert host.startswith("content") == (route in ("files/upload", "files/download"))
        header = request.headers.get("Dropbox-API-Arg", "")
        assert header.isascii()
        arguments = json.loads(header) if header else request.get_json(silent=True) or {}
        self.check(specs.dropbox, route, arguments)
        return getattr(self, route.partition("/")[2].replace("/", "_"))(**arguments)

    def get_current_account(self):
        return {"account_id": "dbid:ada", "name": {"display_name": "Ada"}}

    def token_revoke(self):
        self.revoke()
        return "null"

    def list_folder(self, path, recursive=False):
        if path and path.lower() not in self.folders and not self.inside(path):
            refuse({"error_summary": "path/not_found/.."}, 409)
        return self.page(path, 0, 999 if not recursive else self.page_size)

    def list_folder_continue(self, cursor):
        path, position = json.loads(cursor)
        if position < self.oldest_cursor:
            self.oldest_cursor = 0
            refuse({"error_summary": "reset/.."}, 409)
        return self.page(path, position, self.page_size)

    def page(self, path, start, size):
        found = [
            (n, e) for n, e in enumerate(self.log) if n >= start and e["path_display"] in self.inside(path)
        ]
        end = found[size][0] if len(found) > size else len(self.log)
        return {
            "entries": [e for _, e in found[:size]],
            "cursor": json.dumps([path, end]),
            "has_more": len(found) > size,
        }

    def inside(self, path):
        return [file for file in self.files if file.lower().startswith(f"{path.lower()}/")]

    def download(self, path):
        return self.files.get(path.removeprefix("id:")) or refuse({"error_summary": "path/not_found/"}, 409)

    def upload(self, path, mode, mute):
        assert request.mimetype == "application/octet-stream"
        self.put({path.rpartition("/")[2]: request.data}, path.rpartition("/")[0])
        return self.log[-1]

    def delete_v2(self, path):
        for file in self.inside(path) or [path]:
            if self.files.pop(file, None) is None:
                refuse({"error_summary": "path_lookup/not_found/"}, 409)
        return {"metadata": {}}

    def create_shared_link_with_settings(self, path):
        if path in self.links:
            refuse({"error_summary": "shared_link_already_exists/.."}, 409)
        return self.links.setdefault(path, {"url": f"https://www.dropbox.com/scl/fo/{self.new_id()}"})

    def list_shared_links(self, path, direct_only):
        return {"links": [self.links[path]], "has_more": False}
