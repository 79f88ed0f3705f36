"""Running a `transformers` encoder over sentences of words."""

from collections.abc import Iterator

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from depboot.pretrained.network import load_network
from depboot.pretrained.tokeniser import Tokeniser

_BATCH_PIECES = 1024
_LONGEST_WINDOW = 256
"""Attention costs the square of this, and syntax needs no more."""


class Transformer:
    def __init__(self, name: str, layers: int | None) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.network = load_network(name, layers)
        self.tokeniser = Tokeniser(name, self.network.vocabulary_size)
        self.fingerprint = f"{self.network.fingerprint}-{self.tokeniser.fingerprint}"
        # Room for the special pieces, and for the positions that RoBERTa reserves.
        room = (self.network.positions or _LONGEST_WINDOW + 8) - 8
        self.window = max(1, min(_LONGEST_WINDOW, room))

    def encode(self, sentences: list[list[str]]) -> list[NDArray[np.float32]]:
        """For each sentence, a row for each word: the mean over its pieces."""
        if not any(sentences):
            return [np.zeros((0, self.network.width), np.float32) for _ in sentences]
        pieces, counts = self.tokeniser.split([word for words in sentences for word in words])
        owners = np.repeat(np.arange(len(counts)), counts)
        ends = np.cumsum([len(sentence) for sentence in sentences])
        piece_ends = np.append(0, counts).cumsum()[ends].tolist()
        windows = [
            window
            for start, end in zip([0, *piece_ends], piece_ends, strict=False)
            for window in self._windows(start, end)
        ]
        windows.sort(key=lambda window: -len(window[0]))
        sums = torch.zeros(len(counts), self.network.width)
        before, after = self.tokeniser.frame
        while windows:
            size = max(1, _BATCH_PIECES // len(windows[0][0]))
            batch, windows = windows[:size], windows[size:]
            texts = [before + pieces[seen.start : seen.stop].tolist() + after for seen, _ in batch]
            states = self.network.run(texts, self.tokeniser.padding)
            for state, (seen, used) in zip(states, batch, strict=True):
                first = len(before) + used.start - seen.start
                rows = torch.from_numpy(owners[used.start : used.stop])
                sums.index_add_(0, rows, state[first : first + len(used)])
        return np.split(sums.numpy() / counts[:, None].astype(np.float32), ends[:-1])

    def _windows(self, start: int, end: int) -> Iterator[tuple[range, range]]:
        """The pieces that the encoder sees, and those in their middle whose vectors are used."""
        margin = 0 if end - start <= self.window else self.window // 4
        step = self.window - 2 * margin
        for first in range(start, end, step):
            seen = range(max(start, first - margin), min(end, first + step + margin))
            yield seen, range(first, min(end, first + step))
