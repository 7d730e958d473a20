"""How large a table may be. `docs/reference/files.md` lists these."""

ROWS = 5_000_000
"""In an import, a workbook or a Parquet file. Also the answers that counts, weights and orders may make."""
COLUMNS = 20_000
ROW_LENGTH = 2**24
"""Characters. A cell may hold a language model's whole conversation."""
CELLS = 2**26
"""In the columns that an import uses."""
BATCH_CELLS = 2**22
"""The most that are read at once, however short the lines under a wide header are."""
SAMPLE_ROWS = 200
"""The first rows, in which the header is looked for and unused columns are judged."""
MATRIX = 2_000
"""Candidates in a matrix of wins."""
DISTINCT_CELLS = 2**28
"""Bytes of memory for the different cells of the columns in use, wherever `ROWS` applies."""
UNPACKED = 2**30
"""Bytes that a workbook, or the columns used of a Parquet file, may unpack to."""
UNPACKING_MEMORY = 768 * 2**20
UNPACKING_SECONDS = 60
