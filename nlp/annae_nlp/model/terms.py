"""Looks terms up by their hashes, all at once and in a tenth of the memory of a dictionary."""

from collections.abc import Iterable
from itertools import accumulate, chain

import numpy as np

from annae_nlp.model.features import Features, terms_by_morpheme
from annae_nlp.model.tokenizer import Morpheme


class TermIndex:
    """Python's hashes differ between processes, so an index is never stored.

    They have 64 bits: among 240,000 terms, an unknown one passes for a known one once in 10^14 look-ups.
    """

    def __init__(self, terms: Iterable[str]) -> None:
        hashes = np.fromiter(map(hash, terms), np.int64)
        # A hash's last bits name its bucket. A binary search would wait for memory at each of its steps.
        self._mask = (1 << len(hashes).bit_length()) - 1
        sizes = np.bincount(hashes & self._mask, minlength=self._mask + 1)
        self._starts, self._reach = (sizes.cumsum() - sizes).astype(np.int32), np.arange(sizes.max())
        self._numbers = (hashes & self._mask).argsort().astype(np.int32)
        self._hashes = hashes[self._numbers]

    def features(self, tokens: list[Morpheme]) -> Features:
        groups = list(terms_by_morpheme(tokens))
        bounds = list(accumulate(map(len, groups), initial=0))
        hashes = np.fromiter(map(hash, chain.from_iterable(groups)), np.int64, bounds[-1])
        places = self._starts.take(hashes & self._mask)[:, None] + self._reach
        found = np.flatnonzero(self._hashes.take(places, mode="wrap") == hashes[:, None])
        before = (found // len(self._reach)).searchsorted(bounds).astype(np.int32)
        return Features(self._numbers.take(places.take(found), mode="wrap"), before[1:] - before[:-1])
