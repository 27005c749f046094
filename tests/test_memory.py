"""The memory budget, and how the worker pool shares it."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event, Semaphore

import pytest

from photoplay.analysis import memory
from photoplay.analysis.blocking import blocking_callback
from photoplay.analysis.memory import (
    MEGABYTE,
    Category,
    MemoryBudget,
    Reservation,
    budget,
    decode_scope,
    reserve_for_decode,
    reserve_for_render,
)
from photoplay.service.analysing.pool import Job, Workers
from photoplay.service.memory_limits import FILM_BYTES, ZIP_BYTES, compute_limits
from photoplay.service.single_flight import single_flight

TIMEOUT = 60
LIMITS = compute_limits(worker_count=2)


@pytest.fixture
def limited_budget(monkeypatch):
    """The process's own, without the reservations of the workers that other tests share."""
    monkeypatch.setattr(budget, "limits", LIMITS)
    monkeypatch.setattr(budget, "_reservations", [])
    yield budget
    assert budget._reservations == []


def try_reserve(memory_budget, category, size):
    reservation = Reservation(category)
    return reservation if memory_budget.try_acquire(reservation, size) else None


def create_budget():
    (memory_budget := MemoryBudget()).limits = LIMITS
    return memory_budget


def create_job(megabytes):
    """For `Workers(eval, ...)`: reserves as a decode does, and returns the worker's process id."""
    reserve = (
        f"__import__('photoplay.analysis.memory').analysis.memory.reserve_for_decode({megabytes}_000_000)"
    )
    return Job(f"{reserve} or __import__('os').getpid()", {}, megabytes)


def test_films_take_turns_and_leave_room_for_a_zip():
    memory_budget = create_budget()
    film = try_reserve(memory_budget, Category.RENDER, FILM_BYTES)
    assert not try_reserve(memory_budget, Category.RENDER, FILM_BYTES)
    assert try_reserve(memory_budget, Category.RENDER, ZIP_BYTES)
    memory_budget.release(film)
    assert try_reserve(memory_budget, Category.RENDER, FILM_BYTES)


def test_a_decode_over_the_budget_runs_alone_and_does_not_stop_small_ones():
    memory_budget = create_budget()
    assert try_reserve(memory_budget, Category.LARGE_DECODE, 2 * LIMITS.total)
    assert not try_reserve(memory_budget, Category.LARGE_DECODE, 100 * MEGABYTE)
    assert try_reserve(memory_budget, Category.SMALL_DECODE, 20 * MEGABYTE)
    assert not try_reserve(memory_budget, Category.SMALL_DECODE, 20 * MEGABYTE)


def test_decodes_that_grow_their_reservations_neither_deadlock_nor_overlap(limited_budget):
    running, overlaps = [], []

    @decode_scope()
    def decode_large_image(index):
        reserve_for_decode(300 * MEGABYTE)
        time.sleep(0.01)
        reserve_for_decode(900 * MEGABYTE)
        running.append(index)
        time.sleep(0.01)
        overlaps.append(len(running))
        running.remove(index)

    with ThreadPoolExecutor(8) as executor:
        list(executor.map(decode_large_image, range(8), timeout=TIMEOUT))
    assert overlaps == [1] * 8


def test_a_queue_of_large_decodes_does_not_starve_a_film(monkeypatch):
    monkeypatch.setattr(memory, "STARVATION_SECONDS", 0)
    memory_budget, waiting = create_budget(), Semaphore(0)
    running = try_reserve(memory_budget, Category.LARGE_DECODE, 800 * MEGABYTE)
    queued, film = Reservation(Category.LARGE_DECODE), Reservation(Category.RENDER)

    def acquire(reservation, size):
        with blocking_callback.set(waiting.release):
            memory_budget.acquire(reservation, size)

    with ThreadPoolExecutor(2) as executor:
        for request in ((queued, 800 * MEGABYTE), (film, FILM_BYTES)):
            executor.submit(acquire, *request)
        while len(memory_budget._list_waiting()) < 2:
            assert waiting.acquire(timeout=TIMEOUT)
        memory_budget.release(running)
        film_bytes = film.held_bytes
        memory_budget.release(queued)
    assert film_bytes == FILM_BYTES


def test_a_waiting_render_reports_blocking_and_can_be_cancelled(limited_budget):
    def cancel():
        raise InterruptedError

    is_reported = Event()
    with (
        reserve_for_render(FILM_BYTES),
        blocking_callback.set(is_reported.set),
        pytest.raises(InterruptedError),
        reserve_for_render(FILM_BYTES, cancel),
    ):
        pass
    assert is_reported.is_set()


def test_a_large_job_keeps_the_workers_unless_a_film_needs_the_room(limited_budget):
    with closing(Workers(eval, {}, 1)) as workers:
        process_ids = {job.tag: pid for job, pid in workers.run(map(create_job, (1, 500)))}
        with reserve_for_render(FILM_BYTES):
            process_ids |= {job.tag: pid for job, pid in workers.run(map(create_job, (2, 600)))}
    assert process_ids[1] == process_ids[500] == process_ids[2] != process_ids[600]


def test_a_large_decode_stops_idle_workers(limited_budget):
    with closing(Workers(eval, {}, 1)) as workers:
        [(_, first_id)] = workers.run([create_job(1)])
        with decode_scope():
            reserve_for_decode(1000 * MEGABYTE)
            assert len(limited_budget._reservations) == 1
        [(_, second_id)] = workers.run([create_job(1)])
    assert first_id != second_id


def test_a_large_decode_interrupts_an_import_which_loses_no_job(limited_budget):
    decode_large_image = decode_scope()(lambda: reserve_for_decode(1000 * MEGABYTE))
    submitted_count, process_ids = 0, []

    def generate_jobs():
        nonlocal submitted_count
        while len(set(process_ids)) < 2 and submitted_count < 10**5:
            submitted_count += 1
            yield create_job(1)

    with closing(Workers(eval, {}, 1)) as workers, ThreadPoolExecutor(1) as executor:
        for _, process_id in workers.run(generate_jobs()):
            if not process_ids:
                future = executor.submit(decode_large_image)
            process_ids.append(process_id)
        future.result(TIMEOUT)
    assert (len(set(process_ids)), len(process_ids)) == (2, submitted_count)


def test_concurrent_calls_share_one_computation_and_its_error():
    waiting, calls = Semaphore(0), []

    @single_flight(lambda divisor: divisor)
    def divide(divisor):
        calls.append(divisor)
        assert all(waiting.acquire(timeout=TIMEOUT) for _ in range(5))
        return 6 / divisor

    def call(divisor):
        with blocking_callback.set(waiting.release):
            return divide(divisor)

    with ThreadPoolExecutor(6) as executor:
        assert list(executor.map(call, [2] * 6)) == [3] * 6
        assert list(executor.map(call, [2] * 6)) == [3] * 6
        futures = [executor.submit(call, 0) for _ in range(6)]
        assert all(isinstance(future.exception(), ZeroDivisionError) for future in futures)
    assert calls == [2, 2, 0]
