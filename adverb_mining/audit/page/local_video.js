// A row's local file, looping over its span.

import { make } from "/dom.js";
import { address, ping } from "/server.js";

const SLACK_SECONDS = 1; // by which a cut clip may outlast its span
const CANNOT_PLAY = "This browser cannot play the local file. If it is not damaged, convert it to H.264 in MP4.";
const TOO_SHORT = "The local video ends before this row's span.";

export class LocalVideo {
  element = make("video", { preload: "auto", playsInline: true, loop: true });
  hasFailed = false;
  onProgress = () => {}; // gets the share of the span that has played
  onUnplayable = () => {}; // gets the reason, which lies with the file
  onCutOff = () => {}; // the server stopped sending the file

  constructor(row) {
    this.row = row;
    this.element.onloadedmetadata = () => this.#begin();
    this.element.onerror = () => this.#findCause();
    this.element.onclick = () => this.togglePause();
    this.element.src = address(`/videos/${row.item}`);
  }

  play() {
    this.element.play().catch(() => {}); // rejected when the row changes first; real faults reach onerror
  }

  togglePause() {
    if (this.element.paused) this.play();
    else this.element.pause();
  }

  setMuted(muted) {
    this.element.muted = muted;
  }

  seek(share) {
    const { start, end } = this.#span();
    if (Number.isFinite(end)) this.element.currentTime = start + (end - start) * Math.min(share, 0.99);
  }

  // A video that is only dropped keeps its connection, and a browser allows six.
  release() {
    this.onProgress = () => {};
    this.onUnplayable = () => {};
    this.onCutOff = () => {};
    this.element.removeAttribute("src");
    this.element.load();
  }

  #begin() {
    // Given a codec that it lacks, a browser plays the sound alone and reports no error.
    if (!this.element.videoWidth) return this.#giveUp(CANNOT_PLAY);
    if (this.#span().start >= this.element.duration) return this.#giveUp(TOO_SHORT);
    this.element.ontimeupdate = () => this.#keepInSpan();
    this.#keepInSpanEveryFrame();
  }

  // timeupdate alone can be a quarter of a second late, which would show what follows the span.
  #keepInSpanEveryFrame() {
    this.#keepInSpan();
    this.element.requestVideoFrameCallback?.(() => this.#keepInSpanEveryFrame());
  }

  #keepInSpan() {
    const video = this.element;
    const { start, end } = this.#span();
    const isOutside = video.currentTime >= end || video.currentTime < start - 0.05;
    if (isOutside && !video.seeking) video.currentTime = start;
    this.onProgress((video.currentTime - start) / (end - start));
  }

  #span() {
    const { start, end, local } = this.row;
    const { duration } = this.element;
    const isLongerThanSpan = end !== null && duration > end - start + SLACK_SECONDS;
    const isWholeVideo = local === "video" || (local === "either" && isLongerThanSpan);
    if (!isWholeVideo) return { start: 0, end: duration };
    return { start, end: Math.min(end ?? Infinity, duration) };
  }

  // A browser reports a file that did not arrive just as it reports one that it cannot decode.
  async #findCause() {
    this.hasFailed = true;
    const { src, error } = this.element;
    if (error.code === MediaError.MEDIA_ERR_NETWORK || !(await ping())) return this.onCutOff();
    const response = await fetch(src, { method: "HEAD" }).catch(() => null);
    if (!response) return this.onCutOff();
    this.#giveUp(response.ok ? CANNOT_PLAY : "The local file is gone, or cannot be read.");
  }

  #giveUp(reason) {
    this.hasFailed = true;
    this.onUnplayable(reason);
  }
}
