"""Feature models of product lines, read off the attribute concepts."""
