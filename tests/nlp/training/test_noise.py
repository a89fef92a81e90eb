import pytest

from annae_nlp.training.noise import in_other_register


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("목이 칼칼해요. 열도 나요ㅠㅠ", "목이 칼칼해. 열도 나ㅠㅠ"),
        ("오늘 뭐 해?", "오늘 뭐 해요?"),
        ("처방이 필요", "처방이 필요"),
        ("다이어트하고나서요요가 왔습니다", "다이어트하고나서요요가 왔습니다"),
    ],
)
def test_only_endings_change_register(text, other):
    assert in_other_register(text) == other
