"""Encoders with random weights, saved in the files that each family publishes."""

import io
import string

TEXT = [
    "The cat sleeps , and the dogs bark at a quick brown fox .",
    "Unforgivably late , she refactored it .",
    "Le chien aboie , et les chats dorment jusqu'à l'été !",
]


def wordpiece(folder):
    words = sorted({word.lower() for line in TEXT for word in line.split()[::2]})
    letters = [start + letter for start in ("", "##") for letter in string.ascii_lowercase]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *letters, *string.punctuation]
    (folder / "vocab.txt").write_text("\n".join(dict.fromkeys(pieces)) + "\n", encoding="utf-8")


def _byte_level(special):
    from tokenizers import ByteLevelBPETokenizer

    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(TEXT, 320, 1, show_progress=False, special_tokens=special)
    return tokenizer


def byte_level(folder):
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "<|endoftext|>"]
    _byte_level([*special, "[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]).save_model(str(folder))


def byte_level_without_prefix(folder):
    """As ModernBERT's: of the generic class, which may ignore `add_prefix_space`."""
    from tokenizers.processors import TemplateProcessing
    from transformers import PreTrainedTokenizerFast

    tokenizer = _byte_level(["[CLS]", "[PAD]", "[SEP]"])
    frame = [("[CLS]", 0), ("[SEP]", 2)]
    tokenizer.post_processor = TemplateProcessing("[CLS] $A [SEP]", special_tokens=frame)
    tokenizer.save(file := str(folder / "tokenizer.json"))
    PreTrainedTokenizerFast(tokenizer_file=file, pad_token="[PAD]").save_pretrained(folder)


def sentencepiece(file, **options):
    def write(folder):
        from sentencepiece import SentencePieceTrainer

        SentencePieceTrainer.train(
            sentence_iterator=iter(TEXT),
            model_writer=(model := io.BytesIO()),
            vocab_size=60,
            hard_vocab_limit=False,
            num_threads=1,
            minloglevel=2,
            **options,
        )
        (folder / file).write_bytes(model.getvalue())

    return write


def no_files(folder):
    """For a tokeniser of bytes or characters."""


_XLM_R = sentencepiece("sentencepiece.bpe.model")
_T5 = sentencepiece("spiece.model", pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
_XLNET = sentencepiece("spiece.model", control_symbols="<cls>,<sep>,<pad>,<mask>,<eod>")
_ALBERT = sentencepiece(
    "spiece.model", pad_id=0, unk_id=1, bos_id=-1, eos_id=-1, control_symbols="[CLS],[SEP],[MASK]"
)
_DEBERTA = sentencepiece(
    "spm.model",
    **{"pad_id": 0, "pad_piece": "[PAD]", "unk_id": 3, "unk_piece": "[UNK]"},
    **{"bos_piece": "[CLS]", "eos_piece": "[SEP]"},
)

BERT = {
    "hidden_size": 16,
    "num_hidden_layers": 6,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "initializer_range": 0.2,
}
_RELATIVE = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"]}
_T5_SIZE = {"d_model": 16, "num_layers": 6, "num_decoder_layers": 1, "num_heads": 2, "d_ff": 32}
_BART = {"d_model": 16, "encoder_layers": 6, "decoder_layers": 1, "init_std": 0.2}
_BART |= {"encoder_ffn_dim": 32, "decoder_ffn_dim": 32}
_MODERN = {"pad_token_id": 1, "cls_token_id": 0, "sep_token_id": 2, "local_attention": 8}

FAMILIES = {
    "albert": (_ALBERT, BERT | {"embedding_size": 8}),
    "bart": (byte_level, _BART),
    "bert": (wordpiece, BERT | {"max_position_embeddings": 64}),
    "convbert": (wordpiece, BERT),
    "deberta": (byte_level, BERT | _RELATIVE),
    "deberta-v2": (_DEBERTA, BERT | _RELATIVE),
    "distilbert": (wordpiece, {"dim": 16, "n_layers": 6, "n_heads": 2, "hidden_dim": 32}),
    "electra": (wordpiece, BERT),
    "gpt2": (byte_level, {"n_embd": 16, "n_layer": 6, "n_head": 2}),
    "longformer": (byte_level, BERT | {"attention_window": [8] * 6}),
    "mbart": (_XLM_R, _BART),
    "modernbert": (byte_level_without_prefix, BERT | _MODERN),
    "mt5": (_T5, _T5_SIZE),
    "roberta": (byte_level, BERT | {"max_position_embeddings": 66}),
    "t5": (_T5, _T5_SIZE),
    "xlm-roberta": (_XLM_R, BERT),
    "xlnet": (_XLNET, {"d_model": 16, "n_layer": 6, "n_head": 2, "d_head": 8, "d_inner": 32}),
}
"""All have six layers of width 16."""

UNSUITABLE = {
    "canine": (no_files, BERT | {"num_hash_buckets": 64}),
    "fnet": (_ALBERT, BERT),
    "funnel": (
        wordpiece,
        {
            "d_model": 16,
            "n_head": 2,
            "d_inner": 32,
            "block_sizes": [1, 1],
            "architectures": ["FunnelModel"],
        },
    ),
    "vit": (no_files, BERT),
}


def save(family, folder, seed=0, model_class=None, **changes):
    """Writes the encoder into the folder, and returns its model."""
    import torch
    from transformers import AutoConfig, AutoModel

    write_tokeniser, settings = (FAMILIES | UNSUITABLE)[family]
    folder.mkdir(exist_ok=True)
    write_tokeniser(folder)
    size = {"vocab_size": 400} if write_tokeniser is not no_files else {}
    config = AutoConfig.for_model(family, **size | settings | changes)
    torch.manual_seed(seed)
    model = (model_class or AutoModel.from_config)(config)
    model.save_pretrained(folder)
    return model.eval()
