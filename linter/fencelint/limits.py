"""Bounds on what a scanned repository can make fencelint do. All lie well above real files."""

FILE_BYTES = 2 * 1024 * 1024
NESTING = 64
LINK_HOPS = 32
EXPANDED_VALUES = 100_000
IMPORTED_FILES = 500
COMMAND_CHARACTERS = 10_000
SENTENCE_CHARACTERS = 2_000
