"""Everything that Annae says in the chat. Annae is formal; buttons speak in the patient's voice."""

from annae_nlp.assessment import Urgency
from annae_nlp.text import MAX_CHARACTERS
from annae_server.refusals import EMERGENCY
from annae_server.schema import Status, Visit

# Opening and refusals

UNNAMED_CLINIC = "병원"
GREETING = (
    "안녕하십니까. {clinic}입니다.\nAI가 답변하며, 의사의 진단이 아닙니다. 위급하면 바로 119에 전화하십시오."
)
DEMO = "체험용 가상 병원입니다. 의료진과 예약은 실제가 아닙니다."
MENU = "어디가 불편하신지 적어 주시거나, 아래에서 골라 주십시오."
CONSULT, BOOK, DOCTORS, ABOUT = "진료상담", "진료예약", "의료진 안내", "소개"
MENU_NOTES = {
    CONSULT: "증상으로 진료과 찾기",
    BOOK: "날짜와 시간 고르기",
    DOCTORS: "선생님과 진료 일정",
    ABOUT: "진료 시간, 오시는 길",
}
PRIVACY = "개인정보 처리방침"
MY_BOOKINGS = "예약 확인·변경·취소"
RESTART, RETRY, BACK = "처음으로", "다시 시도", "이전 단계"
RESTARTED = "처음부터 다시 시작하겠습니다."
HELLO = "안녕하십니까."
WELCOME = "도움이 되었기를 바랍니다."
EMPTY = "메시지가 비어 있습니다. 내용을 적어 주십시오. " + EMERGENCY
TOO_LONG = f"메시지가 {MAX_CHARACTERS:,}자를 넘어 읽지 못했습니다. 나누어 보내 주십시오. " + EMERGENCY
MALFORMED = "메시지를 읽을 수 없습니다. 글자로 다시 보내 주십시오. " + EMERGENCY
TOO_FAST = "메시지가 너무 많아 방금 보내신 내용을 읽지 못했습니다. 1분 뒤에 다시 보내 주십시오. " + EMERGENCY
CROWDED = "지금은 접속이 많아 상담하실 수 없습니다. 잠시 후 다시 시도해 주십시오. " + EMERGENCY
FAILED = "오류가 생겨 방금 보내신 내용을 처리하지 못했습니다. " + EMERGENCY
STATE_LOST = "이전 대화가 만료되어 새로 시작합니다. 이미 확정된 예약은 그대로 유지됩니다."
STALE_CHOICE = "지금은 고르실 수 없는 항목입니다. " + EMERGENCY
MASKED = "주민등록번호는 받지 않습니다. 입력하신 번호는 지웠습니다."
NOT_UNDERSTOOD = "죄송합니다. 말씀을 이해하지 못했습니다. {desk} " + EMERGENCY
OFF_TOPIC = "저는 증상에 맞는 진료과 안내와 예약을 도와드립니다. {desk} " + EMERGENCY
KOREAN_ONLY = "This chat reads only Korean. In an emergency, call 119."
NO_HURRY = "천천히 하셔도 됩니다."
NOTED = "알겠습니다."
WHO_ANSWERS = (
    "저는 사람이 아닌 AI 안내 도우미입니다. 증상을 적어 주시면 알맞은 진료과를 찾아 예약까지 도와드립니다."
)
NO_MEDICAL_ADVICE = "병명이나 약은 제가 알려 드릴 수 없습니다. 진료 때 의료진에게 물어봐 주십시오."
WHAT_TO_BRING = (
    "오실 때 신분증을 꼭 가져오십시오. 금식이나 서류처럼 따로 준비하실 것은 병원에 확인해 주십시오."
)
MAY_CHANGE_LATER = "예약하신 뒤에도 예약 페이지에서 시간을 바꾸거나 취소하실 수 있습니다."
# By whether the clinic sends texts.
TEXTS = {
    True: "예약이 확정되면 안내 문자를 보내 드립니다.",
    False: "안내 문자는 보내 드리지 않습니다. 예약이 확정될 때 나오는 링크를 보관해 주십시오.",
}
ONE_AT_A_TIME = "예약은 한 번에 하나씩 받습니다. 먼저 하나를 마치시면 이어서 도와드리겠습니다."
ASK_DESK = "자세한 문의는 병원({phone})으로 전화해 주십시오."
ASK_DESK_WITHOUT_PHONE = "자세한 문의는 병원 접수처로 해 주십시오."
CALL_CLINIC = "병원에 전화하기"
CLINIC_PHONE = "병원 전화: {phone}"

# Symptoms

ASK_SYMPTOM = "어디가, 언제부터, 어떻게 불편하십니까?\n예: 사흘 전부터 오른쪽 무릎이 붓고 아파요"
ANSWER_FIRST = "예약에 앞서 이 질문에 답해 주십시오."
CASE_FULL = "말씀이 길어져 앞의 내용은 더 기억하지 못합니다. 중요한 증상은 다시 적어 주십시오."
LEVELS = {
    Urgency.CALL_119: (
        "지금 바로 119에 전화하십시오",
        "생명이 위험한 응급 상황일 수 있습니다. 예약을 기다리거나 직접 운전하지 마십시오.\n"
        "의식과 호흡이 없으면 119의 안내에 따라 가슴 압박을 시작하십시오.",
    ),
    Urgency.EMERGENCY_ROOM: (
        "지금 응급실로 가십시오",
        "예약을 기다리면 위험할 수 있습니다. 119에서 의료 상담과 문을 연 병원 안내도 받으실 수 있습니다.",
    ),
    Urgency.WITHIN_24H: (
        "오늘이나 내일 진료를 받으십시오",
        "미루면 나빠질 수 있는 증상입니다. 빠르게 심해지면 기다리지 말고 응급실로 가십시오.",
    ),
    Urgency.ROUTINE: (
        "예약하고 진료를 받아 보십시오",
        "말씀하신 내용에서는 응급 신호를 찾지 못했습니다. "
        "고열이 나거나 눈에 띄게 심해지면 그날 진료를 받으십시오.",
    ),
    Urgency.SELF_CARE: (
        "집에서 쉬며 지켜보셔도 됩니다",
        "대개 며칠 안에 나아지는 증상으로 보입니다. 3일이 지나도 낫지 않으면 진료를 받으시고, "
        "고열이 나거나 점점 심해지면 그날 바로 오십시오.",
    ),
}
WATCH_FOR = "이럴 때는 바로 119에 전화하십시오: {signs}"
ALWAYS_DANGEROUS = "숨쉬기 힘들거나 의식이 흐려질 때"
ON_THE_WAY = "이동이 어렵거나 가는 중에 나빠질 때"
LOW_MOOD = "마음이 많이 힘드실 때는 109나 1577-0199에서 24시간 상담하실 수 있습니다."
UNSURE = "위험 신호가 있는지 확실하지 않으시면 119에서 24시간 의료 상담을 받으실 수 있습니다."
NO_DIAGNOSIS = "AI의 안내이며 의사의 진단이 아닙니다."
REASONS = "판단 근거: {reasons}"
CALL_119, CALL_109 = "119 전화하기", "109 상담 전화하기"
FIND_EMERGENCY_ROOM = "문을 연 응급실 찾기"
FIND_OPEN_CLINIC = "문을 연 병원 찾기"
E_GEN = "https://www.e-gen.or.kr"
CRISIS_TITLE = "혼자 견디지 않으셔도 됩니다"
CRISIS = (
    "많이 힘드셨겠습니다. 말씀해 주셔서 고맙습니다.\n"
    "자살예방 상담전화 109에서 24시간 상담사와 이야기하실 수 있습니다. 가족이나 지인이 걱정되실 때도 "
    "전화하실 수 있습니다. 가능하면 믿을 만한 분과 함께 계십시오.\n"
    "이미 다쳤거나 약을 먹었거나 지금 위험하다면 119에 먼저 전화하십시오."
)
CRISIS_IN_DANGER = "혼자 안전하게 있기 어려우시면 지금 응급실에서 도움을 받으십시오."
CRISIS_REASON = "자살·자해를 암시하는 표현"
NOBODY_READS = "이 대화는 직원이 실시간으로 읽지 않으며, 제가 대신 신고해 드릴 수 없습니다."
IF_MISREAD = "제가 잘못 이해했다면 아래의 ‘잘못 이해했어요’를 눌러 주십시오."
MISREAD, BOOK_ANYWAY = "잘못 이해했어요", "진료 예약도 하고 싶어요"
GOING_ON = (
    "알겠습니다. 안내를 이어가겠습니다.\n이 대화는 직원이 실시간으로 읽지 않습니다. "
    "조금이라도 위급하다고 느끼시면 예약을 기다리지 말고 {numbers}에 전화하십시오."
)
STILL_WORRYING = "앞서 말씀하신 내용은 여전히 걱정됩니다. 위급하면 예약을 기다리지 말고 119에 전화하십시오."
NUMBERS_IN_A_CRISIS = "109나 119"
DISMISSED = "응급 안내를 받은 뒤 환자가 예약을 이어감"

SUGGESTED = "예약하실 진료과를 눌러 주십시오."
BECAUSE = "{words} 같은 표현을 보고 골랐습니다."
STILL_VAGUE = "말씀만으로는 진료과를 좁히기 어렵습니다."
TWO_COMPLAINTS = "서로 다른 두 증상으로 보여 진료과를 각각 안내해 드립니다."
BOOKING_IS_OPTIONAL = "원하시면 진료를 예약하실 수 있습니다."
NOT_HERE = "저희 병원에는 {specialty} 진료가 없습니다. 가까운 다른 병원을 이용해 주십시오."
INSTEAD = "저희 병원에는 {specialty} 진료가 따로 없어 {department}에서 먼저 보실 수 있습니다."
FITTING = "알맞은 진료과: {specialties}"
BEST, SECOND_COMPLAINT = "추천", "다른 증상"
OTHER_DEPARTMENT, RESUME = "다른 진료과 보기", "하던 예약 계속하기"

# Doctors and times

ASK_DEPARTMENT = "어느 진료과를 찾으십니까? 잘 모르시면 증상을 적어 주십시오."
ASK_BRANCH = "내과는 분야별로 나뉘어 있습니다. 어느 분야를 찾으십니까? 잘 모르시면 증상을 적어 주십시오."
ASK_WHICH = "어느 진료과로 예약하시겠습니까? 잘 모르시면 증상을 적어 주십시오."
NO_SUCH_DOCTOR = "말씀하신 성함의 의료진을 찾지 못했습니다."
BOOK_ANEW = "진료과나 의료진을 바꾸시려면 새로 예약하신 뒤에 기존 예약을 취소해 주십시오."
NO_DEPARTMENTS = "아직 온라인 예약을 받지 않습니다."
GONE = "고르신 진료과나 의료진은 지금 예약을 받지 않습니다."
EXTERNAL = "{department} 예약은 별도 창구에서 받습니다."
EXTERNAL_PAGE, EXTERNAL_CALL = "예약 페이지 열기", "전화로 예약하기"
ASK_DOCTOR = "{department} 의료진입니다."
SOONEST_FIRST = "예약이 빠른 순서로 보여 드립니다."
DOCTOR = "{name} 선생님"
WITH_DOCTOR = "{name} 선생님으로 예약을 도와드리겠습니다."
ANY_DOCTOR = "아무 선생님이나"
SAME_DOCTOR = "같은 선생님으로 ({name})"
SOONEST = "가장 빠름"
EARLIEST = "{when}부터 가능"
FULLY_BOOKED = "지금은 예약할 수 있는 시간이 없습니다."
TOO_LATE_TITLE = "더 빨리 진료받으셔야 합니다"
NONE_SOON = "오늘이나 내일 예약할 수 있는 시간이 없습니다."
CHOSE_LATE = "고르신 시간은 내일보다 늦습니다."
GO_ELSEWHERE = (
    "기다리지 마시고 가까운 다른 병원에서 진료를 받으십시오. 문을 연 곳은 119에서도 안내해 드립니다."
)
ASK_VISIT = "저희 병원 {department}에는 처음 오십니까?"
WISH_NOTED = "시간은 말씀하신 때로 찾아보겠습니다."
TAKEN_AS_FIRST = "확실하지 않으시면 초진으로 예약해 드리겠습니다."
VISIT_CHOICES = {Visit.FIRST: "처음이에요 (초진)", Visit.RETURN: "진료받은 적 있어요 (재진)"}
VISITS = {Visit.FIRST: "초진", Visit.RETURN: "재진"}
ASK_TIME = "날짜와 시간을 골라 주십시오. ‘내일 오후’처럼 적으셔도 됩니다."
NOT_THEN = "말씀하신 때에는 빈 시간이 없어, 예약할 수 있는 다른 시간을 보여 드립니다."
IS_FREE = "{when}에 예약하실 수 있습니다."
SEOUL_TIME = "{day} · 한국 시간"
TODAY, TOMORROW = "오늘", "내일"
MONTH, DAY, WEEKDAY = "{month}월", "{day}일", "{weekday}요일"
EARLIER_DAYS, LATER_DAYS = "앞 날짜 보기", "다음 날짜 보기"
OTHER_DOCTOR, OTHER_TIMES = "다른 선생님 보기", "다른 시간 보기"
TAKEN = "죄송합니다. {reason} 가까운 시간을 골라 주십시오."
KEPT_OLD_TIME = "기존 예약은 그대로 유지됩니다."

# Details

ASK_NAME = "진료받으실 분의 성함을 적어 주십시오."
FORM = "진료받으실 분의 정보를 적어 주십시오. 가족을 대신해 예약하셔도 됩니다."
ASK_PHONE = "연락받으실 전화번호를 적어 주십시오. 예: 010-1234-5678"
ASK_BIRTH_DATE = "진료받으실 분의 생년월일 8자리를 적어 주십시오. 예: 19550309"
ASK_GUARDIAN_NAME = "만 14세 미만은 보호자의 동의가 필요합니다. 보호자 성함을 적어 주십시오."
ASK_GUARDIAN_PHONE = "보호자 전화번호를 적어 주십시오."
SAME_PATIENT = "같은 분이에요 ({name})"
CHECK_NAME, NAME_IS_RIGHT, NAME_IS_WRONG = "성함이 ‘{name}’ 맞으십니까?", "네, 맞아요", "아니요"
ONE_NAME = "한 분씩 예약해 드립니다. 먼저 예약하실 분의 성함만 적어 주십시오."
WRONG_PHONE = "전화번호의 자릿수가 맞지 않습니다. 0으로 시작하는 번호를 끝까지 적어 주십시오."
WRONG_BIRTH_DATE = "날짜를 읽지 못했습니다. 태어나신 해, 월, 일이 모두 맞는지 확인해 주십시오."
ABOUT_DETAILS = (
    "접수할 때 본인을 확인하고, 일정이 바뀌면 연락드리는 데 씁니다. "
    "성함과 생년월일은 신분증에 적힌 대로, 전화는 가족의 번호를 적으셔도 됩니다."
)
NEEDS_MOBILE = "인증 문자를 받으실 휴대전화 번호를 적어 주십시오."
ASK_CONSENT = "{title}\n{wording}\n동의하십니까?"
AGREE, DISAGREE = "동의합니다", "동의하지 않습니다"
ABOUT_CONSENT = "아래 내용에 동의하시는지 여쭙는 것입니다. 자세한 내용: {origin}/privacy"
SAY_IF_AGREED = "동의하시면 ‘동의합니다’라고 답해 주십시오."
CONSENT_NEEDED = "동의하지 않으시면 온라인으로는 예약하실 수 없습니다. 병원으로 전화해 주십시오."
TRAINING_NEEDS_HEALTH = "이 항목은 건강정보 수집·이용에도 동의하셔야 선택하실 수 있습니다."
REVIEW = "예약 내용을 확인해 주십시오"
ASK_CONFIRM = "아직 예약되지 않았습니다. 이대로 예약하시겠습니까?"
ASK_WHAT_TO_CHANGE = "아직 예약되지 않았습니다. 무엇을 바꾸시겠습니까?"
CONFIRM, CHANGE_TIME, CHANGE_DETAILS = "예약 확정", "시간 바꾸기", "정보 고치기"
SHARED = {True: "의료진에게 전달", False: "전달하지 않음"}
BORN = "{born.year}년 {born.month}월 {born.day}일 (만 {age}세)"
ASK_CODE = "{phone} 번호로 오는 문자의 인증번호 6자리를 적어 주십시오. 여러 번 받으셨다면 마지막 것입니다."
RESEND = "인증번호 다시 받기"
ABANDONED = "진행 중이던 예약을 그만두었습니다. 새로 접수된 예약은 없습니다."

# Bookings

WHEN, DEPARTMENT, WHO_SEES, PATIENT, BIRTH_DATE = "일시", "진료과", "의료진", "환자", "생년월일"
PHONE, GUARDIAN, SYMPTOMS, CODE = "전화", "보호자", "증상 내용", "예약 번호"
ADDRESS, HOURS, PARKING, LOCATION = "주소", "진료 시간", "주차", "위치"
BOOKED, MOVED = "예약이 확정되었습니다", "예약이 변경되었습니다"
UPCOMING, PAST = "예약되어 있습니다", "지난 예약입니다"
STRANDED = "예약하신 시간에 진료받지 못하실 수 있습니다"
MOVE_OR_CALL = (
    "예약하신 뒤에 진료 일정이 바뀌었습니다. 오시기 전에 시간을 변경하시거나 병원으로 전화해 주십시오."
)
CLOSED = {
    Status.ARRIVED: "접수되었습니다",
    Status.DONE: "진료를 마쳤습니다",
    Status.CANCELLED: "예약이 취소되었습니다",
}
BRING_ID = "오실 때 신분증을 꼭 가져오십시오."
KEEP_LINK = "예약을 확인·변경·취소하는 링크는 따로 보관하시고, 다른 사람에게 알려 주지 마십시오."
WILL_TEXT = "안내 문자도 보내 드립니다."
MANAGE, CALENDAR = "예약 페이지 열기", "달력에 추가"
CALENDAR_TITLE = "{clinic} 진료 예약"
ANYTHING_ELSE = "더 도와드릴 일이 있으십니까?"
FAREWELL = "이용해 주셔서 고맙습니다. 필요하시면 언제든 다시 말씀해 주십시오."
FOR_A_RELATIVE = "가족 예약하기"
NO_BOOKINGS = "변경하거나 취소할 수 있는 예약이 없습니다."
USE_LINK = "예약하실 때 받으신 링크를 여시거나 여기에 붙여 넣어 주십시오."
# By whether the clinic sends texts.
WITHOUT_LINK = {
    True: "링크가 없으시면 휴대전화 번호로 찾으실 수 있습니다.",
    False: "링크가 없으시면 병원으로 전화해 주십시오.",
}
UNKNOWN_LINK = "이 링크의 예약을 찾을 수 없습니다. 주소를 다시 확인하시거나 병원으로 전화해 주십시오."
NO_LOOKUP = "다른 사람이 볼 수 없도록, 성함이나 번호만으로는 예약을 찾아 드리지 않습니다."
FIND_BY_PHONE = "휴대전화 번호로 찾기"
ASK_RECOVERY_PHONE = "예약하실 때 쓰신 휴대전화 번호를 적어 주십시오. 문자로 본인 확인 후 찾아 드립니다."
ASK_ERRAND = "무엇을 도와드릴까요?"
MOVE, CANCEL = "시간 변경", "예약 취소"
ASK_CANCEL = "{when} 예약을 취소하시겠습니까?"
YES_CANCEL, KEEP_BOOKING = "네, 취소할게요", "아니요, 그대로 둘게요"
ASK_MOVE = "예약 시간을 변경하시겠습니까?\n지금 예약: {old}\n바꿀 시간: {new}"
YES_MOVE = "네, 변경할게요"
UNCHANGED = "예약을 그대로 두었습니다."

# The clinic

CLOSED_ON_HOLIDAYS = "공휴일 휴진"
