"""How large a table may be. `docs/files.md` lists these."""

ROWS = 5_000_000
"""In an import, a workbook or a Parquet file. Also the answers that counts, weights and orders may make."""
COLUMNS = 20_000
ROW_LENGTH = 2**25
"""Characters. A cell may hold a language model's whole conversation."""
DISTINCT_TEXT = 2**28
"""Bytes in the different cells of the columns that are held whole, such as those of names."""
UNPACKED = 2**30
"""Bytes that a workbook, or the columns used of a Parquet file, may unpack to."""
UNPACKING_MEMORY = 768 * 2**20
UNPACKING_SECONDS = 120
