"""How much one client may ask of the service. docs/service.md lists the same figures."""

BODY_BYTES = 16 * 2**20
HEAD_BYTES = 2**20  # the URL and the headers; the longest name takes 120 kB, percent-encoded
EDITS = 10_000  # in one transaction
WRITE_IDS = 10_000  # that are remembered, for cancelling
WRITE_ID_LENGTH = 100
PAGE = 1000  # items of one list
LISTENERS = 100
WATCHERS = 300  # With the listeners, this stays below the 512 sockets that Windows can select.
STALLED_SECONDS = 30  # for a listener to take an event, or a client to send its body
WAIT_SECONDS = 15  # for a free thread, and as long again for writers in other processes
LATTICE_INCIDENCES = 5_000_000
LATTICE_SECONDS = 2  # of search for one page
LATTICE_NAMES = 200_000  # in one page
RULE_CONCEPTS = 500_000  # that one search for rules may visit
QUICK_RULE_CONCEPTS = 20_000  # the same, for a reader who waits
RULE_IMPLICATIONS = 200_000
RANKED_RULES = 100
