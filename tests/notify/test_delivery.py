"""Against receivers that fail, stall and ask for patience."""

import hashlib
import hmac
import logging
import time
from dataclasses import replace
from datetime import timedelta
from email.utils import format_datetime

from dashboard.model.access import UNRESTRICTED
from dashboard.model.units import utcnow
from dashboard.store.metrics import render_metrics
from dashboard.store.outbox import Outbox
from dashboard.store.store import open_store
from tests.notify.office import QUICK, Office, failing, route
from tests.store.making import report, verdict
from tests.support.receiver import HANG_UP, STALL, TOKEN, receiving
from tests.support.stores import until


async def test_every_try_is_the_same_message_and_the_closing_waits_its_turn(store, caplog):
    caplog.set_level(logging.DEBUG, "dashboard")
    with receiving(500, HANG_UP, STALL, 404, 400) as receiver:
        office = Office(store, route(receiver), pace=replace(QUICK, timeout=2))
        office.tell(failing())
        async with office.sending():
            await until(lambda: receiver.posts)
            office.tell(failing(verdict=verdict("crash")), report())
            await until(lambda: office.rows()[1].state == "sent")
    *tries, closing = receiver.posts
    assert len(tries) >= 6
    assert len({(post.body, post.headers["X-Rankwatch-Delivery"]) for post in tries}) == 1
    assert (tries[0].json["event"], closing.json["event"]) == ("opened", "closed")
    assert closing.headers["X-Rankwatch-Delivery"] == closing.json["id"] != tries[0].json["id"]
    assert "did not answer in time" in caplog.text
    assert TOKEN not in caplog.text + repr([vars(record) for record in caplog.records]) + repr(office.rows())


async def test_retries_back_off(store):
    with receiving(503, 503, 503, 503) as receiver:
        await Office(store, route(receiver), pace=replace(QUICK, first_retry=0.05, longest_retry=9)).deliver(failing())
    waits = [later.at - earlier.at for earlier, later in zip(receiver.posts, receiver.posts[1:], strict=False)]
    assert all(wait >= least for wait, least in zip(waits, (0.05, 0.1, 0.2, 0.4), strict=True))


async def test_a_429_holds_back_the_whole_route_for_as_long_as_it_asks(store):
    with receiving((429, {"Retry-After": "1"})) as receiver:
        office = Office(store, route(receiver))
        office.tell(failing("a"), failing("b"))
        await office.deliver()
    assert receiver.posts[1].at - receiver.posts[0].at >= 0.99
    assert sorted(one["job"]["name"] for one in receiver.accepted) == ["a", "b"]


async def test_retry_after_may_be_a_date_nonsense_or_absurd(store):
    asked = {"date": format_datetime(utcnow() + timedelta(minutes=20), usegmt=True), "huge": "9" * 30, "odd": "-x"}
    with (
        receiving(usual=(429, {"Retry-After": asked["date"]})) as date,
        receiving(usual=(429, {"Retry-After": asked["huge"]})) as huge,
        receiving((429, {"Retry-After": asked["odd"]})) as odd,
    ):
        office = Office(store, route(date, "date"), route(huge, "huge"), route(odd, "odd"))
        office.tell(failing())
        async with office.sending():
            await until(lambda: odd.accepted and all(row.tries for row in office.rows()))
    minutes = [round((row.due_at - row.queued_at) / timedelta(minutes=10)) * 10 for row in office.rows()]
    assert minutes == [20, 60, 0]


async def test_a_stalled_receiver_delays_no_other(store):
    with receiving(usual=STALL) as stalled, receiving() as sound:
        office = Office(store, route(stalled, "a"), route(sound, "b"), pace=replace(QUICK, timeout=600))
        async with office.sending():
            office.tell(failing("a"))
            await until(lambda: stalled.posts)
            office.tell(failing("b"), failing("c"))
            await until(lambda: len(sound.accepted) == 3)
        assert len(stalled.posts) == 1


async def test_a_message_that_is_refused_holds_up_no_other_job(store):
    with receiving(413) as receiver:
        office = Office(
            store, route(receiver), pace=replace(QUICK, first_retry=600, longest_retry=600, longest_pause=600)
        )
        office.tell(failing("a"), failing("b"))
        async with office.sending():
            await until(lambda: receiver.accepted)
    assert [one["job"]["name"] for one in receiver.accepted] == ["b"]


async def test_redirects_are_not_followed(store):
    with receiving() as elsewhere, receiving((307, {"Location": elsewhere.url})) as receiver:
        await Office(store, route(receiver)).deliver(failing())
    assert (len(receiver.posts), elsewhere.posts) == (2, [])


async def test_a_restart_during_an_outage_loses_and_repeats_nothing(database_url):
    with receiving(200, usual=503) as receiver:
        with open_store(database_url) as store:
            office = Office(store, route(receiver))
            await office.deliver(failing("a"))
            office.tell(failing("b"), report("b"))
            async with office.sending():
                await until(lambda: len(receiver.posts) > 1)
            assert b"rankwatch_outbox_oldest_seconds 0.0\n" not in render_metrics(store, UNRESTRICTED)
        receiver.posts[1:], receiver.usual = [], 200
        with open_store(database_url) as store:
            await Office(store, route(receiver)).deliver(failing("a"))
            assert b"rankwatch_outbox_oldest_seconds 0.0\n" in render_metrics(store, UNRESTRICTED)
    sent = list(dict.fromkeys((one["job"]["name"], one["event"], one["id"]) for one in receiver.accepted))
    assert [one[:2] for one in sent] == [("a", "opened"), ("b", "opened"), ("b", "closed")]
    assert [one["job"]["name"] for one in receiver.accepted].count("a") == 1


async def test_an_opening_that_was_given_up_is_not_followed_by_a_closing(store):
    with receiving() as receiver:
        office = Office(store, route(receiver))
        office.tell(failing())
        assert Outbox(store.database, store.findings).expire(utcnow()) == 1
        await office.deliver(report())
    assert ([row.state for row in office.rows()], receiver.posts) == (["expired", "needless"], [])


async def test_the_signature_covers_the_timestamp_and_the_body(store):
    with receiving() as signed, receiving() as unsigned:
        await Office(store, route(signed, "a", secret="sesame"), route(unsigned, "b")).deliver(failing())
    [post] = signed.posts
    stamp = post.headers["X-Rankwatch-Timestamp"]
    digest = hmac.new(b"sesame", stamp.encode() + b"." + post.body, hashlib.sha256).hexdigest()
    assert post.headers["X-Rankwatch-Signature"] == f"sha256={digest}"
    assert abs(int(stamp) - time.time()) < 600
    assert "X-Rankwatch-Signature" not in unsigned.posts[0].headers
