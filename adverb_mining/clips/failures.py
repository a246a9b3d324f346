"""Turn what yt-dlp or ffmpeg said into a failure that the ledger can hold."""

import errno
import os
import re
from pathlib import Path

from adverb_mining.clips import states
from adverb_mining.clips.states import Failure
from adverb_mining.errors import OutputError

# The first match counts: a rate limit's message can begin like that of a dead video.
_MESSAGES = {
    states.RATE_LIMITED: (
        "content isn.t available(?! [a-z])",  # not "in your country", nor another site's "to everyone"
        "confirm you.re not a bot",
        "requiring a captcha",
        "IP is likely being blocked",
        "rate-limited by YouTube",
        "HTTP Error 429",
        "too many requests",
    ),
    states.REGION: (
        "not made this video available in your country",
        "(not|isn.t) available (in your country|on this country domain)",
        "blocked it in your country",
        "due to geo restriction",
    ),
    states.GONE: (
        "private video",
        "video is private",
        "removed by the (uploader|user)",
        "video (has been removed|is no longer available|does not exist)",
        "closed their YouTube account",
        "has been terminated",
        "removed for violating",
        "due to a (copyright|privacy|trademark) claim",
        "blocked it on copyright grounds",
    ),
    states.NEEDS_COOKIES: (
        "confirm your age",
        "age-restricted",
        "members-only",
        "(channel.s|Premium) members",
        "requires payment",
        "only available for registered users",
        "login details are needed",
        "please sign in",
    ),
    states.NO_ADDRESS: ("unsupported URL", "live event will begin", "premieres in"),
    states.UNREACHABLE: (
        "TransportError",
        "SSLError",
        "ProxyError",
        "connect to proxy",
        "tunnel failed",
        "HTTP Error 407",
        "(failed to|could not) (resolve|connect)",
        "network is unreachable",
        "connection refused",
        "timed out",
    ),
}
_BAD_CERTIFICATE = re.compile(r"CertificateVerifyError|CERTIFICATE_VERIFY_FAILED|curl: \(60\)")
_CERTIFICATE_ADVICE = "A certificate was refused. If your network has its own authority, set SSL_CERT_FILE."
_NO_FORMAT = re.compile(r"Requested format is not available.*")
_BUG_REPORT = re.compile(r"; please report this issue on .*", re.IGNORECASE)
_LONGEST_DETAIL = 300
# A stream's address holds its signature and the user's IP address: in the query, or for YouTube's HLS in the path.
_SIGNED_ADDRESS = re.compile(r"(https?://[^\s?]+?)(?:\?|(?<=\.googlevideo\.com)/)\S+")
_PASSWORD = re.compile(r"(?<=://)[^\s/]+@")


def failure_from(message: str) -> Failure:
    """Return the failure that a message means. Its detail is the message on one line, without any signature."""
    detail = " ".join(without_secrets(message).split()).removeprefix("ERROR: ")
    detail = _BUG_REPORT.sub("", detail)
    detail = _NO_FORMAT.sub("the site offers no stream as a plain file or as HLS", detail)
    if _BAD_CERTIFICATE.search(detail):
        return Failure(states.UNREACHABLE, f"{_CERTIFICATE_ADVICE} {detail}"[:_LONGEST_DETAIL])
    return Failure(_state_of(detail), detail[:_LONGEST_DETAIL])


def without_secrets(message: str) -> str:
    """Return a `message` without the passwords and signatures of its addresses."""
    return _SIGNED_ADDRESS.sub(r"\1", _PASSWORD.sub("", message))


def _state_of(message: str) -> str:
    for state, patterns in _MESSAGES.items():
        if re.search("|".join(patterns), message, re.IGNORECASE):
            return state
    return states.FAILED


def stop_if_disk_full(message: str, partial: Path) -> None:
    """End the run if a message says that there was no room to write `partial`, which is no fault of the video."""
    for cause in map(os.strerror, (errno.ENOSPC, errno.EDQUOT)):
        # Windows has no words for EDQUOT, and calls many other errors unknown too.
        if cause in message and not cause.startswith("Unknown error"):
            raise OutputError(f"{partial.parent}: {cause}. Free some space, and run the command again to resume.")
