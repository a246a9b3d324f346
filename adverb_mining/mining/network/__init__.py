"""The bundled parser's network, run in numpy. It gives spaCy's parses without the time that spaCy takes to start."""
