"""Cross tables, pair lists and many-valued tables, in delimited text or in a workbook."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from aocstore.context import Context
from aocstore.formats.io.decoding import InputFile
from aocstore.formats.read_options import ReadOptions
from aocstore.formats.tables import cross, delimited, pairs, valued
from aocstore.formats.tables.reader import Grid, TableReader
from aocstore.scales.scales import Scales


def context_of(grid: Grid, options: ReadOptions) -> Context:
    """Read a grid of cells as the kind of table that the options ask for."""
    if options.layout == "pairs":
        return pairs.parse(TableReader(grid, options))
    if isinstance(options.scales, Scales) and options.header is None:
        unsaid = {k: v for k, v in options.scales.reading.items() if getattr(options, k) is None}
        options = replace(options, **unsaid)  # type: ignore[arg-type]
    table = TableReader(grid, options)
    if not (has_values := options.has_values(table.columns)):
        options.check_unscaled(grid.source, "a cross table")
    return (valued.parse if has_values else cross.parse)(table)


@dataclass(frozen=True)
class DelimitedFormat:
    """A cross table or a list of pairs, with commas or tabs. It stands in for a format's module."""

    separator: str
    has_pairs: bool = False

    def parse(self, source: InputFile, options: ReadOptions) -> Context:
        """Read a file, which may turn out to have another separator."""
        if self.has_pairs:
            options = replace(options, layout="pairs")
        with delimited.grid(source, options, self.separator) as grid:
            return context_of(grid, options)

    def lines(self, context: Context) -> Iterator[str]:
        """Write a context."""
        return (pairs.lines if self.has_pairs else cross.lines)(context, self.separator)


CSV, CSV_PAIRS = DelimitedFormat(","), DelimitedFormat(",", has_pairs=True)
TSV, TSV_PAIRS = DelimitedFormat("\t"), DelimitedFormat("\t", has_pairs=True)
