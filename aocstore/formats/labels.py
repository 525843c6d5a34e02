"""Names in Graphviz labels, where backslashes, entities and tags would otherwise act."""

import re
from html import escape

# What XML cannot hold, what has no glyph, and the marks that reorder the text after them.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")
_WIDTH = 40  # characters
_KEPT_START = 10  # the end of a path or a qualified name says more than its start


def escaped(text: str) -> str:
    r"""Give text for a label, quoted or HTML-like, that Graphviz shows as it is.

    >>> print(escaped('<init> & "C:\\new"'))
    &lt;init&gt; &amp; &quot;C:\\new&quot;
    """
    return escape(text).replace("\\", "\\\\")


def one_line(name: str) -> str:
    r"""Fit a name in a picture: spell out what is invisible, and cut the middle from a long one.

    >>> print(one_line("two\nlines"))
    two\nlines
    """
    if len(name) > _WIDTH:
        name = f"{name[:_KEPT_START]}…{name[_KEPT_START + 1 - _WIDTH :]}"
    return _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], name)
