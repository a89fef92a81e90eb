import html
import re
from datetime import timedelta

from annae_server.staff.access_log import Action, Actor
from tests.support.bookings import make_booking
from tests.support.desk import words
from tests.support.staff import logged, sign_in


def marks(response):
    return re.findall(r"mark-(\w+)", response.text)


def test_filters(client, services, clock):
    booking = make_booking(services)
    kim, lee = (Actor(clock=clock, username=name) for name in ("kim", "lee"))
    with services.db.write() as session:
        kim.record(session, Action.READ, "mark-read", booking_id=booking.id)
        clock.advance(timedelta(hours=16))  # Midnight in Seoul, and still the same day in UTC.
        lee.record(session, Action.EXPORT, "mark-export", reason="<b>감사</b> 850309-1234567")
    sign_in(client, services)
    for query, expected in {
        "": ["export", "read"],
        "username=kim": ["read"],
        "action=export": ["export"],
        f"code={booking.code.lower()}": ["read"],
        "code=NOSUCH": [],
        "since=2027-01-05": ["export"],
        "until=2027-01-04": ["read"],
        "since=0001-01-01&before=1e30&username=%00": [],
    }.items():
        assert marks(client.get(f"/staff/access-log?{query}")) == expected, query
    assert "&lt;b&gt;감사&lt;/b&gt; ******-*******" in client.get("/staff/access-log").text
    assert len(logged(services, "read_log")) == 9


def test_paging_shows_every_entry_once(client, services, clock):
    with services.db.write() as session:
        for number in range(230):
            Actor(clock=clock, username="kim").record(session, Action.LIST, f"mark-{number}")
    sign_in(client, services)
    seen, query = [], "?username=kim"
    while query:
        response = client.get(f"/staff/access-log{query}")
        seen += map(int, marks(response))
        query = html.unescape("".join(re.findall(r'href="([^"]*)" rel="next"', response.text)))
    assert seen == list(range(229, -1, -1))


def test_a_bookings_history_includes_searches_and_names_its_doctors(client, services):
    booking = make_booking(services)
    sign_in(client, services).post("/staff/search", data={"q": "5678"})
    moved = {"doctor": 2, "date": "2027-01-05", "time": "09:00"}
    client.post(f"/staff/bookings/{booking.id}/move?version=1", data=moved)

    history = words(client.get(f"/staff/access-log?code={booking.code}"), "//td")

    assert f"검색 1건 {booking.code}" in history
    assert f"예약 변경 {booking.code} 2027-01-05 09:00 김가온(#1) → 2027-01-05 09:00 이나래(#2)" in history
