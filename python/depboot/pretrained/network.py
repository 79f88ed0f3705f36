"""The lower layers of a `transformers` model, on the best device that runs them."""

import hashlib
import inspect
import warnings
from typing import Any

import torch
import transformers

from depboot.errors import DepbootError


def placements() -> list[tuple[str, torch.dtype]]:
    """Devices and precisions, fastest first. Emulated bfloat16 is slower than 32 bits."""
    if torch.cuda.is_available():
        device, half = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    elif torch.backends.mps.is_available():
        device, half = "mps", False
    else:
        device, half = "cpu", getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    best = (device, torch.bfloat16 if half else torch.float32)
    return list(dict.fromkeys([best, (device, torch.float32), ("cpu", torch.float32)]))


def load_network(name: str, layers: int | None) -> "Network":
    """Some families fail in bfloat16, and some GPUs lack an operation or the memory."""
    *faster, (last_device, last_precision) = placements()
    for device, precision in faster:
        network = Network(name, layers, precision)
        try:
            return network.started_on(device)
        except (RuntimeError, TypeError) as error:
            if precision == last_precision:
                cause = str(error).partition("\n")[0]
                warnings.warn(
                    f"The encoder {name} runs on the processor, as {device} failed: {cause}",
                    stacklevel=1,
                )
        del network
    return Network(name, layers, last_precision).started_on(last_device)


class Network:
    def __init__(self, name: str, layers: int | None, precision: torch.dtype) -> None:
        # `weights_only` and `trust_remote_code=False` keep a repository's code from running.
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        self._config = config
        self._layers = self._shorten(layers)
        whole, report = transformers.AutoModel.from_pretrained(
            name,
            config=config,
            dtype=precision,
            trust_remote_code=False,
            weights_only=True,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
        # An encoder saved without its decoder no longer says `is_encoder_decoder`.
        self._model: Any = whole.get_encoder() if "decoder_input_ids" in _inputs(whole) else whole
        if not {"input_ids", "attention_mask"} <= _inputs(self._model):
            raise self._unsuitable("do not read padded text")
        weights = {w for key, w in self._model.named_parameters() if "pooler" not in key}
        _refuse_random(weights, whole, report)
        self.fingerprint = _fingerprint(weights, self._layers)
        # XLNet says -1 for no limit, and T5 says nothing.
        self.positions = max(0, getattr(config, "max_position_embeddings", None) or 0) or None

    def _shorten(self, layers: int | None) -> int:
        """Each family maps `num_hidden_layers` to its own name for the encoder's depth."""
        config = self._config
        try:
            depth = config.num_hidden_layers
            kept: int = min(layers or max(1, depth * 2 // 3), depth)
            config.num_hidden_layers = kept
        except (AttributeError, NotImplementedError, TypeError) as error:
            raise self._unsuitable("are not one stack of layers") from error
        if hasattr(config, "encoder_layers"):  # Version 4 of the library does not map BART's.
            config.encoder_layers = kept
        if isinstance(getattr(config, "attention_window", None), list):
            config.attention_window = config.attention_window[:kept]
        return kept

    def started_on(self, device: str) -> "Network":
        """A trial run, so that what cannot work fails now and not in the middle of training."""
        self._device = device
        self._model.to(device).eval()
        trial, other = (self._run([[4, 5, 6, 7, 8], [4, 5]], pad)[1, :2] for pad in (0, 9))
        if not trial.isfinite().all():
            raise DepbootError("It gives vectors that are not numbers. Get its weights again.")
        # Convolutions, as in ConvBERT, reach past the attention mask.
        self._sees_padding = not torch.allclose(trial, other, atol=1e-4)
        self.width: int = trial.shape[-1]
        self.vocabulary_size: int = self._config.vocab_size
        return self

    def run(self, texts: list[list[int]], padding: int) -> torch.Tensor:
        """The mean of the upper half of the layers: (texts, pieces of the longest, width)."""
        if self._sees_padding:
            alone = [self._run([text], padding)[0] for text in texts]
            return torch.nn.utils.rnn.pad_sequence(alone, batch_first=True)
        return self._run(texts, padding)

    def _run(self, texts: list[list[int]], padding: int) -> torch.Tensor:
        rows = [torch.tensor(text) for text in texts]
        pad = torch.nn.utils.rnn.pad_sequence
        ids = pad(rows, batch_first=True, padding_value=padding)
        mask = pad([torch.ones_like(row) for row in rows], batch_first=True)
        with torch.no_grad():
            output = self._model(
                input_ids=ids.to(self._device),
                attention_mask=mask.to(self._device),
                output_hidden_states=True,
                return_dict=True,
            )
        # Whether `hidden_states` ends with the final norm varies with the library's version.
        states = [*(output.hidden_states or [])[:-1], output.last_hidden_state]
        if [state.shape[:-1] for state in states] != [ids.shape] * (self._layers + 1):
            raise self._unsuitable("do not give each piece a vector in each layer")
        return torch.stack(states[(len(states) + 1) // 2 :]).float().mean(dim=0).cpu()

    def _unsuitable(self, reason: str) -> DepbootError:
        return DepbootError(
            f"Models of the type {self._config.model_type} {reason}. Choose a text encoder, "
            "such as FacebookAI/xlm-roberta-base."
        )


def _inputs(model: Any) -> set[str]:
    return set(inspect.signature(model.forward).parameters)


def _refuse_random(used: set[torch.Tensor], model: Any, report: dict[str, Any]) -> None:
    """`transformers` fills in what a checkpoint lacks at random, and only logs that."""
    misshapen = [key if isinstance(key, str) else key[0] for key in report["mismatched_keys"]]
    named = model.state_dict(keep_vars=True)
    random = sorted(key for key in [*report["missing_keys"], *misshapen] if named.get(key) in used)
    if random:
        raise DepbootError(
            f"Its weights do not fit its config.json: {len(random)} are missing or of another "
            f"shape, such as {random[0]}, and would be random. Download or save the model again."
        )


def _fingerprint(weights: set[torch.Tensor], layers: int) -> str:
    """Rounded, to be the same in either precision. Names and order vary with the library."""
    digests = set()
    for weight in weights:
        digest = hashlib.sha256()
        for part in weight.detach().flatten().split(1 << 20):
            digest.update(part.bfloat16().view(torch.int16).numpy().astype("<i2", copy=False))
        digests.add(digest.hexdigest())
    return hashlib.sha256(" ".join([str(layers), *sorted(digests)]).encode()).hexdigest()[:16]
