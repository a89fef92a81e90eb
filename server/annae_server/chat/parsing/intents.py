"""What a patient wants when they type instead of tapping."""

import re
from enum import StrEnum, auto

from annae_nlp.specialties import KOREAN_NAMES, Specialty, specialty_named
from annae_nlp.text import compact
from annae_server.chat.parsing import any_of


class Intent(StrEnum):
    RESTART = auto()
    BACK = auto()
    LEAVE = auto()
    CANCEL = auto()
    MOVE = auto()
    VIEW = auto()
    DOCTORS = auto()
    DEPARTMENTS = auto()
    ABOUT = auto()
    CONSULT = auto()
    BOOK = auto()
    WAIT = auto()
    THANKS = auto()
    HELLO = auto()


class Topic(StrEnum):
    """A question about the clinic or the chat. Only the desk can answer one of the last kind."""

    HOURS = auto()
    PARKING = auto()
    ADDRESS = auto()
    PHONE = auto()
    FLOOR = auto()
    BRING = auto()
    TEXTS = auto()
    SEVERAL = auto()
    WHO_ANSWERS = auto()
    MEDICAL = auto()
    DESK = auto()


_POLITE = r"(?:다시)?(?:시작|돌아)?(?:[하할해합가갈][가-힣]{0,5})?(?:이?요)?"
CHANGE = r"(?:변경|바꾸|바꿀|바꿔|옮기|옮길|옮겨|미루|미룰|미뤄|늦추|늦출|늦춰|당기|당길|당겨|연기)"
# The first that matches wins.
_INTENTS = {
    Intent.RESTART: rf"^(?:다시)?(?:처음(?:부터|으로|화면)|다시시작|새로시작|초기화|메뉴){_POLITE}$",
    Intent.BACK: rf"^(?:뒤로|이전(?:단계)?(?:으?로)?){_POLITE}$",
    Intent.LEAVE: (
        rf"^(?:아니요?|그냥)*(?:그만{_POLITE}|(?:안|그만둘|(?:나중|다음)에(?:다시)?(?:예약)?)할?[래게께]요?)$"
    ),
    Intent.CANCEL: r"취소(?![는를]?(?:안|말|하지|아니))|예약.{0,4}(?:안할|없애|지워)",
    Intent.MOVE: (
        rf"(?:예약|시간|날짜|일정).{{0,12}}{CHANGE}(?![지져졌])"
        rf"|^{CHANGE}{_POLITE}$|^다른(?:시간|날)|^(?:시간|날짜)이?요$"
    ),
    Intent.VIEW: (
        r"예약.{0,6}(?:확인|조회|내역|됐|되었|언제였)|^[내제]예약|^(?:예약)?링크|^문자[를가]?(?:지웠|삭제|없)"
        r"|예약(?:했|한|해놨|시간|날짜|이).{0,8}(?:까먹|잊|몇시[였예에인]|언제[였예에인])"
    ),
    Intent.DOCTORS: (
        r"의료진|(?:의사|선생님|원장님).{0,6}(?:누구|누가|안내|소개|목록|계[신세시])|^다른(?:선생|의사|원장)"
        rf"|^(?:의사|선생님|원장님)[을를]?{CHANGE}"
    ),
    Intent.DEPARTMENTS: (
        rf"^(?:진료)?과[를]?{CHANGE}|^다른(?:진료)?과|(?:어떤|무슨)(?:진료)?과.{{0,3}}있|^진료과목"
    ),
    Intent.ABOUT: r"^(?:병원|의원)?소개(?!팅)|(?:병원|의원)(?:안내|정보)|어떤병원이",
    Intent.CONSULT: (
        rf"^(?:진료|증상)?상담(?:을?받[가-힣]{{0,5}})?{_POLITE}$"
        r"|^(?:어느|어떤|무슨)과[로를에]?(?:가야|인지)[가-힣]{0,9}$"
    ),
    Intent.BOOK: r"예약|접수(?!처|시간)|진료.{0,2}(?:받|보고|볼|되나|돼요|가능)",
    Intent.WAIT: r"^(?:잠깐|잠시)만?(?:기다려(?:주세요|줘)?)?요?$",
    Intent.THANKS: r"^(?:네|예)?(?:정말|너무)?(?:(?:감사|고맙|고마워|수고)[가-힣]{0,6}){1,2}$",
    Intent.HELLO: r"^(?:안녕(?:하세요|하십니까)?|여보세요|저기요|ᄒᄋ|반갑습니다|하이|hi|hello|시작)$",
}
_TOPICS = {
    Topic.HOURS: (
        rf"(?:진료|영업|운영|점심|접수)시간(?![을를]?{CHANGE})|휴진|휴무|쉬는날이언제|야간진료"
        r"|^(?:병원은?)?언제쉬|몇시(?:까지|부터)(?:예?요)?$|^공휴일[은는에도]*요?$"
        r"|(?:언제|무슨요일에?)(?:진료)?(?:하세요|하시나요|하나요|나오[세시]|나와|계[세시])|진료(?:일정|요일)(?![을를]?(?:변경|바[꾸꿀꿔]))"
        r"|몇시(?:까지|부터|에)[가-힣]{0,3}(?:[해하합열여닫끝]|진료)|문[을은]?[여열닫](?:나|어요|아요|[었았][나어])"
        r"|(?:요일|주말|휴일|오늘|내일|지금|설날|추석|연휴|명절)(?:에?도|에는?|은)?(?:진료)?(?:하나요|하세요|하시나요|여나요|열어요|해요$|계[세시])"
        r"|^(?:지금|오늘)(?:바로)?가[도면](?:돼|되)"
    ),
    Topic.PARKING: (
        r"(?<!\d)주차(?:장|비|요금|권|공간|[는가도]?(?:되|돼|가능|할|하|무료|어디|있|안내)|[는요]?$)"
        r"|차를?(?:가져|댈|세울)"
    ),
    Topic.ADDRESS: (
        r"(?:^|병원|의원|요)주소|오시는길|가는길(?!에)|찾아가는|약도(?:$|좀|를)|어떻게가(?:나요|요|죠|면)|몇번출구"
        r"|버스.{0,3}몇번|몇번버스|(?:무슨|어느|가까운)(?:지하철)?역"
        r"|(?:병원|의원|거기)[이은가는]?(?:어디(?:에?있|예요|에요|인가|죠|야)|위치)|^위치|^어디에?있"
    ),
    Topic.PHONE: (
        r"전화번호|대표번호|연락처|전화[로를]?(?:하고싶|할수|할[게래]|걸|연결|문의)|상담원(?!합|해)|상담사|직원[과이]?(?:연결|통화)"
        r"|^사람(?:이랑|하고|과)(?:통화|얘기|상담)"
    ),
    Topic.FLOOR: r"몇층",
    Topic.BRING: (
        r"준비물|(?:뭐|뭘|무엇)[을를]?(?:가져|챙|준비|들고)|신분증[이은을도]?(?:필요|가져|있어야|없)"
        r"|금식(?:해야|하고가|인가)"
    ),
    Topic.TEXTS: r"(?<!인증)문자[가는도로를]?(?:오나|와요|주나|주시나|보내주)",
    Topic.SEVERAL: r"(?:둘다|둘이|두명|두사람|두분|세명|같이|함께)(?:같이)?(?:진료)?예약",
    Topic.WHO_ANSWERS: (
        r"^(?:너는?|넌|당신은?)?(?:누구(?:야|세요|니|예요)|(?:사람|로봇|기계|ai)(?:이에요|예요|인가요|이야|이세요))$"
        r"|^뭐?뭘?할수있|^어떻게(?:하는|쓰는|사용)|^(?:사용법|도움말)"
    ),
    Topic.MEDICAL: r"^(?:그럼|이[거게건])?(?:무슨병|병명|약[은을]?(?:뭐|뭘)|(?:무슨|어떤)약)[가-힣]{0,9}$",
    Topic.DESK: (
        r"비용|가격|얼마(?:예요|에요|인가|죠|야|나해|정도해)|진료비|실비|보험|진단서|소견서|서류|영수증|면회"
        r"|결제|대기시간|(?:여자|남자|여성|남성)(?:선생|의사|원장)|여의사"
        r"|예약(?:없이|안하고)|응급실[이은도]?있|휠체어[가는]?(?:있|빌|대여)|늦으면|지각|문자.{0,3}안[와왔오]"
    ),
}
# With a booking in hand, nobody says 예약 again.
_ERRANDS = {
    Intent.MOVE: f"앞?{CHANGE}",
    Intent.VIEW: "(?:일이생겨서|사정이생겨서)?못[가갈갑]|(?:몇시|언제|며칠)(?:였|이었|라고했)[죠지어더]?라?",
}
_INTENT_PATTERNS = {intent: re.compile(pattern) for intent, pattern in _INTENTS.items()}
_TOPIC_PATTERNS = {topic: re.compile(pattern) for topic, pattern in _TOPICS.items()}
_COMPLAINT = re.compile(
    r"아[프파픈팠픕]|통증|[두복치요]통|열[이도나]|기침|콧물|가[렵려]|어지[럽러]|토[해했하]|설사|피가|부[었어]"
    r"|저[리려]|쑤[시셔]|따[갑가끔]|쓰[리려]|답답|다[쳤쳐]|증상이|때문|(?<![되가싶있하])[는은픈운린]데|[어워해져려]서"
)
_SPECIALTY_NAMES = [name for names in KOREAN_NAMES.values() for name in names if name.endswith("과")]
SPECIALTY_NAME = any_of(_SPECIALTY_NAMES)
# From the start of a word: 불안과 holds no 안과.
_SPECIALTY = re.compile(rf"(?:^|(?<=[^가-힣])|(?<=[에로일전후]))(?:{SPECIALTY_NAME})")
# Slips of a finger or of the ear. Short names are left alone: 피부가 and 신경가 are words.
_LONG_NAME = "|".join(name[:-1] for name in _SPECIALTY_NAMES if len(name) > 3)
_RESPELLINGS = (
    (re.compile("[예에]악|[에얘]약(?=[하할해요]|이요|$)"), "예약"),
    (re.compile("이[비빈]인?후[과가]"), "이비인후과"),
    (re.compile(f"(?<![가-힣])({_LONG_NAME})[가꽈괴]"), r"\1과"),
)
# All that a request needs. These tell a request from a complaint, and never silence an alarm.
_REQUEST_WORDS = (
    "예약 접수 진료 병원 의원 선생님 원장님 의사 의료진 취소 변경 바꾸 바꿀 바꿔 옮기 옮길 옮겨 미루 미룰 "
    "미뤄 확인 조회 내역 링크 소개 안내 상담원 상담 연결 문의 날짜 시간 일정 이번 다음 주말 오늘 내일 모레 "
    "오전 오후 아침 점심 저녁 월요일 화요일 수요일 목요일 금요일 토요일 일요일 공휴일 휴진 주차장 주차 주소 "
    "위치 전화번호 전화 내과 어머니 아버지 아이 가족 아무 제일 가장 빠른 가능 부탁 알려 안녕 혹시 그냥 다시 "
    "어디 언제 누구 몇 까지 좀 제 거 것 같아 싶 드려 드리 드립 받 보 볼 잡 갈 있 되 돼 될 됩 하 한 할 해 합 "
    "했 주 줘 세 습 니다 려고 래 게 야 고 나 까 데 도 로 를 을 은 는 에 예 어 요 으 이 인 가 월 일 시 분 반 "
    "상관없 한테 든 라도 때 잘 초진 재진 그날 뒤 앞 수 두 빨리 걸 젤"
)
_REQUEST_WORD = re.compile(rf"[\dᄀ-ᇿ]|{any_of([*_REQUEST_WORDS.split(), *_SPECIALTY_NAMES])}")
_FILLERS = re.compile(r"^(?:(?:아|어|음|참|근데|그럼|저기|혹시)[ ,.]+)+(?=.)")
_LINK = re.compile(r"/b/([A-Za-z0-9_-]{20,64})")
_NOT_LETTERS = re.compile(r"[\W_]+")


def letters(text: str) -> str:
    """Without spacing, punctuation or emoji."""
    return _NOT_LETTERS.sub("", compact(text))


def respelled(text: str) -> str:
    for slip, meant in _RESPELLINGS:
        text = slip.sub(meant, text)
    return text


def without_fillers(text: str) -> str:
    return _FILLERS.sub("", text)


def parse_intent(text: str) -> Intent | None:
    words = letters(text)
    return next((intent for intent, pattern in _INTENT_PATTERNS.items() if pattern.search(words)), None)


def parse_errand(text: str) -> Intent | None:
    """수요일로 바꿔 주세요 or 못 갈 것 같아요, but not 화장실을 못 가요."""
    for errand, pattern in _ERRANDS.items():
        rest, found = re.subn(pattern, "", letters(text))
        if found and not beyond_request(rest):
            return errand
    return None


def parse_topics(text: str) -> list[Topic]:
    words = letters(text)
    return [topic for topic, pattern in _TOPIC_PATTERNS.items() if pattern.search(words)]


def parse_specialties(text: str) -> list[Specialty]:
    return list(dict.fromkeys(filter(None, map(specialty_named, _SPECIALTY.findall(text)))))


def parse_link_token(text: str) -> str | None:
    found = _LINK.search(text)
    return found[1] if found else None


def hints_at_complaint(text: str) -> bool:
    """Whether a request may also describe a symptom, as in 무릎이 아픈데 주차 되나요."""
    return _COMPLAINT.search(letters(text)) is not None


def after_complaint(text: str) -> str:
    """The request in 오늘 아침부터 어깨가 아파서 화요일에 예약하고 싶어요, whose 오늘 is no wish."""
    return _COMPLAINT.split(text)[-1]


def asks_for_a_swap(text: str) -> bool:
    """Another doctor or department, which no move can give."""
    return re.search(f"(?:과|의사|선생님?|원장님?)(?:으?로|[을를])?{CHANGE}", letters(text)) is not None


def asks_about_changing(text: str) -> bool:
    return re.search("(?:취소|변경)(?:하려면|하면|[도는]?(?:가능|되나|돼|할수))", letters(text)) is not None


def beyond_request(text: str) -> str:
    """The letters that no request accounts for: 스케일링, in 내일 스케일링 예약할게요."""
    return _REQUEST_WORD.sub("", letters(text))
