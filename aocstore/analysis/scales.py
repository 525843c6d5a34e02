"""The names of the scales, apart from their code so that the command line starts quickly."""

RELATIONS = {
    "nominal": ("=",),
    "ordinal": ("<=",),
    "at-least": (">=",),
    "interordinal": ("<=", ">="),
}
SCALES = (*RELATIONS, "cross", "skip")
