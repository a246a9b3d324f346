"""A stand-in for YouTube's embedded player, served on the loopback address.

Its states and error codes are those of the IFrame Player API's reference. That does not give the form of the messages,
which is the one that other players exchange with the real frame.
"""

import json
from urllib.parse import parse_qs, urlsplit

from loopback import send

PLAYS = "dQw4w9WgXcQ"
STALLS = "sT4lL-9xQzA"
NEEDS_A_CLICK = "cL1cK-7vRqE"
UNREACHABLE = "oFf1N-3zKwI"
ERRORS = {"bAd2x-8qWzM": 2, "hTm5L-4xZqQ": 5, "gN3eX-6wQzU": 100, "nO3mB-1dXzY": 101, "nO3mB-5kWqc": 150}
_NO_REFERER = 153

_PLAYER = """<!doctype html>
<button>Player</button><output></output>
<script>
const { options, error, stalls, blocked } = SETTINGS;
let state = -1;
let muted = options.mute === "1";
let greetings = 0;

function tell(event, info) {
  parent.postMessage(JSON.stringify({ event, info, channel: "widget" }), options.origin);
}
function setState(next) {
  state = next;
  document.querySelector("output").textContent = `state ${state}, muted ${muted}`;
  tell("infoDelivery", { playerState: state, muted });
}
function setMuted(next) {
  muted = next;
  setState(state);
}
function start() {
  if (!error && !blocked) setState(3);
  if (!error && !blocked && !stalls) setState(1);
}
const commands = {
  addEventListener(name) {
    if (name === "onError" && error) tell(name, error);
    if (name === "onAutoplayBlocked" && blocked) tell(name, null);
  },
  playVideo: () => setState(1),
  pauseVideo: () => setState(2),
  mute: () => setMuted(true),
  unMute: () => setMuted(false),
};
document.querySelector("button").onclick = commands.playVideo;
onmessage = ({ origin, data }) => {
  if (options.enablejsapi !== "1" || origin !== options.origin) return;
  const { event, func, args } = JSON.parse(data);
  if (event === "listening") greetings += 1;
  if (event === "listening" && greetings === 2) { // the first comes too early
    tell("initialDelivery", { playerState: state });
    tell("onReady", null);
    start();
  }
  if (event === "command" && greetings >= 2) commands[func](...args);
};
</script>"""


def respond(request):
    """Serve the player for the video that the address names."""
    address = urlsplit(request.path)
    video = address.path.removeprefix("/embed/")
    if video == UNREACHABLE:
        return
    settings = {
        "options": {name: values[0] for name, values in parse_qs(address.query).items()},
        "error": ERRORS.get(video) if request.headers.get("Referer") else _NO_REFERER,
        "stalls": video == STALLS,
        "blocked": video == NEEDS_A_CLICK,
    }
    send(request, _PLAYER.replace("SETTINGS", json.dumps(settings)).encode(), headers={"Content-Type": "text/html"})
