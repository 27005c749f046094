"""A stand-in for a Bluesky server, with app passwords. OAuth is tested against the real one."""

from flask import request

from . import specs
from .hosted import Hosted, refuse

DID, PASSWORD = "did:plc:ada", "app-password-0123"


class Bluesky(Hosted):
    def __init__(self):
        super().__init__()
        self.blobs, self.records = {}, {}
        self.on("GET,POST /xrpc/com.atproto.<group>.<method>", self.call)

    def call(self, group, method):
        arguments = request.get_json(silent=True) or request.args.to_dict()
        self.check(specs.lexicon, f"com.atproto.{group}.{method}", arguments)
        if method in ("getSession", "uploadBlob", "createRecord") and not self.is_signed():
            refuse({"error": "ExpiredToken", "message": "Token has expired"}, 400)
        if (
            method in ("refreshSession", "deleteSession")
            and request.authorization.token != self.refresh_token
        ):
            refuse({"error": "ExpiredToken", "message": "Token has been revoked"}, 400)
        return getattr(self, method)(**arguments) or {}

    def resolveHandle(self, handle):
        return {"did": DID}

    def describeRepo(self, repo):
        return {"didDoc": {"service": [{"id": "#atproto_pds", "serviceEndpoint": self.url}]}}

    def createSession(self, identifier, password):
        return (
            self.refreshSession()
            if password == PASSWORD
            else refuse({"error": "AuthenticationRequired"}, 401)
        )

    def refreshSession(self):
        self.refresh_token = f"refresh-{self.new_id()}"
        return {"accessJwt": self.new_token(), "refreshJwt": self.refresh_token}

    def deleteSession(self):
        self.revoke()

    def getSession(self):
        return {"did": DID}

    def keep(self, data):
        assert len(data) <= 1_000_000
        self.blobs[cid := self.new_id()] = data
        return {"$type": "blob", "ref": {"$link": cid}, "mimeType": "image/jpeg", "size": len(data)}

    def uploadBlob(self):
        return {"blob": self.keep(request.data)}

    def getBlob(self, did, cid):
        return self.blobs[cid]

    def createRecord(self, repo, collection, rkey, record):
        assert len(record["embed"]["images"]) <= 4
        if rkey in self.records:
            refuse({"error": "InternalServerError"}, 500)
        self.records[rkey] = {"uri": f"at://{DID}/{collection}/{rkey}", "cid": self.new_id(), "value": record}
        return self.records[rkey]

    def getRecord(self, repo, collection, rkey):
        return self.records.get(rkey) or refuse({"error": "RecordNotFound"}, 400)

    def listRecords(self, repo, collection, limit, cursor="~"):
        keys = sorted((key for key in self.records if key < cursor), reverse=True)[: self.page_size]
        return {"records": [self.records[key] for key in keys]} | ({"cursor": keys[-1]} if keys else {})
