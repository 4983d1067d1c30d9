"""The largest inputs that an audit accepts. Past them it refuses before any long work."""

SPEC_BYTES = 1_000_000
STYLE_BYTES = 10_000_000  # a logo or a template
SPEC_DEPTH = 20
SPEC_VALUES = 100_000  # counted with YAML aliases expanded

TABLE_BYTES = 4_000_000_000  # counted after decompression
ROWS = 10_000_000
COLUMNS = 5_000
CLASSES = 200
CASES = 1_000  # letters in one `audit run`
MODEL_BYTES = 4_000_000_000  # counted after decompression

MOST_QUESTIONS = 50
LONGEST_QUESTION = 1_000  # characters
STUDIES = 20
STUDY_ARMS = 10
STUDY_CELLS = 30_000_000  # rows times adjusted terms
