"""How large input may be. The limits lie well above real use, and keep time and memory in hand."""

SENTENCE_WORDS = 5_000
LABELS = 2_000
LINE_BYTES = 32_000_000
"""Running text may hold a whole book on one line."""
LEXICON_ENTRIES = 20_000_000
