"""Schemathesis calls every operation of the API, as the owner of a library that holds one of everything.

FUZZ_CALLS=80 makes that many calls of each, and other ones on every run.
"""

import os
import shutil
import socket
import sys
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import quote, urlsplit

import pytest
import schemathesis
from furniture import PASSWORD, furnished, signed_in
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance
from standins import immich

from photoplay.connectors.accounts import APPS, SERVICES

CALLS = int(os.environ.get("FUZZ_CALLS", 0))
RUN = settings(
    settings.get_profile("seeded"),
    max_examples=CALLS or 6,
    derandomize=not CALLS,
    phases=[Phase.generate],
    report_multiple_bugs=False,
)
LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
SENDING = ("socket.connect", "socket.sendto", "socket.sendmsg")
# They must still open after whatever was accepted.
PAGES = ("/", "/stories/1", "/stories/1/book", "/stories/2", "/settings/drafts", "/search?q=Ann")


@pytest.fixture(scope="module")
def reachable():
    """While it holds an address, this process can reach no other, and look up no name."""
    addresses = set()

    def refuse_others(event, arguments):
        if addresses and (
            (event in LOOKUPS and arguments[0] != "127.0.0.1")
            or (event in SENDING and arguments[1] not in addresses)
        ):
            raise PermissionError("This test reaches only its own stand-ins.")

    sys.addaudithook(refuse_others)
    yield addresses
    addresses.clear()


@pytest.fixture(scope="module")
def made(tmp_path_factory, model_files, workers, reachable):
    folder = tmp_path_factory.mktemp("fuzzing").resolve()
    with furnished(folder, model_files, workers) as made:
        servers = [service.server.url for service in made.services]
        reachable.update(("127.0.0.1", urlsplit(url).port) for url in servers)
        client = signed_in(made.home, model_files)
        yield SimpleNamespace(home=made.home, client=client, servers=servers, watched=folder / "watched")


def real_values(made, path):
    """By the name of a parameter or a field. Whatever is not named here is an id, or stays as generated."""

    def get(path):
        return made.client.get(f"/api/v1{path}").json

    story = get("/stories/1")
    edited = get("/stories/1/book") if "/book" in path else story
    told = [pick["id"] for part in edited.get("spreads", [story]) for pick in part.get("photos", [])]
    values = dict.fromkeys(("story", "event", "video", "spread", "chapter", "layout", "hook"), (1,))
    values |= dict.fromkeys(("person", "face", "user", "link", "audience", "album"), (1, 2, 3))
    values |= dict.fromkeys(("photo", "cover", "like", "replacement"), range(2, 16))
    if "{story}" in path and told:
        values["cover" if "{photo}" not in path else "photo"] = told
    values |= {"revision": [edited.get("revision", 1)], "ids": [[1, 2], [2, 1], [1, 1]], "faces": [[1], [2]]}
    values |= {"app": ["telegram", *APPS], "service": list(SERVICES), "password": [PASSWORD, immich.KEY]}
    values |= {"token": range(3, 7)}
    values |= {"q": ["Ann in Paris", "2024"], "shift": ["+1h", "-36500d"], "zone": ["Asia/Tokyo"]}
    values |= {"camera": [camera["camera"] for camera in story.get("cameras", [])] or ["none"]}
    if path.endswith("/posts"):
        values["fingerprint"] = [get("/stories/1/previews/1").get("fingerprint", "")]
    return values


def make_real(case, values, random):
    """Most of the time, so that a call gets past 404 and 409, and with what was generated in the rest."""
    for name in case.path_parameters:
        if random.random() < 0.9:
            case.path_parameters[name] = random.choice(
                values.get(name) or ["appeal" if name == "name" else 1]
            )
    for fields in (case.query, case.body):
        for name in sorted(values.keys() & fields) if isinstance(fields, dict) else ():
            if random.random() < 0.8:
                fields[name] = random.choice(values[name])


def pin_places(case, made, random):
    """An address always leads to a stand-in, and a path into the test's own folder."""
    if not isinstance(body := case.body, dict):
        return
    server = random.choice(made.servers)
    if needed := {"/api/v1/links": "server", "/api/v1/apps/{app}": "gateway"}.get(case.path):
        body[needed] = body.get(needed) or ""  # or else the service's own host would be meant
    for name, value in body.items():
        if isinstance(value, str):
            ending = random.choice(["", "/" + value.replace("..", "")])
            if name in ("server", "gateway", "address", "url"):
                body[name] = server + quote(ending, errors="replace")
            elif name in ("path", "folder"):
                body[name] = f"{made.watched}{ending}"


def test_only_the_stand_ins_can_be_reached(made):
    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(PermissionError):
        socket.create_connection(other.getsockname())


def test_no_call_is_a_server_error(made, tmp_path, subtests):
    app, succeeded = made.client.application, Counter()
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", app)
    operations = [result.ok() for result in schema.get_all_operations()]
    headers = {"Authorization": made.client.environ_base["HTTP_AUTHORIZATION"]}

    def fuzz(operation):
        valid, invalid = (operation.as_strategy(mode) for mode in schemathesis.GenerationMode)

        @RUN
        @given(valid | invalid, st.randoms(use_true_random=True))
        def call(case, random):
            make_real(case, real_values(made, operation.path), random)
            pin_places(case, made, random)
            for limiter in app.extensions["limiter"]:  # or wrong passwords would soon end in 429
                limiter.reset()
            response = case.call(headers=headers)
            if response.status_code != 502:  # which says that a stand-in made no sense of it
                case.validate_response(response, [not_a_server_error, response_schema_conformance])
            succeeded[operation.label] += response.status_code < 300

        call()
        for page in PAGES if operation.method != "get" else ():
            assert made.client.get(page).status_code < 500, page

    for number, operation in enumerate(operations):
        home = shutil.copytree(made.home, tmp_path / str(number))  # so that no deletion spoils the next
        app.config["FOLDERS"] = replace(app.config["FOLDERS"], home=home)
        with subtests.test(operation.label):
            fuzz(operation)
        shutil.rmtree(home)
    refused = [operation.label for operation in operations if not succeeded[operation.label]]
    print(f"{succeeded.total()} calls succeeded, and none of these:", *refused, sep="\n")
    assert len(refused) < len(operations) / 4, refused
