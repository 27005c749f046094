"""Analysis over a real Valkey, with `photoplay worker` in folders of its own."""

import json
import shutil
import signal
import subprocess
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from threading import Event, Timer
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest
import requests
from furniture import jpeg
from integration.real import eventually
from redis import Redis, RedisError
from standins import free_port

from benchmarks.remote import valkey, working
from benchmarks.server import serving
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing.pool import Job
from photoplay.service.analysing.worker import Analysed, digest_of
from photoplay.service.care.doctor import examine
from photoplay.service.folders import Folders
from photoplay.service.library.analysing import analyse_waiting
from photoplay.service.remote import pool
from photoplay.service.remote.broker import (
    CLAIM,
    LEASE_SECONDS,
    PICTURE,
    TASK,
    UNANSWERED_CLAIMS,
    Answer,
    Broker,
    Worker,
    celery_at,
    edition_of,
)

PASSWORD = "swordfish/#1"
LOGIN = ":swordfish%2F%231@"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    file = tmp_path_factory.mktemp("tls") / "both.pem"
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=valkey -addext"
    command = ["openssl", "req", *options.split(), "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, "-keyout", file, "-out", file], check=True, capture_output=True)
    return file


@pytest.fixture
def broker(certificate):
    """With TLS and a password. `start` starts it again."""
    url = f"rediss://{LOGIN}127.0.0.1:{(port := free_port())}?ssl_ca_certs={certificate}"
    tls = ["--tls-cert-file", certificate, "--tls-key-file", certificate, "--tls-auth-clients", "no"]
    options = ["--port", 0, "--tls-port", port, "--requirepass", PASSWORD, *tls]
    with ExitStack() as stack:

        def start():
            return stack.enter_context(valkey(url, *options))

        yield SimpleNamespace(
            url=url, start=start, process=start(), client=stack.enter_context(Redis.from_url(url))
        )


@pytest.fixture
def new_worker(broker, model_files, tmp_path):
    with ExitStack() as stack:

        def new_worker(name, change=lambda models: None):
            models = shutil.copytree(model_files.folder, tmp_path / name / "models")
            change(replace(model_files, folder=models))
            log = stack.enter_context((tmp_path / f"{name}.log").open("w"))
            return stack.enter_context(
                working(broker.url, tmp_path / name / "home", log, PHOTOPLAY_MODELS=str(models))
            )

        yield new_worker


@pytest.fixture
def doctor(broker, model_files, tmp_path, monkeypatch):
    def doctor(url=broker.url):
        with monkeypatch.context() as patch:
            patch.setenv("PHOTOPLAY_BROKER", url)
            patch.setattr(
                "photoplay.service.care.doctor.is_sound", lambda _: True
            )  # slow, and tested elsewhere
            findings = examine(Folders(tmp_path / "no home", model_files.folder))
            return " ".join(f"{one.status}: {one.message}" for one in findings if one.check == "workers")

    return doctor


@pytest.fixture
def remote(broker, model_files):
    """It would wait for ever for a worker that is present and does not work."""
    with closing(pool.RemoteWorkers(broker.url, model_files)) as remote:
        (patience := Timer(90, remote.abandon)).start()
        yield remote
        patience.cancel()


def decoders(worker):
    return [child for child in psutil.Process(worker.pid).children() if "spawn_main" in str(child.cmdline())]


def waiting(user):
    return user("GET /progress")["waiting"]


def claims(broker):
    return broker.client.mget(broker.client.keys(f"{PICTURE}*")).count(CLAIM)


def told(user, album):
    """The story, and all that the analysis found."""
    story, library = user("POST /stories", album=album, length=8), user.library
    found = {
        name: (record, metadata, library.photos.thumbnail(id))
        for id, name, _, record, metadata in library.photos.records(library.photos.ids())
    }
    picks = [
        (library.photos.get(pick["id"])["name"], pick["act"], pick["reason"]) for pick in story["photos"]
    ]
    return story["suggested_title"], picks, found, [event["photos"] for event in user.items("/events")]


def test_the_story_is_that_of_one_machine_though_a_worker_is_killed(
    ada, bob, site, weekend, broker, new_worker, tmp_path, capfd
):
    first, second = dict([*weekend.items()][:3]), dict([*weekend.items()][3:]) | {"empty.jpg": b"no picture"}
    local, _ = bob.upload(first | second)
    bob.work()

    album, _ = ada.upload(first)
    with serving(site.home, PHOTOPLAY_BROKER=broker.url, PHOTOPLAY_LOG_LEVEL="info") as (address, service):

        def metrics():
            token = {"Authorization": ada.client.environ_base["HTTP_AUTHORIZATION"]}
            return requests.get(f"{address}/api/v1/metrics", headers=token).text

        eventually(lambda: "photoplay_broker_up 1" in metrics())
        assert 'photoplay_worker_processes{state="ready"} 0' in metrics()
        assert waiting(ada) == 3

        doomed = new_worker("doomed")
        eventually(lambda: not waiting(ada))
        [decoder] = decoders(doomed)
        decoder.suspend()  # so that it is sure to hold a photo
        ada.upload(second, album)
        eventually(lambda: claims(broker))
        survivor = new_worker("survivor")
        eventually(lambda: waiting(ada) < len(second))
        doomed.kill()
        decoder.kill()
        eventually(lambda: not waiting(ada) and not ada("GET /progress")["grouping"])
        assert not decoders(service)
        assert broker.client.keys(f"{PICTURE}*") == []

    survivor.terminate()
    assert (service.wait(), survivor.wait(), doomed.wait()) == (0, 0, -signal.SIGKILL)
    assert len((story := told(ada, album))[1]) > 3
    assert story == told(bob, local)
    errors = [[(p["name"], p["error"]) for p in user.items("/photos?failed=true")] for user in (ada, bob)]
    assert errors[0] == errors[1] != []
    assert [path.name for path in (tmp_path / "survivor").iterdir()] == ["models"]

    log = capfd.readouterr().err
    assert "swordfish" not in log + (tmp_path / "survivor.log").read_text()
    messages = [json.loads(line)["message"] for line in log.splitlines()]
    assert {"No worker is ready. Photos wait.", "Photos that no worker holds are sent again."} < {*messages}
    assert messages[-1] == "Stopped."


def test_valkey_can_go_and_come_back_and_a_crash_costs_one_photo(
    ada, site, model_files, broker, new_worker, remote, doctor, caplog
):
    worker = new_worker("worker")
    eventually(lambda: doctor().startswith("ok"))
    ada.upload({f"{n}.jpg": jpeg(n) for n in range(12)})

    def run(jobs, meanwhile):
        for finished in remote.run(jobs, meanwhile):
            broker.process.kill()
            yield finished

    analyse_waiting(site, SimpleNamespace(run=run), model_files, Event())
    assert 0 < waiting(ada) < 12
    assert "Valkey does not answer" in caplog.text
    assert doctor().startswith("failed: Valkey does not answer")

    broker.start()
    eventually(lambda: analyse_waiting(site, remote, model_files, Event()) or not waiting(ada))
    assert [photo["kind"] and not photo["error"] for photo in ada.items("/photos")] == [True] * 12

    job = Job(SourceFile(ada.library.pictures.original(1)), ada.library.photos.get(1)["digest"])
    decoders(worker)[0].kill()
    [(_, outcome)] = remote.run([job], lambda: [decoder.kill() for decoder in decoders(worker)])
    assert "crashed" in str(outcome)
    assert [type(outcome) for _, outcome in remote.run([job])] == [Analysed]

    class Trap:
        def __reduce__(self):
            return open, (str(site.home / "unpickled"), "w")

    celery_at(broker.url).send_task(TASK, [Trap()], serializer="pickle", queue=edition_of(model_files).queue)
    assert [type(outcome) for _, outcome in remote.run([job])] == [Analysed]
    assert not (site.home / "unpickled").exists()


def test_a_worker_with_other_models_gets_no_photo(ada, site, model_files, remote, new_worker, doctor, caplog):
    def exchange(models):
        """Without its checksum, or it would be taken for damage and built anew."""
        shutil.copy(models.face_finder, models.face_encoder)
        models.face_encoder.with_suffix(".onnx.sha256").unlink(missing_ok=True)

    new_worker("other", exchange)
    eventually(lambda: "it has other models" in doctor())
    assert doctor().startswith("failed: No worker is ready")
    ada.upload({"a.jpg": jpeg(1)})
    analyse_waiting(site, remote, model_files, Event())
    assert waiting(ada) == 1
    assert "other models gets no photos" in caplog.text


def test_a_worker_whose_models_fail_stops_and_blames_no_photo(
    ada, site, model_files, remote, new_worker, tmp_path
):
    worker = new_worker("worker")
    eventually(remote.look)
    (tmp_path / "worker/models" / model_files.content.name).write_bytes(b"damaged")
    ada.upload({"a.jpg": jpeg(1)})
    analyse_waiting(site, remote, model_files, Event())
    assert (worker.wait(60), waiting(ada)) == (1, 1)
    assert "damaged" in (tmp_path / "worker.log").read_text()


def test_a_small_import_overtakes_a_large_one(ada, bob, site, model_files, remote, new_worker):
    new_worker("worker")
    ada.upload({f"{n}.jpg": b"%d" % n for n in range(200)})
    eventually(remote.look)
    users, stop = [], Event()

    def run(jobs, meanwhile):
        for job, outcome in remote.run(jobs, meanwhile):
            users.append(job.tag[0])
            if len(users) == 1:
                bob.upload({f"{n}.jpg": b"%d" % n for n in range(16)})
            if users.count(2) == 16:
                stop.set()
            yield job, outcome

    analyse_waiting(site, SimpleNamespace(run=run), model_files, stop)
    assert waiting(bob) == 0
    assert 150 < waiting(ada) < 200


def test_what_is_in_flight_is_bounded_nameless_and_expires(
    broker, remote, model_files, tmp_path, monkeypatch
):
    """To a worker that is present, and never takes a photo."""
    large = jpeg("large")
    monkeypatch.setattr(pool, "LARGEST", len(large) - 1)
    monkeypatch.setattr(pool, "BYTES_IN_FLIGHT", 3 * len(large))
    jobs = []
    for number, content in enumerate([large, *[large[:-1]] * 9]):
        (file := tmp_path / f"private-{number}.jpg").write_bytes(content)
        jobs.append(Job(SourceFile(file), digest_of(content)))
    seen = []

    def look():
        presence.renew("idle", Worker("idle", edition_of(model_files), 8), [])
        if keys := broker.client.keys(f"{PICTURE}*"):
            seen.extend(map(broker.client.ttl, keys))
            seen.append(b"".join(broker.client.lrange(edition_of(model_files).queue, 0, -1)))
            remote.abandon()

    with closing(Broker(broker.url)) as presence:
        look()
        ran = remote.run(jobs, look)
        assert isinstance(next(ran)[1], Analysed)  # too large to send
        with pytest.raises(CancelledError):
            next(ran)
    *lifetimes, messages = seen
    assert [0 < seconds <= LEASE_SECONDS for seconds in lifetimes] == [True] * 3
    assert jobs[1].digest.encode() in messages
    assert b"private" not in messages


def test_a_file_that_kills_its_worker_is_given_up_and_other_files_are_analysed(
    broker, remote, model_files, tmp_path, monkeypatch
):
    """A simulated worker claims all tickets, and loses them all if one is the fatal file."""
    monkeypatch.setattr(pool, "CHECK_SECONDS", 0)
    edition, jobs, fatal_batches = edition_of(model_files), [], []
    for name in ("first", "fatal", "third", "fourth"):
        (tmp_path / name).write_text(name)
        jobs.append(Job(SourceFile(tmp_path / name), digest_of(name.encode()), name))

    def run_worker():
        worker.renew("simulated", Worker("simulated", edition, 8), [])
        tickets = [key.decode().removeprefix(PICTURE) for key in broker.client.keys(f"{PICTURE}*")]
        contents = {ticket: worker.claim(ticket) for ticket in tickets}
        if b"fatal" in contents.values():
            fatal_batches.append(len(contents))
            broker.client.delete(*(PICTURE + ticket for ticket in tickets))  # as when the leases expire
            return
        for ticket in tickets:
            worker.answer(send.call_args.args[1], Answer(ticket, "analysed"))

    send = Mock(wraps=remote._broker.send)
    monkeypatch.setattr(remote._broker, "send", send)
    with closing(Broker(broker.url)) as worker:
        run_worker()
        outcomes = {job.tag: str(outcome) for job, outcome in remote.run(jobs, run_worker)}
    assert "a worker was lost in each of 3 attempts" in outcomes.pop("fatal")
    assert outcomes == dict.fromkeys(("first", "third", "fourth"), "analysed")
    assert fatal_batches == [4, 1, 1]
    assert broker.client.keys(f"{UNANSWERED_CLAIMS}*") == []


def test_unanswered_claims_outlive_a_run_and_unclaimed_tickets_do_not_count(
    broker, remote, model_files, tmp_path, monkeypatch
):
    """The only worker disappears after each ticket, which ends the run."""
    monkeypatch.setattr(pool, "CHECK_SECONDS", 0)
    (tmp_path / "fatal").write_bytes(b"fatal")
    job = Job(SourceFile(tmp_path / "fatal"), digest_of(b"fatal"))

    def lose_worker(is_claimed):
        for key in broker.client.keys(f"{PICTURE}*"):
            if is_claimed:
                worker.claim(key.decode().removeprefix(PICTURE))
            broker.client.delete(key)
        worker.leave("simulated")

    outcome_counts = []
    with closing(Broker(broker.url)) as worker:
        for is_claimed in [False] * 4 + [True] * 4:
            worker.renew("simulated", Worker("simulated", edition_of(model_files), 1), [])
            outcome_counts.append(len(list(remote.run([job], partial(lose_worker, is_claimed)))))
    assert outcome_counts == [0] * 7 + [1]


def test_a_wrong_password_or_certificate_is_refused_and_named(broker, doctor):
    assert "refuses the password" in doctor(broker.url.replace("%231", ""))
    for url in (broker.url.partition("?")[0], broker.url.replace("127.0.0.1", "localhost")):
        assert "certificate is refused" in doctor(url)
        with pytest.raises(RedisError, match="certificate verify failed"):
            celery_at(url).connection().connect()
    broker.client.config_set("save", "3600 1")
    assert "saves pictures to its disk" in doctor()
