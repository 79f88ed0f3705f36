"""Running a `transformers` encoder over sentences of words."""

import unicodedata
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from depboot.errors import DepbootError

_BATCH_PIECES = 1024
_LONGEST_WINDOW = 256
"""Attention costs the square of this, and syntax needs no more."""


class Transformer:
    def __init__(self, name: str, layers: int | None) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        # Safetensors and `trust_remote_code=False` keep a repository's code from running.
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            depth = config.num_hidden_layers
            config.num_hidden_layers = min(layers or max(1, depth * 2 // 3), depth)
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False, add_prefix_space=True
            )
            self.model: Any = transformers.AutoModel.from_pretrained(
                name, config=config, trust_remote_code=False, weights_only=True
            )
        except (OSError, ValueError, AttributeError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise DepbootError(
                f"Cannot load the encoder {name}: {cause} It must be a Hugging Face name or a "
                "folder, of a model that needs no code of its own."
            ) from error
        if getattr(config, "is_encoder_decoder", False):
            self.model = self.model.get_encoder()
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        fast_half = self.device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
        self.model.to(self.device, torch.bfloat16 if fast_half else torch.float32).eval()
        self.width: int = config.hidden_size
        self.before, self.after = self._frame()
        positions = getattr(config, "max_position_embeddings", _LONGEST_WINDOW + 8)
        self.window = min(_LONGEST_WINDOW, positions - 8)

    def _frame(self) -> tuple[list[int], list[int]]:
        """The special pieces that go before and after a text."""
        framed = self.tokenizer("a", return_special_tokens_mask=True)
        pieces, special = framed["input_ids"], framed["special_tokens_mask"]
        return pieces[: special.index(0)], pieces[len(pieces) - special[::-1].index(0) :]

    def encode(self, sentences: list[list[str]]) -> list[NDArray[np.float32]]:
        """For each sentence, a row for each word: the mean over its pieces."""
        pieces, counts = self._pieces([word for sentence in sentences for word in sentence])
        owners = np.repeat(np.arange(len(counts)), counts)
        ends = np.cumsum([len(sentence) for sentence in sentences])
        piece_ends = np.cumsum(counts)[ends - 1].tolist()
        windows = [
            window
            for start, end in zip([0, *piece_ends], piece_ends, strict=False)
            for window in self._windows(start, end)
        ]
        windows.sort(key=lambda window: -len(window[0]))
        sums = torch.zeros(len(counts), self.width)
        while windows:
            size = max(1, _BATCH_PIECES // len(windows[0][0]))
            batch, windows = windows[:size], windows[size:]
            states = self._run([pieces[seen.start : seen.stop].tolist() for seen, _ in batch])
            for state, (seen, used) in zip(states, batch, strict=True):
                first = len(self.before) + used.start - seen.start
                rows = torch.from_numpy(owners[used.start : used.stop])
                sums.index_add_(0, rows, state[first : first + len(used)])
        return np.split(sums.numpy() / counts[:, None].astype(np.float32), ends[:-1])

    def _pieces(self, words: list[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """All words' pieces in a row, and how many each word has: always at least one."""
        distinct = list(dict.fromkeys(words))
        split = self.tokenizer(
            [[unicodedata.normalize("NFC", word)] for word in distinct],
            is_split_into_words=True,
            add_special_tokens=False,
        )["input_ids"]
        unknown = [self.tokenizer.unk_token_id or 0]
        of_word = {word: ids[:32] or unknown for word, ids in zip(distinct, split, strict=True)}
        each = list(map(of_word.__getitem__, words))
        return np.concatenate(each, dtype=np.int64), np.fromiter(map(len, each), np.int64)

    def _windows(self, start: int, end: int) -> Iterator[tuple[range, range]]:
        """The pieces that the encoder sees, and those in their middle whose vectors are used."""
        margin = 0 if end - start <= self.window else self.window // 4
        step = self.window - 2 * margin
        for first in range(start, end, step):
            seen = range(max(start, first - margin), min(end, first + step + margin))
            yield seen, range(first, min(end, first + step))

    def _run(self, texts: list[list[int]]) -> torch.Tensor:
        framed = [torch.tensor(self.before + text + self.after) for text in texts]
        pad = torch.nn.utils.rnn.pad_sequence
        ids = pad(framed, batch_first=True, padding_value=self.tokenizer.pad_token_id or 0)
        mask = pad([torch.ones_like(text) for text in framed], batch_first=True)
        with torch.no_grad():
            states = self.model(
                input_ids=ids.to(self.device),
                attention_mask=mask.to(self.device),
                output_hidden_states=True,
            ).hidden_states
        return torch.stack(states[(len(states) + 1) // 2 :]).float().mean(dim=0).cpu()
