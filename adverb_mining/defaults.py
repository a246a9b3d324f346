"""The defaults and choices of options, shared by the commands and the functions.

This module imports nothing, so that help stays instant. Training's own are the fields of `baseline.settings`.
"""

SEED = 0

ENCODING = "utf-8-sig"  # UTF-8, with or without a byte-order mark

# Mining and splitting
RECIPE = "clean"
MIN_ROWS = 5
TASKS = ("seen-compositions", "unseen-compositions", "unseen-domains", "upper-bound", "contrast")
KINDS = ("manner", "direction", "place")
EXPORT_FORMATS = ("huggingface", "csv", "air", "questions")
EXPORT_FORMAT = "huggingface"
PUBLISHED_FOLDER = "published"

# Suggestions for a vocabulary
TOP_SUGGESTIONS = 25
MAX_CAPTIONS = 40_000

# Audits
AUDIT_ROWS = 200
EXPECTED_PRECISION = 0.5
ALLOCATIONS = ("equal", "square-root", "proportional")
ALLOCATION = "equal"
PORT = 0
CONSENSUS_METHODS = ("em", "spectral", "majority")
CONSENSUS_METHOD = "em"

# Downloads
PER_HOUR = 250  # YouTube allows a guest about 300 videos an hour
PAUSE = 600  # three pauses, each twice the last, outlast YouTube's limit of up to an hour
DOWNLOAD_WORKERS = 3
RESOLUTION = 480
LANGUAGE = "en"
SUBTITLE_KINDS = ("automatic", "manual")
SUBTITLE_KIND = "automatic"

# Features
STREAMS = ("appearance", "motion")
ENCODER = "facebook/dinov2-small"
EXTRA_AXES = ("mean", "first")
EXTRA_AXIS = "mean"

# The baseline
DEVICE = "auto"  # a GPU if there is one, for features too
THREADS = 1
TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
PAIRED_ACCURACY = "paired_accuracy"
PAPER_METRIC = "antonym_accuracy_macro"
METRICS = ("antonym_accuracy", PAPER_METRIC, "map_weighted", "map_macro")  # those of the literature
PRIORS = ("normalised", "counts")
SCORED_PARTS = ("test", "validation")
SCORED_PART = "test"
TOP_PREDICTIONS = 3

# Search
TOP_CLIPS = 12
MIN_RELEVANCE = 0.3
