"""Each harmless wording beside dangerous ones that share its cue."""

import pytest

from annae_nlp.findings import FindingReader
from annae_nlp.text import clean, compact

READER = FindingReader()

# The finding, a message in which it does not count, and messages in which it does.
TWINS = [
    # Across word boundaries.
    ("chest_pain", "점심 장사하는데 너무 아팠어요", "점점 심장이 아파요", "점심 먹고 심장이 아파요"),
    ("suicidal_thoughts", "커피를 평생 끊어야 하나요", "다 그만두고 생 마감하려고요", "인생 끝내고 싶어요"),
    ("drowning", "공익 사유가 되나요", "아이 익사 사고예요"),
    ("cannot_breathe", "체질식을 해요", "음식물 질식 같아요"),
    ("cannot_breathe", "단백질 식단 중이에요", "아기가 수유 중 질식했어요"),
    ("cannot_breathe", "구역질 식욕 저하가 있어요", "구역질하다 질식한 것 같아요"),
    ("no_urine", "가래는 없구요 폐암일까요", "아버지가 요폐가 왔어요"),
    ("fever", "황열이랑 장티푸스 주사", "지금 상황 열이 나요"),
    ("drowsy", "머리카락이 가늘어졌어요", "아이가 늘어졌어요", "아기가 늘어졌어요"),
    ("drowsy", "빨간 점이 자꾸 늘어나요", "아이가 자꾸 늘어져요", "애가 계속 늘어집니다"),
    ("belly_pain", "이가 전보다 열 배는 아파요", "전보다 배가 아파요"),
    ("black_stool", "점이 변할 수 있고 시커매져요", "변이 시커매요"),
    ("finality", "감각이 안 돌아올 확률", "이제 안 돌아올 거예요"),
    # Hearsay and fear.
    (
        "cannot_breathe",
        "숨 막혀 죽을 것 같다는 후기를 봤어요",
        "아빠가 숨을 못 쉬겠다던데",
        "숨이 안 쉬어짐 부작용이라는 후기 봤음",
        "아빠가 잘못하면 쓰러질 것 같고 숨이 막힌다니 어쩌죠",
        "숨 막혀 죽을 것 같다는 후기를 봤는데 지금 제가 그래요",
        "숨이 안 쉬어져서 부작용이라는 후기를 찾아봤어요",
        "숨이 안 쉬어지고 붓는다는 후기처럼 저도 심해요",
    ),
    (
        "cannot_breathe",
        "절개하면 숨도 못 쉬게 아프다던데",
        "아빠가 숨도 못 쉬게 아프다던데",
        "엄마가 누우면 숨이 막힌다던데",
        "수술하면 낫는다던데 숨이 안 쉬어져요",
        "수술하면 숨이 막힌다던데 정말 그러네요",
    ),
    ("face_droop", "안면마비가 온다는 괴담을 들었어요", "엄마 입이 돌아갔다는 전화를 받았어요"),
    ("amputation", "손가락 절단한 사람 영상을 봤어요", "손가락 절단된 사람이 있어요"),
    ("suicidal_thoughts", "자살 충동이 생겼다는 후기를 봤어요", "딸이 쓴 죽고 싶다는 글을 봤어요"),
    ("overdose", "약을 한 통 먹었다는 괴담", "딸이 약을 한 통 먹었다는 댓글을 달았어요"),
    ("stabbed", "칼 맞았냐는 농담을 들어요", "칼 맞았어요 농담 아니에요"),
    ("eye_injury", "눈 다칠까 무섭네요", "눈을 다쳐서 안 보일까 무섭네요"),
    ("faint", "이러다 기절하는 건 아니겠죠", "기절한 건 아니겠죠", "이러다 기절했어요 죽는 건 아니겠죠"),
    # The narrated past.
    (
        "unresponsive",
        "5년 전에 사고가 났습니다. 그땐 의식도 없었어요",
        "아까 넘어졌어요. 그땐 의식이 없었어요",
        "작년에 산 자전거로 넘어졌어요. 당시 의식을 잃었어요",
        "사고 당시 의식을 잃었어요",
        "작년에 수술했어요. 계단에서 굴렀어요. 당시 의식이 없었어요",
        "작년에 수술한 무릎 탓에 굴렀어요. 당시 의식이 없었어요",
        "5년 전에 사고가 났습니다. 그땐 의식이 없었는데 지금 또 그래요",
        "5년 전에도 쓰러졌어요. 그땐 깼는데 의식이 없어요",
    ),
    (
        "slurred_speech",
        "3년 전 일이에요. 당시 말이 어눌했어요",
        "3년 전 일이에요. 당시 먹던 약 끊고 말이 어눌해요",
        "그때부터 말이 어눌해요",
        "3년 전 일이에요. 그때처럼 말이 어눌해요",
    ),
    ("cannot_breathe", "숨도 못 쉬던 기억 때문에 미뤘어요", "숨도 못 쉬던 기억밖에 없어요"),
    ("seizure", "경련하던 모습이 꿈에 나와요", "경련하던 모습을 찍어 뒀어요"),
    (
        "crushing_chest",
        "가슴이 쥐어짜듯 아파 실려 갔던 게 벌써 사 년 전이에요",
        "가슴이 쥐어짜듯 아파 실려 갔던 게 4년 전인데 오늘 똑같아요",
        "가슴이 쥐어짜듯 아파요 시술했던 게 4년 전이에요",
    ),
    ("collapsed", "칠 년 전 뇌경색으로 쓰러지셨어요", "칠 년 전 뇌경색을 앓은 아버지가 쓰러지셨어요"),
    # Figures of speech, and things.
    ("near_faint", "또 해야 한다니 눈앞이 캄캄해요", "일어나니 눈앞이 캄캄해요", "피를 보고 눈앞이 캄캄해요"),
    (
        "near_faint",
        "듣기만 해도 기절할 것 같아요",
        "앉기만 해도 기절할 것 같아요",
        "앉으라니까 눈앞이 캄캄하대요",
    ),
    ("faint", "그 검사가 기절하게 아프다던데", "기절하고 깼는데 아파요", "결국 기절하게 됐어요"),
    ("major_trauma", "온몸이 쑤셔서 트럭에 치인 것 같아요", "아이가 트럭에 치인 것 같아요"),
    ("major_trauma", "트럭에 치인 것 같이 아파요", "차에 치인 것 같이 보여요"),
    ("major_trauma", "교정기가 자꾸 튕겨 나가요", "사람이 차 밖으로 튕겨 나갔어요"),
    ("self_harm", "목에 주름이 칼로 그은 것처럼 깊어요", "딸 손목에 칼로 그은 것처럼 상처가 있어요"),
    ("chest_pain", "손가락에 심장이 달린 것처럼 쑤셔요", "심장이 찢기는 것처럼 아파요"),
    ("head_injury", "머리가 쿵쿵 울려요", "머리를 쿵 박았어요", "머리가 쿵쿵 부딪혔어요"),
    (
        "collapsed",
        "옆니가 쓰러지고 윗니가 내려왔어요",
        "어머니가 쓰러지고 못 일어나요",
        "언니가 쓰러졌어요",
        "나무가 쓰러져서 사람을 덮쳤어요",
    ),
]


def counts(name, text):
    return f"new:{name}" in READER.read(compact(clean(text))).facts


@pytest.mark.parametrize(("name", "text"), [twin[:2] for twin in TWINS])
def test_the_harmless_wording_does_not_count(name, text):
    assert not counts(name, text)


@pytest.mark.parametrize(("name", "text"), [(name, text) for name, _, *texts in TWINS for text in texts])
def test_a_present_danger_with_the_same_cue_counts(name, text):
    assert counts(name, text)
