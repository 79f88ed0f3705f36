"""Tables with a text in each row, read in batches of rows."""

from depboot.io.tables.columns import Columns, Rows
from depboot.io.tables.delimited import delimited_rows
from depboot.io.tables.excel import excel_rows
from depboot.io.tables.jsonl import jsonl_rows
from depboot.io.tables.parquet import parquet_rows

__all__ = ["Columns", "Rows", "delimited_rows", "excel_rows", "jsonl_rows", "parquet_rows"]
