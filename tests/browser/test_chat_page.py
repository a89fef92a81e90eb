"""The page itself: input methods, lost connections, shared devices and access."""

import json

import pytest
from playwright.sync_api import expect

from annae_nlp.triage import Triage
from annae_server.booking.links import manage_path
from tests.support.bookings import make_booking
from tests.support.browser import DESKTOP, PHONE, SMALL_PHONE, assert_accessible
from tests.support.chat import HEART_ATTACK, KNEE, KeywordModel, stored_bookings
from tests.support.chat_page import ChatPage, assert_fits
from tests.support.server import Server

pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)

SPEECH = """
window.spoken = [];
speechSynthesis.speak = (utterance) => spoken.push(utterance.text);
window.SpeechRecognition = class {
  start() { window.recognition = this; }
  abort() {}
};
"""


@pytest.fixture(scope="session")
def triage():
    return Triage(KeywordModel())


class Wire:
    """Stands between the page and the server, and loses the replies that it is told to."""

    def __init__(self, page):
        self.sent, self.lose, self.close_too = [], 0, False
        page.route_web_socket("**/ws/chat", self._connect)

    def _connect(self, socket):
        server = socket.connect_to_server()

        def forward(frame):
            self.sent.append(json.loads(frame))
            server.send(frame)

        def answer(frame):
            if not self.lose:
                socket.send(frame)
                return
            self.lose -= 1
            if self.close_too:
                socket.close()

        socket.on_message(forward)
        server.on_message(answer)


@pytest.mark.parametrize("way", ["enter once", "enter twice", "enter after commit", "phone key", "button"])
def test_a_korean_input_method_sends_one_whole_message(chat, way):
    keys = chat.page.context.new_cdp_session(chat.page)
    chat.field.focus()
    keys.send("Input.insertText", {"text": "무릎이 아파"})
    keys.send("Input.imeSetComposition", {"text": "요", "selectionStart": 1, "selectionEnd": 1})
    swallowed = {"type": "rawKeyDown", "key": "Process", "code": "Enter", "windowsVirtualKeyCode": 229}
    if way in ("enter once", "enter twice"):
        keys.send("Input.dispatchKeyEvent", swallowed)
    if way.startswith("enter"):
        keys.send("Input.insertText", {"text": "요"})
    if way == "button":
        chat.button("보내기").click()
    elif way != "enter once":
        chat.page.keyboard.press("Enter")
    expect(chat.button("정형외과")).to_be_visible()
    expect(chat.mine).to_have_text(["무릎이 아파요"])
    expect(chat.field).to_have_value("")


def test_typed_text_stays_text_and_is_never_cut(chat):
    hostile = '<img src=x onerror="alert(1)">'
    chat.say(hostile, "550309-1234567")
    expect(chat.mine).to_have_text([hostile, "******-*******"])
    assert "1234567" not in chat.page.evaluate("JSON.stringify(sessionStorage)")

    chat.say("가" * 1001)
    expect(chat.page.get_by_role("status")).to_contain_text("1,000자")
    expect(chat.field).to_have_value("가" * 1001)


def test_with_the_keyboard_up_the_input_the_last_message_and_119_stay_in_view(chat):
    chat.say("주차 되나요", "몇 시까지 해요", "진료상담")
    chat.field.focus()
    chat.page.set_viewport_size({"width": 390, "height": 420})
    expect(chat.field).to_be_in_viewport(ratio=1)
    expect(chat.last).to_be_in_viewport(ratio=1)
    assert_fits(chat.page)
    assert chat.field.evaluate("field => parseFloat(getComputedStyle(field).fontSize)") >= 16
    viewport = chat.page.locator("meta[name=viewport]").get_attribute("content")
    assert "user-scalable" not in viewport
    assert "maximum-scale" not in viewport


@pytest.mark.parametrize("close_too", [True, False], ids=["closed", "silent"])
def test_a_confirmation_whose_reply_is_lost_books_once(new_page, url, services, close_too):
    page = new_page(**PHONE)
    wire = Wire(page)
    chat = ChatPage(page, url).say(KNEE).reach_form().fill_form().tap("다음")
    wire.lose, wire.close_too = 1, close_too
    chat.tap("예약 확정")
    assert wire.sent[-1] == wire.sent[-2]
    expect(page.get_by_role("heading", name="예약이 확정되었습니다")).to_have_count(1)
    expect(chat.mine.filter(has_text="예약 확정")).to_have_count(1)
    assert len(stored_bookings(services)) == 1


def test_a_warning_stays_while_the_card_below_it_is_swapped(chat):
    chat.say(HEART_ATTACK).tap("잘못 이해했어요").say("정형외과", "아무 선생님이나", "초진", "금요일 10시")
    chat.tap("다음")
    expect(chat.page.get_by_label("환자 성함")).to_have_attribute("aria-invalid", "true")
    expect(chat.last).to_contain_text("내일보다 늦습니다")


def test_a_mistake_is_no_longer_shown_once_it_is_being_corrected(chat):
    chat.say(KNEE).reach_form().tap("다음")
    chat.page.get_by_label("환자 성함").fill("김안내")
    expect(chat.page.locator("#error-name")).to_be_hidden()
    expect(chat.page.locator("#error-phone")).to_be_visible()


def test_the_opening_leads_to_a_booking_made_earlier(chat):
    expect(chat.tap("예약 확인·변경·취소").last).to_contain_text("링크")


def test_an_unsent_message_stays_in_view_above_the_notice(new_page, url):
    page = new_page(**SMALL_PHONE)
    wire = Wire(page)
    chat = ChatPage(page, url).say(KNEE)
    wire.lose, wire.close_too = 100, True
    chat.field.fill("주차 되나요")
    chat.field.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("연결이 끊겨")
    expect(chat.mine.last).to_be_in_viewport(ratio=0.99)


def test_a_reload_loses_neither_the_transcript_nor_what_was_being_typed(new_page, url):
    page = new_page(**PHONE)
    wire = Wire(page)
    chat = ChatPage(page, url)
    wire.lose, wire.close_too = 99, True
    chat.field.fill(KNEE)
    chat.field.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("119")
    page.reload()
    wire.lose = 0
    chat.reach_form().fill_form().field.fill("주차")

    said = chat.mine.all_text_contents()
    page.reload()
    expect(chat.mine).to_have_text(said)
    assert said.count(KNEE) == 1
    expect(chat.field).to_have_value("주차")
    expect(chat.tap("다음").last).to_contain_text("김안내")


def test_the_conversation_outlives_the_server(new_page, settings):
    with Server(settings.data_dir) as server:
        chat = ChatPage(new_page(**PHONE), server.url).say("정형외과", "황우람 선생님")
        server.kill()
        chat.button("초진").click()
        expect(chat.page.get_by_role("status")).to_contain_text("연결이 끊겨")
        server.start()
        expect(chat.page.locator(".time").first).to_be_visible()
        expect(chat.mine).to_have_count(3)


def test_erasing_leaves_nothing_on_a_shared_device(chat):
    chat.say(KNEE).reach_form().fill_form().tap("대화 지우기", "그대로 두기")
    expect(chat.mine.first).to_have_text(KNEE)
    chat.tap("대화 지우기").page.get_by_role("button", name="지우기", exact=True).click()
    expect(chat.mine).to_have_count(0)
    stored = json.loads(chat.page.evaluate("Object.values(sessionStorage)[0]"))
    assert not any(value for name, value in stored.items() if name != "savedAt")
    assert chat.page.evaluate("localStorage.length") == 0


def test_a_booking_needs_only_the_keyboard(page, url, services):
    chat, keyboard = ChatPage(page, url).say(KNEE), page.keyboard

    def tab_to(control, key="Tab"):
        for _ in range(30):
            keyboard.press(key)
            if control.evaluate("control => control === document.activeElement"):
                return
        pytest.fail(f"the keyboard does not reach {control}")

    tab_to(chat.button("추천"), "Shift+Tab")
    for name in ("예약하기", "초진", "내일 5일 화요일", "1월 5일(화) 오전 10:00"):
        keyboard.press("Enter")
        chat.answered()
        assert page.evaluate("!!document.activeElement.closest('.turn:last-child')")
        tab_to(chat.button(name))
    keyboard.press("Enter")
    chat.answered()
    for text in ("김안내", "19550309", "01012345678", " "):
        keyboard.press("Tab")
        keyboard.type(text)
    for name in ("다음", "예약 확정"):
        tab_to(chat.button(name))
        keyboard.press("Enter")
        chat.answered()
    assert len(stored_bookings(services)) == 1


def test_voice_asks_first_and_dictation_waits_to_be_sent(new_page, url):
    page = new_page(**PHONE)
    page.add_init_script(SPEECH)
    chat = ChatPage(page, url).tap("음성으로 입력")
    expect(page.get_by_role("dialog")).to_contain_text("브라우저 제조사")
    chat.tap("사용하지 않기")
    assert page.evaluate("!window.recognition")

    chat.tap("음성으로 입력", "동의하고 사용하기")
    expect(page.get_by_role("status")).to_contain_text("듣고 있습니다")
    page.evaluate(
        "transcript => { recognition.onresult({results: [[{transcript}]]}); recognition.onend() }", KNEE
    )
    expect(chat.field).to_have_value(KNEE)
    expect(chat.mine).to_have_count(0)
    chat.tap("읽어 주기", "보내기")
    assert any("정형외과" in line for line in page.evaluate("spoken"))


def test_the_page_may_use_the_microphone(chat):
    assert chat.page.evaluate("document.featurePolicy.allowsFeature('microphone')")


def test_what_is_typed_before_the_scripts_arrive_is_kept(new_page, url):
    page, held = new_page(**PHONE), []
    page.route("**/main.js", lambda route: held.append(route))
    page.goto(url, wait_until="commit")
    expect(page.get_by_role("log")).to_contain_text("AI가 답변")
    field = page.get_by_role("textbox", name="메시지")
    field.fill(KNEE)
    held[0].continue_()
    page.get_by_role("button", name="보내기").click()
    expect(page.get_by_role("button", name="정형외과")).to_be_visible()


def test_without_speech_or_storage_the_chat_still_works(new_page, url):
    page = new_page(**PHONE)
    page.add_init_script(
        """window.SpeechRecognition = window.webkitSpeechRecognition = undefined;
        for (const name of ["localStorage", "sessionStorage"])
          Object.defineProperty(window, name, {get() { throw new Error("denied"); }});"""
    )
    chat = ChatPage(page, url).tap("큰 글씨").say(KNEE)
    expect(chat.button("정형외과")).to_be_visible()
    expect(chat.button("읽어 주기")).to_be_visible()
    expect(chat.button("음성으로 입력")).to_have_count(0)


@pytest.mark.parametrize(
    ("device", "switches"),
    [(DESKTOP, []), (SMALL_PHONE, ["큰 글씨", "어둡게"])],
    ids=["desktop", "320-large-dark"],
)
def test_every_screen_is_accessible_and_fits(new_page, url, services, device, switches):
    page = new_page(**device)
    chat = ChatPage(page, url).tap(*switches)

    def check(_=None):
        assert_accessible(page)
        assert_fits(page)

    check()
    check(chat.say("소변 볼 때 따갑고 열이 나요"))
    check(chat.describe("없어요"))
    check(chat.tap("추천"))
    check(chat.tap("예약하기", "초진"))
    check(chat.tap("오전 9:00").fill_form(born="20200309", phone="010").tap("다음"))
    check(chat.fill_form().tap("다음"))
    check(chat.tap("예약 확정"))
    check(chat.say("요즘 죽고 싶어요", "처음부터", HEART_ATTACK))
    check(chat.say("처음부터", "모기에 물렸어요", "35살", "처음부터", KNEE, "소개", "진료예약"))
    for opener in ("음성으로 입력", "대화 지우기"):
        check(chat.tap(opener))
        page.keyboard.press("Escape")

    link = manage_path(services, make_booking(services))
    start = "start=2027-01-06T10:00:00%2B09:00"
    for path in ("/privacy", link, f"{link}/move", f"{link}/move?{start}", f"{link}/cancel"):
        check(page.goto(url + path))
    assert page.evaluate("document.documentElement.dataset.text") == ("large" if switches else "normal")
