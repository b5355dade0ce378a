"""As much of the Hugging Face Hub as uploading, and downloading what was uploaded, needs."""

import base64
import hashlib
import json
import re

from loopback import Loopback

WRITE_TOKEN, READ_TOKEN = "hf_can_write", "hf_can_read"
# A fine-grained token that can read every repository, and write to none.
NARROW_TOKEN = "hf_fine_grained"
_ROLES = {WRITE_TOKEN: "write", READ_TOKEN: "read", NARROW_TOKEN: "fineGrained"}
_COMMIT = "c0ffee" + "0" * 34


class StandInHub(Loopback):
    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        self.requests.clear()
        self.repos = {}  # "models/owner/name" -> {"private": bool, "files": {path: bytes}}
        self.blobs = {}
        self.failing_commits = 0

    def answer(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if request.path == "/api/whoami-v2" and token in _ROLES:
            return 200, {"name": "ada", "auth": {"accessToken": {"role": _ROLES[token]}}}
        if request.path.endswith("/auth-check/write"):
            return (200, {}) if token == WRITE_TOKEN else (403, {"error": "No write access"})
        if request.method == "PUT":
            self.blobs[request.path.rpartition("/")[2]] = request.body
            return 200, {}
        if request.path == "/api/validate-yaml":
            return 200, {}
        if request.method in ("GET", "HEAD") and request.path != "/api/whoami-v2":
            return self._download(request)
        if token == WRITE_TOKEN:
            return self._upload(request)
        return (403, {"error": "No write access"}) if token in _ROLES else (401, {"error": "Invalid credentials"})

    def _upload(self, request):
        if request.path == "/api/repos/create":
            asked = request.json()
            kind, name = asked.get("type") or "model", f"{asked.get('organization') or 'ada'}/{asked['name']}"
            status = 409 if f"{kind}s/{name}" in self.repos else 200
            private = asked.get("private") or asked.get("visibility") == "private"
            self.repos.setdefault(f"{kind}s/{name}", {"private": private, "files": {}})
            return status, {"url": f"{self.url}/{'datasets/' * (kind == 'dataset')}{name}"}
        if request.path.endswith("/objects/batch"):
            upload = lambda blob: blob | {"actions": {"upload": {"href": f"{self.url}/blobs/{blob['oid']}"}}}  # noqa: E731
            return 200, {"objects": [upload(blob) for blob in request.json()["objects"]]}
        repo, action = re.fullmatch(r"/api/(.+)/(preupload|commit)/main", request.path).groups()
        if action == "preupload":
            paths = [file["path"] for file in request.json()["files"]]
            modes = ["lfs" if path.endswith((".safetensors", ".parquet")) else "regular" for path in paths]
            return 200, {
                "files": [
                    {"path": p, "uploadMode": m, "shouldIgnore": False} for p, m in zip(paths, modes, strict=True)
                ]
            }
        if self.failing_commits:
            self.failing_commits -= 1
            return 500, {"error": "Internal error"}
        for file in (json.loads(line)["value"] for line in request.body.splitlines()[1:]):
            content = self.blobs[file["oid"]] if "oid" in file else base64.b64decode(file["content"])
            self.repos[repo]["files"][file["path"]] = content
        return 200, {"commitUrl": f"{self.url}/{repo.removeprefix('models/')}/commit/{_COMMIT}", "commitOid": _COMMIT}

    def _download(self, request):
        path = request.path.removeprefix("/api").removeprefix("/models")
        kind, name, action, rest = re.fullmatch(r"/(datasets/)?([^/]+/[^/]+)?/?([^/]*)/?(.*)", path).groups()
        repo = self.repos.get(f"{kind or 'models/'}{name}")
        if repo is None:
            return 404, {"error": "Repository not found"}, {"X-Error-Code": "RepoNotFound"}
        files, file = repo["files"], rest.partition("/")[2]
        commit = hashlib.sha1(b"".join(files.values())).hexdigest()
        if action in ("", "revision"):
            return 200, {
                "id": name,
                "sha": commit,
                "private": repo.get("private"),
                "siblings": [{"rfilename": path} for path in files],
            }
        if action == "tree" and not file:
            return 200, [{"type": "file", "path": p, "size": len(c), "oid": _COMMIT} for p, c in files.items()]
        if action == "resolve" and file in files:
            return 200, files[file], {"X-Repo-Commit": commit, "ETag": hashlib.sha1(files[file]).hexdigest()}
        return 404, {"error": "Entry not found"}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}
