"""What patients come to do, on the shipped model."""

import pytest
from playwright.sync_api import expect

from tests.support.bookings import seoul
from tests.support.browser import DESKTOP, PHONE
from tests.support.chat import HEART_ATTACK, KNEE, stored_bookings
from tests.support.chat_page import ChatPage
from tests.support.staff import make_account, sign_in_page

pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_from_a_symptom_to_the_staff_console(new_page, url, services, device):
    chat = ChatPage(new_page(**device, timezone_id="America/Los_Angeles"), url).describe(KNEE)
    expect(chat.button("추천")).to_contain_text("정형외과")
    chat.reach_form().fill_form().tap("다음", "예약 확정")
    expect(chat.last).to_contain_text("예약이 확정되었습니다")
    expect(chat.last).to_contain_text("1월 5일(화) 오전 10:00")
    assert [booking.starts_at for booking in stored_bookings(services)] == [seoul("2027-01-05 10:00")]

    make_account(services)
    desk = new_page(**device)
    sign_in_page(desk, url)
    desk.goto(f"{url}/staff?date=2027-01-05")
    desk.get_by_role("link", name="김안내", exact=True).click()
    expect(desk.get_by_text(KNEE).first).to_be_visible()


def test_the_private_link_moves_and_cancels(chat, services):
    chat.describe(KNEE).reach_form().fill_form().tap("다음", "예약 확정")
    with chat.page.expect_download() as download:
        chat.page.get_by_role("link", name="달력에 추가").click()
    assert "20270105T100000" in download.value.path().read_text(encoding="utf-8")
    with chat.page.context.expect_page() as opened:
        chat.page.get_by_role("link", name="예약 페이지 열기").click()
    page = opened.value

    page.get_by_role("link", name="시간 변경").click()
    for name in ("1월 7일 목요일", "1월 7일(목) 오후 2:00", "네, 변경할게요"):
        page.get_by_role("button", name=name, exact=True).click()
    expect(page.get_by_role("heading", name="예약이 변경되었습니다")).to_be_visible()
    page.get_by_role("link", name="예약 취소").click()
    page.get_by_role("button", name="네, 취소할게요").click()
    expect(page.get_by_role("heading", name="예약이 취소되었습니다")).to_be_visible()
    (booking,) = stored_bookings(services)
    assert (booking.starts_at, booking.status) == (seoul("2027-01-07 14:00"), "cancelled")


def test_an_infants_fever_at_night(chat, clock):
    clock.set(seoul("2027-01-05 02:30"))
    chat.say("생후 50일 아기가 열이 38도5부예요")
    call = chat.last.locator("a, button").first
    expect(call).to_have_attribute("href", "tel:119")
    expect(call).to_be_in_viewport(ratio=1)
    expect(chat.page.locator("input, .option")).to_have_count(0)


def test_the_form_reveals_that_the_fever_is_an_infants(chat, services):
    chat.describe("열이 나요").reach_form().fill_form("김아기", "20261115")
    expect(chat.page.get_by_label("보호자 성함")).to_be_visible()
    chat.tap("다음")
    expect(chat.last.get_by_role("link", name="119 전화하기")).to_be_in_viewport(ratio=1)
    assert not stored_bookings(services)


def test_an_emergency_typed_in_the_middle_of_booking(chat, services):
    chat.describe(KNEE).reach_form().fill_form(born="19950309").say(HEART_ATTACK)
    expect(chat.last.get_by_role("link", name="119 전화하기")).to_be_in_viewport(ratio=1)
    expect(chat.page.locator("input")).to_have_count(0)

    chat.tap("잘못 이해했어요")
    expect(chat.last).to_contain_text("실시간으로 읽지 않습니다")
    expect(chat.page.get_by_label("환자 성함")).to_have_value("김안내")
    chat.tap("다음", "예약 확정")
    assert [booking.needs_call for booking in stored_bookings(services)] == [True]


def test_a_vague_complaint_is_resolved_by_questions(chat):
    chat.say("몸이 좀 안 좋아요").tap("허리·팔다리·관절")
    for _ in range(2):
        for answer in ("움직일 때", "해당 없어요", "본인", "잘 모르겠어요"):
            if chat.button(answer).count():
                chat.tap(answer)
                break
    expect(chat.button("정형외과")).to_be_visible()
