"""Association rules (in `api`), and the wording and ranking of any rules for a reader."""
