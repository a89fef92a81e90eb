"""Typed answers to Annae's own questions."""

import re

from annae_server.chat.parsing.intents import CHANGE, Intent, beyond_request, letters
from annae_server.schema import Visit

_AFFIRMING = (
    "네|예|넵|넹|응|ᄋᄋ|ᄋᄏ|yes|ok|오케이|그래|그럼요|그러세요|그러죠|그럽시다|물론|좋아|좋네|좋습니다|맞아|맞네|맞습니다"
    "|동의|확정|확인|진행|그렇게|이대로"
)
# These take up an offer. They are no answer to a question of fact, nor a consent.
_TAKING = "알겠어|알겠습니다|알았어|그럼(?!요)|(?:[그이](?:걸|거|시간|분|선생님|쪽)|거기)으?로"
_ENDING = (
    "(?:해요|합니다|할[게께래]요?|함|해주세요|해줘요?|하기|하죠|하지요|이요|이죠|입니다|부탁(?:해요|합니다|드려요|드립니다))?"
    "(?:감사합니다|고맙습니다|고마워요)?"
)
_YES = re.compile(f"(?:(?:{_AFFIRMING})요?)+{_ENDING}")
_ACCEPTS = re.compile(f"(?:(?:{_AFFIRMING}|{_TAKING})요?)+{_ENDING}")
_NO = re.compile(
    r"아니[요오]?|아뇨|아닙니다|아니에요|no|ᄂᄂ|비동의|거부"
    r"|(?:아니[요오]?|아뇨)(?:됐어요|됐습니다|괜찮아요|괜찮습니다)"
    r"|(?:아니[요오]?|아뇨)?(?:[그이]건)?"
    r"(?:싫(?:어요?|습니다|은데요?)|안할[래게]요?|안돼요|(?:동의|취소)(?:안|못|하지않).{0,5}|(?:그냥|그대로)+둘[게래]요)"
)
_UNSURE = re.compile(
    r"(?:잘|글쎄요?|저도)*(?:모르겠(?:어요?|는데요?|습니다|네요)|몰라요?|글쎄요?|기억이?잘?안나(?:요|는데요|네요)?)"
)
_MISREAD = re.compile(
    r"잘못(?:이해|알아|읽|입력|썼|눌|말)|오해|오타"
    r"|(?:응급(?!실|차|처치)|위급|그런뜻|그게|그런게|그런거).{0,5}(?:아니|아닙|아냐|않)"
    r"|^(?:아니[에예]요|아닙니다|아닌데요)$"
)
# 위급한 거 아니에요? fears that it is, and 오해가 아니에요 insists.
_NO_DENIAL = re.compile(
    r"[?\uff1f]|않[나을습]?[까나]|아니[죠겠]|아닙니까|(?:오해|오타|잘못.{0,4}[게건])[가는]?아[니닙]"
)
_CORRECTION = re.compile(
    r"(?:아니[요오고]?|아뇨|그게 아니[라고])[ ,.]+(?:그게 아니[라고] )?(.+)|\S+ (?:말고|아니라|아니고) (.+)"
)
_VISITS = {
    Visit.FIRST: re.compile(r"초진|처음|첫|(?:다른|딴)(?:병원|데|곳)"),
    Visit.RETURN: re.compile(r"재진|다[니닌녔녀]|[온본은간]적|[왔갔봤]|받았|전에|작년|[지저]난?번"),
}
_NOT_SO = re.compile("아니|아닙|없|안[가와왔갔다받해]")
_ORDINAL = re.compile(r"(?:([1-9])번(?:째)?|(첫|두|세|네)번째)(?:거|것|분|선생님)?(?:이?요|[으]?로.{0,5})?")
_ANY_DOCTOR = re.compile(r"아무(?:선생|의사|원장|분|나|한테|라도)|누구(?:든|라도)|상관없|^추천해")
_SOONEST = re.compile(r"빠른|빨리|아무때나|아무시간|^아무거나|^알아서")
_DETAILS = {"name": "이름|성함", "phone": "(?<!인증)번호|연락처", "birth_date": "생년월일|생일"}
_OTHER_DETAILS = re.compile(
    rf"(?:{'|'.join(_DETAILS.values())}|정보).{{0,6}}(?:틀|잘못|수정|고[치칠쳐]|{CHANGE})"
    rf"|^(?:전화)?(?:{'|'.join(_DETAILS.values())}|정보)이?요?$"
)
_SAME = re.compile(
    r"(?:네|예)?(?:(?:위|아까|방금|앞)(?:와|과|랑|하고)|번호[는도]?)*"
    r"(?:똑?같(?:아요|습니다|음|은(?:번호|사람|분)(?:이?요|이에요|예요|입니다)?)|동일(?:해요|합니다)?)"
)
_SAME_DOCTOR = re.compile(r"(?:같은|아까그?|방금그?)(?:선생|의사|원장|(?:진료)?과)")
_ABOUT_DETAILS = re.compile(
    r"^왜|왜(?:필요|물어|적어|알려)|꼭.{0,6}(?:해야|적어야|써야|필요)|[음양]력|(?:전화|폰|번호)[가는이]?없"
    r"|번호로.{0,3}[되돼]"
)
_NOTHING_MORE = re.compile(
    r"(?:아니[요오]|아뇨|이제)?(?:없어요|없습니다|됐어요|됐습니다|괜찮아요|괜찮습니다|끝)"
)
# A denial, a doubt or an "also" answers or adds; it replaces nothing.
_NO_REPLACEMENT = re.compile(r"^아니[요오]|^아뇨|\S[도만] |없|않|안 |괜찮|몰라|모르")


def parse_yes_no(text: str) -> bool | None:
    words = letters(text)
    if _NO.fullmatch(words):
        return False
    return True if _YES.fullmatch(words) else None


def opens_with_no(text: str) -> bool:
    return text.startswith(("아니요", "아니오", "아뇨"))


def accepts(text: str) -> bool:
    """A yes, or 그걸로 해 주세요."""
    return _ACCEPTS.fullmatch(letters(text)) is not None


def is_unsure(text: str) -> bool:
    return _UNSURE.fullmatch(letters(text)) is not None


def agrees_to_book(text: str) -> bool:
    """예약해 주세요 is a yes only where booking is the question. It neither cancels nor consents."""
    return _ACCEPTS.fullmatch(letters(text).replace("예약", "네")) is not None


def parse_visit(text: str) -> Visit | None:
    words = re.split("아니[고라]|말고", letters(text))[-1]
    named = next((visit for visit, pattern in _VISITS.items() if pattern.search(words)), None)
    if named and _NOT_SO.search(words.removeprefix("아니")):
        return Visit.RETURN if named is Visit.FIRST else Visit.FIRST
    return named


def named_visit(text: str) -> Visit | None:
    """Where nobody has asked, only 초진 and 재진 themselves count."""
    return parse_visit(text) if "초진" in text or "재진" in text else None


def parse_position(text: str) -> int | None:
    """Which of the offered choices 2번 or 첫 번째 means, counted from 0."""
    found = _ORDINAL.fullmatch(letters(text))
    if not found:
        return None
    return int(found[1]) - 1 if found[1] else "첫두세네".index(found[2])


def parse_correction(text: str) -> str | None:
    """What is meant instead: 무릎이요, in 아니 무릎이요 or 허리 말고 무릎이요."""
    found = _CORRECTION.fullmatch(text)
    return (found[1] or found[2]) if found else None


def takes_back(text: str) -> bool:
    """아니 무릎이요 replaces the complaint; 아니요, 열만 나요 and 아니 기침도 나요 do not."""
    return parse_correction(text) is not None and not _NO_REPLACEMENT.search(text)


def confirms(text: str, errand: Intent) -> bool:
    """Whether 취소할게요 or 네 바꿔 주세요 says yes to that very question, with no ifs."""
    verb = "취소" if errand is Intent.CANCEL else CHANGE
    ending = "(?:할게요|할께요|할래요|합니다|해요|해줘|해?주세요|게요|요)?"
    return re.fullmatch(f"(?:네|예)?(?:예약을?)?{verb}{ending}", letters(text)) is not None


def says_misread(text: str) -> bool:
    return _MISREAD.search(letters(text)) is not None and not _NO_DENIAL.search(text.replace(" ", ""))


def wants_any_doctor(text: str) -> bool:
    return _ANY_DOCTOR.search(letters(text)) is not None


def wants_soonest(text: str) -> bool:
    return _SOONEST.search(letters(text)) is not None


def wants_latest(text: str) -> bool:
    return re.search("마지막(?:시간|타임|거|걸|으로|요|$)|(?:제일|가장)늦[은게]", letters(text)) is not None


def wants_other_details(text: str) -> bool:
    return _OTHER_DETAILS.search(letters(text)) is not None


def details_named(text: str) -> list[str]:
    """The fields of `Details` that 번호가 틀렸어요 is about. Empty where it may be any of them."""
    words = letters(text)
    return [] if "보호자" in words else [name for name, said in _DETAILS.items() if re.search(said, words)]


def asks_about_consent(text: str) -> bool:
    return re.search("동의|개인정보", letters(text)) is not None


def asks_about_details(text: str) -> bool:
    return _ABOUT_DETAILS.search(letters(text)) is not None


def says_the_same(text: str) -> bool:
    return _SAME.fullmatch(letters(text)) is not None


def wants_same_doctor(text: str) -> bool:
    return _SAME_DOCTOR.search(letters(text)) is not None


def only_denies(text: str) -> bool:
    """그런 건 없고요 or 아뇨 잘 놀아요, said after the advice."""
    return opens_with_no(text) or bool(re.match("(?:그런|다른|딴).{0,4}없|없[어습고]|괜찮", letters(text)))


def tells_since_when(text: str) -> bool:
    return (
        re.search("부터|(?:[일주달년]|하루|이틀|사흘|며칠).{0,3}(?:됐|되었|째|넘)", letters(text)) is not None
    )


def wants_nothing_more(text: str) -> bool:
    return parse_yes_no(text) is False or _NOTHING_MORE.fullmatch(letters(text)) is not None


def is_only_about_the_visit(text: str) -> bool:
    """내일 오후에 갈게요 or 아무 선생님이나, but not 오늘 아침부터요 or 밤에 심해요."""
    return not beyond_request(text)
