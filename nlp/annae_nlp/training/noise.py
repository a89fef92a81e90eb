"""Makes training texts as untidy as real ones. Spacing needs no noise: the model never sees a space."""

import random
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from annae_nlp.training.examples import own_rows

# Letters that sound alike or sit together on the keyboard: initials, vowels, finals.
_CONFUSED = [
    *["ᄀᄁᄏ", "ᄃᄄᄐᄌ", "ᄇᄈᄑ", "ᄉᄊ", "ᄌᄍᄎ", "ᄂᄋᄅᄆ"],
    *["ᅢᅦᅤᅨ", "ᅫᅬᅰ", "ᅥᅩᅡ", "ᅭᅧᅲ", "ᅳᅮ", "ᅵᅴᅡ"],
    *["ᆻᆺᆮᇀ", "ᆭᆫᆼᆷ", "ᆨᆩ", "ᇁᆸᆹ"],
]
_CONFUSED_WITH = {letter: group.replace(letter, "") for group in _CONFUSED for letter in group}
_FIRST_FINAL = "ᆨ"
_ENDING = "[어아해워와봐네데려져쳐겨여셔켜나가파퍼라러서써돼지래까]"
_POLITE_ENDING = re.compile(rf"(?<={_ENDING})요(?![가-힣])")
_PLAIN_CLOSE = re.compile(rf"(?<={_ENDING})(?=[^가-힣]*$)")


def with_typos(text: str, rng: random.Random) -> str:
    syllables = list(text)
    for place in rng.choices(range(len(text)), k=1 + len(text) // 25):
        letters = list(unicodedata.normalize("NFD", syllables[place]))
        at = rng.randrange(len(letters))
        if len(letters) == 3 and letters[at] >= _FIRST_FINAL and rng.random() < 0.4:
            del letters[at]
        elif others := _CONFUSED_WITH.get(letters[at]):
            letters[at] = rng.choice(others)
        syllables[place] = unicodedata.normalize("NFC", "".join(letters))
    return "".join(syllables)


def in_other_register(text: str) -> str:
    """Swaps polite and plain speech (반말). Chatter is mostly plain, which must not mark it as chatter."""
    plain = _POLITE_ENDING.sub("", text)
    return plain if plain != text else _PLAIN_CLOSE.sub("요", text)


def cropped(text: str, rng: random.Random) -> str:
    words = text.split()
    length = rng.randint(1, max(1, len(words) - 1))
    start = rng.randint(0, len(words) - length)
    return " ".join(words[start : start + length])


class Asides:
    """Model-written clauses that change nothing: courtesies, and symptoms that are denied or over."""

    def __init__(self) -> None:
        rows = list(own_rows(Path(__file__).with_name("asides.tsv")))
        self.texts = [row["text"] for row in rows]
        self._neutral = [row for row in rows if not row["denies"]]
        self._denials = [row for row in rows if row["denies"]]

    def with_chatter(self, text: str, rng: random.Random) -> str:
        return self._joined(text, rng.choice(self._neutral))

    def with_denial(self, text: str, specialties: Collection[str], rng: random.Random) -> str:
        """Dangerous texts get denials as often as harmless ones, so that a denial never means safe."""
        denial = rng.choice(self._denials)
        contradicts = any(specialty in specialties for specialty in denial["denies"].split())
        return text if contradicts else self._joined(text, denial)

    @staticmethod
    def _joined(text: str, aside: dict[str, str]) -> str:
        return f"{aside['text']} {text}" if aside["place"] == "before" else f"{text} {aside['text']}"
