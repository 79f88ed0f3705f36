"""Words as the pieces that an encoder saw in running text."""

import hashlib
import json
import unicodedata
from itertools import chain
from typing import Any

import numpy as np
import transformers
from numpy.typing import NDArray

from depboot.errors import DepbootError

_MOST_PIECES = 32
_FEWEST_ORDINARY = 10
"""Without its files, a tokeniser still loads, with its special pieces and a few others."""
_SAMPLE = (
    "The unforgivably LATE naïve Straße l'été e-mail 3,141.59 (?) Ёлка λόγος किताबें 北京 한국어"
)
"""Shows the rules for case, accents and splitting. Stored fingerprints depend on it."""
_REMEDY = "Save the model's own tokeniser beside its weights, with `save_pretrained`."


class Tokeniser:
    def __init__(self, name: str, vocabulary_size: int) -> None:
        try:
            self._backend: Any = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False, add_prefix_space=True
            )
        except (OSError, TypeError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".: ")
            raise DepbootError(
                f"Its tokeniser's files are missing or unusable ({cause}). {_REMEDY}"
            ) from error
        self._size = vocabulary_size
        added = self._backend.added_tokens_decoder
        self._special = {*self._backend.all_special_ids, *(i for i in added if added[i].special)}
        ordinary = sorted(
            (number, piece)
            for piece, number in self._backend.get_vocab().items()
            if number not in self._special and number not in added
        )
        if len(ordinary) < _FEWEST_ORDINARY:
            raise DepbootError(
                f"Its tokeniser's files are missing or empty, so it knows no word. {_REMEDY}"
            )
        if ordinary[-1][0] >= vocabulary_size:
            raise DepbootError(
                f"Its tokeniser has {ordinary[-1][0] + 1:,} pieces, but its weights only "
                f"{vocabulary_size:,}. {_REMEDY}"
            )
        self.padding = self._usable(self._backend.pad_token_id)
        self._unknown = self._usable(self._backend.unk_token_id)
        self._space = self._space_before_words()
        self.frame = self._frame()
        # What it does, since the way that it is stored varies with the library's version.
        extra = sorted((i, added[i].content) for i in added.keys() - self._special)
        behaviour = [ordinary, extra, self.frame, self._each(_SAMPLE.split(), self._space)]
        self.fingerprint = hashlib.sha256(json.dumps(behaviour).encode()).hexdigest()[:16]

    def split(self, words: list[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """All words' pieces in a row, and how many each word has: always at least one."""
        distinct = list(dict.fromkeys(words))
        of_word = dict(zip(distinct, self._each(distinct, self._space), strict=True))
        each = [of_word[word][:_MOST_PIECES] or [self._unknown] for word in words]
        pieces = np.fromiter(chain.from_iterable(each), np.int64)
        # Some tokenisers were given more pieces after their model was trained.
        pieces[pieces >= self._size] = self._unknown
        return pieces, np.fromiter(map(len, each), np.int64)

    def count_known(self, words: list[str]) -> int:
        """Counts whole words: in any script, half of SentencePiece's pieces are a known space."""
        each = self._each(words, self._space) if words else []
        return sum(bool(pieces) and self._special.isdisjoint(pieces) for pieces in each)

    def _each(self, words: list[str], space: str) -> list[list[int]]:
        texts = [[space + unicodedata.normalize("NFC", word)] for word in words]
        split = self._backend(texts, is_split_into_words=True, add_special_tokens=False)
        return list(split["input_ids"])

    def _usable(self, piece: int | None) -> int:
        return piece if piece is not None and piece < self._size else 0

    def _space_before_words(self) -> str:
        """Found by trial, since some tokenisers accept `add_prefix_space` and ignore it."""
        running = self._backend("a a", add_special_tokens=False)["input_ids"]
        for space in ("", " "):
            if running == self._each(["a"], "")[0] + self._each(["a"], space)[0]:
                return space
        raise DepbootError(
            "Its tokeniser splits a word on its own otherwise than in running text. "
            "Choose another encoder."
        )

    def _frame(self) -> tuple[list[int], list[int]]:
        """The special pieces that go before and after a text."""
        framed = self._backend("a", return_special_tokens_mask=True)
        pieces, special = framed["input_ids"], framed["special_tokens_mask"]
        return pieces[: special.index(0)], pieces[len(pieces) - special[::-1].index(0) :]
