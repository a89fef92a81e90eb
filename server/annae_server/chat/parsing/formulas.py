"""Messages that are a set formula from end to end, and so can say nothing of health.

Each verb is bound to its own noun, so that no other sentence can be spelled from the parts:
내일 가고 싶어요 is a formula and 나도 가고 싶어요 is not. A missing formula costs at worst a false alarm.
"""

import re

from annae_server.chat.parsing.answers import agrees_to_book, says_the_same
from annae_server.chat.parsing.intents import SPECIALTY_NAME, letters

_PARTICLE = "(?:으로|에는|에|로|을|를|은|는|도)?(?:좀)?"
_POLITE = "(?:이?요|이에요|예요|입니다)?"
_WOULD_LIKE = "(?:고싶(?:어요|습니다|은데요?)|려고요|려고합니다|려는데요)"
_DO = (
    f"(?:하{_WOULD_LIKE}|할[게래께]요?|해(?:주세요|줘요?|요)|합니다"
    "|부탁(?:해요|드려요|드립니다)|가능(?:한가요|해요)|되나요)"
)
_WHEN = (
    r"(?:오늘|내일|모레|(?:이번|다음)[주달]|[월화수목금토일]요일|주말|오전|오후|아침|점심|저녁"
    r"|\d{1,2}[월일분]|\d{1,2}시반?)"
    f"(?:쯤)?{_PARTICLE}"
)
_WHO = f"(?:(?:엄마|아빠|어머니|아버지|아이|가족){_PARTICLE}|제|내)"
_ERRAND = "(?:예약|접수|취소|변경|확인|조회)"
_VISIT = f"(?:{_WHEN}|(?:{SPECIALTY_NAME}|내과|진료|예약한거|예약|시간|날짜){_PARTICLE})"
_CHANGE = f"(?:(?:바꾸|옮기|미루){_WOULD_LIKE}|(?:바꿀|옮길|미룰)[게래]요|(?:바꿔|옮겨|미뤄)(?:주세요|줘요?))"

_REQUEST = re.compile(
    f"{_WHO}?{_VISIT}*{_ERRAND}{_PARTICLE}(?:{_DO}|{_POLITE})"
    f"|{_VISIT}+(?:{_CHANGE}|{_DO}|{_POLITE})"
    f"|{_VISIT}*진료{_PARTICLE}[받보]{_WOULD_LIKE}"
    f"|(?:아무(?:선생님이나|나|때나)|(?:제일|가장)빠른(?:시간|날)|초진|재진|처음(?:부터|으로)?|뒤로){_POLITE}"
    f"|(?:병원)?(?:주소|위치|전화번호|진료시간|주차장?){_PARTICLE}(?:{_DO}|알려주세요|어디예요|{_POLITE})"
    f"|(?:{_WHEN})?몇시(?:까지|부터)(?:진료)?(?:해요|하나요|하세요)"
    "|(?:문자|링크)[를가]?(?:지웠|삭제했|잃어버렸|못찾겠|안왔|없)(?:어요|습니다|는데요)"
    "|(?:응급)?아니에요|잠[깐시]만요|아니[요오]|아뇨|없어요|없습니다|몰라요|(?:잘)?모르겠어요|안녕하세요|감사합니다|고맙습니다|고마워요"
)
_WHILE_BOOKING = re.compile(f"(?:{_WHEN})+(?:가{_WOULD_LIKE}|갈[게래]요)|(?:안|그만|나중에|다음에)할[래게]요")
# Longer than any formula, and short enough that trying every reading is quick.
_LONGEST = 40


def is_formula(text: str, *, while_booking: bool) -> bool:
    """내일 갈게요 names a time only to someone who is choosing one."""
    words = letters(text)
    if len(words) > _LONGEST:
        return False
    return bool(
        agrees_to_book(text)
        or _REQUEST.fullmatch(words)
        or (while_booking and (_WHILE_BOOKING.fullmatch(words) or says_the_same(text)))
    )
