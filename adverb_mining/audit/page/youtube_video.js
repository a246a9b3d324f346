// A row's video in YouTube's player.
// The page exchanges the IFrame API's messages itself, and so runs no script of YouTube's.

import { make } from "/dom.js";

const GREETING_MS = 250;
const SILENCE_MS = 3000; // after the frame has loaded, which it also does with the browser's own error page
const STALL_MS = 8000;
const STATES = { ended: 0, playing: 1, paused: 2, buffering: 3 };
const FORBIDDEN = "YouTube does not let this video be embedded. Try “Open on YouTube” before you answer 5.";
const ERRORS = {
  2: "YouTube does not accept this row's id.",
  5: "YouTube's player cannot play this video in this browser. Try “Open on YouTube”.",
  100: "This video has been removed from YouTube, or is private.",
  101: FORBIDDEN,
  150: FORBIDDEN,
  153: "YouTube refuses because the browser sent no Referer header. The video may be fine: use “Open on YouTube”.",
};
const SILENT = "YouTube does not respond: you may be offline, or it is blocked. The video may be fine. R tries again.";
const STALLED = "YouTube's player has stalled. R tries again.";
const BLOCKED = "The browser did not let the video start by itself. Click it to play.";

export class YouTubeVideo {
  element = make("iframe", { title: "YouTube", allow: "autoplay; fullscreen" });
  #origin;
  #onTrouble;
  #state;
  #hasReplied = false;
  #hasFailed = false;
  #greetings;
  #warningTimer;
  #listener = (event) => this.#receive(event);

  // `onTrouble` gets a sentence when something goes wrong, and "" when the video plays after all.
  constructor(row, muted, onTrouble) {
    this.#origin = new URL(row.embed).origin;
    this.#onTrouble = onTrouble;
    const options = new URLSearchParams({ mute: Number(muted), enablejsapi: 1, origin: location.origin });
    this.element.src = `${row.embed}&${options}`;
    this.element.onload = () => this.#greet();
    addEventListener("message", this.#listener);
    this.#warnAfter(STALL_MS, SILENT);
  }

  togglePause() {
    this.#command(this.#state === STATES.playing ? "pauseVideo" : "playVideo");
  }

  setMuted(muted) {
    this.#command(muted ? "mute" : "unMute");
  }

  release() {
    this.element.onload = null;
    removeEventListener("message", this.#listener);
    clearInterval(this.#greetings);
    clearTimeout(this.#warningTimer);
  }

  // The player sends nothing until it is greeted, and misses a greeting that comes before it is ready.
  #greet() {
    this.element.onload = null;
    this.#greetings = setInterval(() => this.#post({ event: "listening" }), GREETING_MS);
    this.#warnAfter(SILENCE_MS, SILENT);
  }

  #subscribe() {
    this.#hasReplied = true;
    clearInterval(this.#greetings);
    for (const name of ["onError", "onAutoplayBlocked"]) this.#command("addEventListener", name);
    this.#onTrouble("");
    this.#warnAfter(STALL_MS, STALLED);
  }

  #receive({ source, origin, data }) {
    if (source !== this.element.contentWindow || origin !== this.#origin) return;
    if (!this.#hasReplied) this.#subscribe();
    const { event, info } = JSON.parse(data);
    if (event === "onError") this.#fail(ERRORS[info] ?? `YouTube reports error ${info}. Try “Open on YouTube”.`);
    if (event === "onAutoplayBlocked") this.#fail(BLOCKED);
    if (info?.playerState !== undefined) this.#setState(info.playerState);
  }

  #setState(state) {
    if (state === this.#state) return;
    this.#state = state;
    if (state === STATES.playing) {
      this.#hasFailed = false;
      this.#onTrouble("");
    }
    if ([STATES.playing, STATES.paused, STATES.ended].includes(state)) clearTimeout(this.#warningTimer);
    if (state === STATES.buffering && !this.#hasFailed) this.#warnAfter(STALL_MS, STALLED);
  }

  #fail(message) {
    this.#hasFailed = true;
    clearTimeout(this.#warningTimer);
    this.#onTrouble(message);
  }

  #warnAfter(delayMs, message) {
    clearTimeout(this.#warningTimer);
    this.#warningTimer = setTimeout(() => this.#onTrouble(message), delayMs);
  }

  #command(func, ...args) {
    this.#post({ event: "command", func, args });
  }

  #post(message) {
    this.element.contentWindow.postMessage(JSON.stringify({ ...message, id: 1, channel: "widget" }), this.#origin);
  }
}
