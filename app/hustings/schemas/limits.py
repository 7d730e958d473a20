"""The service's stated limits, set above real use. `docs/reference/operations.md` lists them."""

ID_LENGTH = 200
NAME_LENGTH = 500
TEXT_LENGTH = 50_000
URL_LENGTH = 2_000
MAGNITUDE = 1e9
AMOUNT = 1e15  # a cost in any currency, or a target's head count

CANDIDATES = 250_000
LIST_CANDIDATES = 20_000
CONTEXTS = 100_000
TAGS = 20  # on one context
TURNS = 200  # in a conversation
UNSEEN_CANDIDATES = 10_000
DIMENSION = 1_024
ATTRIBUTES = 50
FEATURES = 4_096
ORDER = 6
COMMITTEE = 20
TOP = 100

QUESTIONS_PER_BALLOT = 100
QUESTIONS_PER_ANNOTATOR = 20_000
REVISIONS = 500
REVISION_SECONDS = 300
BATCH = 1_000
BATCH_NUMBERS = 4_000_000
RATINGS = 11
REASON_LENGTH = 1_000
CHECKS = 1_000
CHECKS_PER_BALLOT = 10
CHECKS_LENGTH = 2_000_000  # characters in all of a study's checks
LASTING_EXCLUSIONS = 1_000
FIELDS = 10
CATEGORIES = 250
SMALLEST_GROUP = 10

PROPOSAL_LENGTH = 1_000
PENDING_PROPOSALS = 5_000
LANGUAGES = 100
TRANSLATED_LENGTH = 2_000_000  # characters in one language, with their originals

PAGE = 1_000
HEADERS = 2**16
PUBLIC_BODY = 2**16
VIEWER_BODY = 2**23
ADMIN_BODY = 2**25
BYTES_PER_PART = 32  # a route's limit in bytes, over this, is its limit in JSON objects, lists and fields
BYTES_PER_VALUE = 8  # likewise, for values
WAITING = 32  # costly requests by one study's viewers
UNREAD = 2**27  # bytes of large replies that clients have yet to take
UPLOAD = 2**32
ADDED_FILE = 2**28  # of options or responses, which the service holds in memory
PIECE = ADMIN_BODY // 8  # of a large addition. The service takes no ballots while it stores one.
