"""Tables in files: CSV as people save it, JSON, workbooks, Parquet and PrefLib, all as columns of text."""

from hustings.formats.tables.cells import TableError, column_key, guard_cell, quote, unguard_cell
from hustings.formats.tables.opening import read_table
from hustings.formats.tables.table import Table

__all__ = ["Table", "TableError", "column_key", "guard_cell", "quote", "read_table", "unguard_cell"]
