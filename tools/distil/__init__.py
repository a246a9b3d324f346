"""The recipe of the bundled parser: a small tagger and parser learns from en_core_web_trf's parses."""
