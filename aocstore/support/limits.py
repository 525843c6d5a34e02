"""Bounds on input, set far above real use so that a wrong file is refused quickly."""

NAME_LENGTH = 10_000  # characters
DATA_SIZE = 16 * 2**20  # characters in one object's data, as JSON
DATA_DEPTH = 100  # levels of nested lists and dictionaries, or of XML elements
LINE_LENGTH = 64 * 2**20  # bytes
FILE_SIZE = 2**30  # bytes, after unpacking, of a file that is parsed whole
STREAMED_FILE_SIZE = 2**34  # bytes, after unpacking, of a file that is read in blocks
PACKING_RATIO = 100  # unpacked bytes for each packed one, in a file that is past FILE_SIZE
FAMILY_CONTEXTS = 1_000  # kinds and relations in one family
PARQUET_VALUES = 1_000_000_000  # names or cells that are read from a Parquet table
SHEET_CELLS = 50_000_000  # rows times columns of a workbook's sheet
SCALED_INCIDENCES = 200_000_000  # crosses that scaling may make from one table
