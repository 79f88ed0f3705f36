"""The names of the file formats, and of the choices that they leave open."""

from typing import Literal, TypeAlias

ConllFormat: TypeAlias = Literal["conllu", "conllup", "conllx", "conll09"]
TableFormat: TypeAlias = Literal["csv", "tsv", "jsonl", "parquet"]
OutputFormat: TypeAlias = Literal[ConllFormat, TableFormat]
Format: TypeAlias = Literal[ConllFormat, "text", TableFormat, "excel"]
Pos: TypeAlias = Literal["coarse", "fine"]
"""Which tag the single POS column of CoNLL-2009 stands for: UPOS or XPOS."""
ColumnSide: TypeAlias = Literal["gold", "predicted"]
"""CoNLL-2009 has its lemma, tag, features, head and label twice."""
