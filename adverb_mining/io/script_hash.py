"""Let a page run its own script and no other."""

import base64
import hashlib


def script_hash(script: str) -> str:
    """The source by which a Content-Security-Policy allows an inline `script`, without its quotes."""
    return f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}"
