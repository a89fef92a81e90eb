from datetime import timedelta

import pytest
from playwright.sync_api import expect

from annae_server.app import create_app
from annae_server.services import open_services
from annae_server.staff.first_run import prepare
from tests.support.bookings import add_leave, make_booking
from tests.support.browser import PHONE, assert_accessible
from tests.support.desk import INTAKE
from tests.support.server import serve_in_thread
from tests.support.staff import PASSWORD, logged, make_account, sign_in_page


def send(page, button, fields):
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(value)
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()


def follow(page, *names):
    for name in names:
        with page.expect_navigation():
            page.get_by_role("link", name=name, exact=True).first.click()


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def card(page, name):
    return page.locator(".visit", has_text=name)


def set_up_clinic(page, link):
    page.goto(link)
    passwords = {"새 비밀번호": PASSWORD, "새 비밀번호 확인": PASSWORD}
    send(page, "관리자 만들기", {"이름": "이원장", "아이디": "chief", **passwords})
    follow(page, "병원 정보 입력")
    send(page, "저장", {"병원 이름": "봄 의원", "대표 전화": "0200000000", "주소": "서울특별시 가상구 1"})
    follow(page, "진료과", "진료과 추가")
    send(page, "저장", {"진료과 이름": "비뇨의학과"})
    for name in ("김가온", "이나래"):
        follow(page, "의료진", "의료진 추가")
        send(page, "저장", {"이름": name})


@pytest.fixture
def replicas(empty_app, settings, clock, triage):
    """Two servers that share only their database."""
    other = open_services(settings, clock)
    with serve_in_thread(empty_app) as first, serve_in_thread(create_app(other, triage)) as second:
        yield first, second
    other.db.close()


def test_a_monday_morning_in_a_new_clinic(replicas, empty_services, new_page):
    services = empty_services
    # Staff abroad or on a badly set PC still read Seoul time.
    front = new_page(timezone_id="America/Los_Angeles", permissions=["clipboard-read", "clipboard-write"])
    set_up_clinic(front, prepare(services, replicas[0], False)[-1].strip())
    follow(front, "오늘 예약")
    make_account(services, "desk")
    back = new_page()
    sign_in_page(back, replicas[1], "desk")

    make_booking(services, "2027-01-04 09:00", name="온라인", intake=INTAKE)
    expect(card(front, "온라인")).to_contain_text("09:00")
    expect(card(back, "온라인")).to_contain_text("24시간 내")

    follow(front, "김가온 10:00 새 예약")
    send(front, "예약 등록", {"환자 성함": "박전화", "전화번호": "01022223333"})
    expect(card(back, "박전화")).to_be_visible()

    follow(front, "오늘 예약", "현장 접수")
    front.get_by_label("의료진", exact=True).select_option(label="비뇨의학과 김가온")
    front.get_by_label("09:00 마감").check()
    send(front, "예약 등록", {"환자 성함": "최현장"})
    front.get_by_label("그래도 예약합니다").check()
    assert_accessible(front)
    send(front, "예약 등록", {})
    expect(card(back, "최현장")).to_contain_text("대기 중")

    follow(front, "오늘 예약")
    front.get_by_role("button", name="온라인 도착").dblclick()
    expect(card(back, "온라인")).to_contain_text("대기 중")
    click(back, "최현장 완료")
    expect(card(front, "최현장")).to_contain_text("진료 완료")
    click(back, "되돌리기")
    expect(card(front, "최현장")).to_contain_text("대기 중")
    assert_accessible(front)

    front.keyboard.press("/")
    front.keyboard.type("5678")
    with front.expect_navigation():
        front.keyboard.press("Enter")
    follow(front, "온라인")
    click(front, "복사")
    assert INTAKE.text in front.evaluate("navigator.clipboard.readText()")
    front.get_by_label("맞는 진료과").select_option(label="신장내과")
    send(front, "기록", {})
    click(front, "온라인 완료")
    expect(card(back, "온라인")).to_contain_text("진료 완료")

    follow(front, "의료진 휴진")
    front.get_by_label("의료진", exact=True).select_option(label="비뇨의학과 김가온")
    send(front, "휴진 등록", {"시작 시각": "10:00"})
    expect(card(back, "박전화")).to_contain_text("의료진 부재")
    front.get_by_label("옮길 의료진").select_option(label="비뇨의학과 이나래")
    send(front, "같은 시각으로 옮기기", {})
    expect(back.locator("td:nth-of-type(2) .visit")).to_contain_text("박전화")
    follow(back, "전화할 환자 1명")
    click(back, "박전화 통화 완료")
    expect(back.get_by_text("지금 전화할 환자가 없습니다")).to_be_visible()

    follow(front, "대시보드")
    assert (
        front.locator(".chart").evaluate_all("all => all.map(image => image.naturalWidth > 0)") == [True] * 4
    )
    follow(front, "내보내기")
    front.get_by_label("내보내는 사유").fill("오전 보고")
    for box in front.get_by_label("파일 비밀번호").all():
        box.fill("purple-otter-93-lamp")
    with front.expect_download() as download:
        click(front, "내려받기")
    assert download.value.suggested_filename == "annae-bookings-2027-01-04-2027-01-04.xlsx"
    assert logged(services, "export")[0].detail.endswith("3건")


def test_the_live_board_keeps_the_clerks_place_and_owns_up_to_being_stale(app, services, clock, page):
    make_account(services)
    make_booking(services, "2027-01-04 16:00")
    with serve_in_thread(app) as url:
        page.set_viewport_size({"width": 1280, "height": 600})
        sign_in_page(page, url)
        arrive = page.get_by_role("button", name="김안내 도착")
        arrive.focus()
        scrolled = page.locator("#timetable").evaluate("table => table.scrollTop")

        make_booking(services, "2027-01-04 16:00", name="새 환자", doctor_id=2)
        expect(card(page, "새 환자")).to_be_visible()
        expect(arrive).to_be_focused()
        assert page.locator("#timetable").evaluate("table => table.scrollTop") == scrolled > 0

        page.route("**/staff/revision", lambda route: route.abort())
        expect(page.get_by_role("alert")).to_contain_text("최신 상태가 아닙니다")
        page.request.post(
            f"{url}/staff/bookings/1/status?version=1&status=cancelled",
            headers={"X-CSRF-Token": page.locator("meta[name=csrf-token]").get_attribute("content")},
        )
        page.keyboard.press("Enter")
        expect(page.locator("#toast")).to_contain_text("다른 곳에서 이 예약이 변경되었습니다")
        expect(card(page, "김안내")).to_contain_text("취소됨")
        page.unroute("**/staff/revision")
        expect(page.locator("#offline")).to_be_hidden()

        clock.advance(timedelta(minutes=31))
        expect(page.get_by_role("heading", name="직원 로그인")).to_be_visible()


def test_the_desk_fits_a_phone_and_offers_the_earliest_time(app, services, new_page):
    make_account(services)
    make_booking(services, "2027-01-04 09:00", intake=INTAKE)
    page = new_page(**PHONE)
    with serve_in_thread(app) as url:
        sign_in_page(page, url)
        for path in ("", "/week", "/print", "/leave", "/bookings/1", "/bookings/1/move"):
            page.goto(f"{url}/staff{path}")
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"], path

        click(page, "이나래 오늘 09:30")
        expect(page.get_by_label("09:30")).to_be_checked()
        send(page, "옮기기", {})

        expect(page.get_by_role("main")).to_contain_text("가정의학과 이나래")
        click(page, "김안내 취소")
        expect(page.locator("#toast")).to_contain_text("취소")
        expect(page.get_by_text("예약을 옮겼습니다")).to_have_count(0)


def test_a_date_is_typed_whole_and_a_stranded_booking_is_kept(app, services, page):
    make_account(services)
    make_booking(services)
    add_leave(services)
    with serve_in_thread(app) as url:
        sign_in_page(page, url)
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        field = page.get_by_label("날짜")
        field.focus()
        for _ in range(2):
            page.keyboard.press("ArrowUp")
            page.clock.run_for(500)
        typed = field.input_value()
        with page.expect_navigation():
            page.clock.run_for(1500)
        assert typed in ("2029-01-04", "2027-03-04", "2027-01-06")
        assert f"date={typed}" in page.url

        page.clock.resume()
        follow(page, "조정할 예약")
        assert_accessible(page)
        page.on("dialog", lambda dialog: dialog.accept())
        click(page, "그대로 진료")
        expect(page.get_by_role("main")).to_contain_text("조정할 예약이 없습니다")


def test_an_upright_tablet_opens_at_the_present_with_the_doctors_in_view(app, services, clock, new_page):
    make_account(services)
    for hour in (9, 10, 11, 14, 15, 16):
        make_booking(services, f"2027-01-04 {hour:02}:00")
    clock.advance(timedelta(hours=8))
    page = new_page(**PHONE | {"viewport": {"width": 768, "height": 1024}})
    with serve_in_thread(app) as url:
        sign_in_page(page, url)
        arrive = page.locator(".now").get_by_role("button", name="도착")
        expect(arrive).to_be_in_viewport()
        expect(page.get_by_role("link", name="김가온", exact=True)).to_be_in_viewport()
        assert arrive.bounding_box()["height"] >= 40
