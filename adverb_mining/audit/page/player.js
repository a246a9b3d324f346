// The screen. It plays a row's local file, or else its YouTube video, and says which and why.

import { byId, make } from "/dom.js";
import { LocalVideo } from "/local_video.js";
import { address } from "/server.js";
import { YouTubeVideo } from "/youtube_video.js";

export class Player {
  muted = true; // browsers start only silent videos by themselves
  #screen = byId("screen");
  #seek = byId("seek");
  #row;
  #video = null;
  #ahead = null; // the next row's file, already loading
  #isCutOff = false;

  constructor() {
    this.#seek.oninput = () => this.#video.seek(this.#seek.valueAsNumber);
    // A click on YouTube's player would keep the keys from this page.
    addEventListener("blur", () => setTimeout(() => this.#screen.querySelector("iframe")?.blur()));
  }

  show(row) {
    this.#row = row;
    if (row.is_gif) this.#showGif();
    else if (row.local) this.#showLocal();
    else if (row.refusal) this.#showWithoutFile(`This row has no local file: ${row.refusal}.`);
    else if (row.embed) this.#showYouTube("This row has no local file.");
    else this.#showText("This row has no local file and no YouTube id.");
  }

  prepare(row) {
    if (!row.local || row.is_gif || this.#ahead?.row.item === row.item) return;
    this.#ahead?.release();
    this.#ahead = new LocalVideo(row);
  }

  clear() {
    this.#showText("");
  }

  replay() {
    if (!(this.#video instanceof LocalVideo) || this.#video.hasFailed) return this.show(this.#row);
    this.#video.seek(0);
    this.#video.play();
  }

  // Load the video again if the server had stopped sending it.
  recover() {
    if (this.#isCutOff) this.show(this.#row);
  }

  togglePause() {
    this.#video?.togglePause();
  }

  toggleSound() {
    this.muted = !this.muted;
    this.#video?.setMuted(this.muted);
  }

  #showLocal() {
    const video = this.#takeAhead() ?? new LocalVideo(this.#row);
    video.onProgress = (share) => {
      if (!this.#seek.matches(":active")) this.#seek.value = share;
    };
    video.onUnplayable = (reason) => this.#showWithoutFile(reason);
    video.onCutOff = () => {
      this.#showText("The video stopped arriving from the server. It plays again when the server is back.");
      this.#isCutOff = true;
    };
    this.#put(video, video.element);
    video.setMuted(this.muted);
    video.play();
  }

  // A browser shows a GIF only as a picture, which can be neither paused nor sought in.
  #showGif() {
    const { item, start, end } = this.#row;
    const picture = make("img", { alt: "This row's GIF", src: address(`/videos/${item}`) });
    picture.onerror = () => {
      if (picture.isConnected) this.#showWithoutFile("The local GIF is damaged or gone, or the server has stopped.");
    };
    this.#put(null, picture);
    if (this.#row.local !== "clip" && (start || end)) {
      const span = `from ${start} s to ${end ? `${end} s` : "the end"}`;
      setNotice(`The whole GIF plays. This row is of its span ${span}, which "download clips --from" cuts out.`, true);
    }
  }

  #showWithoutFile(reason) {
    if (this.#row.embed) this.#showYouTube(reason);
    else this.#showText(reason);
  }

  #takeAhead() {
    const video = this.#ahead;
    if (video?.row.item !== this.#row.item || video.hasFailed) return null;
    this.#ahead = null;
    return video;
  }

  #showYouTube(reason) {
    const describe = (trouble) => {
      const status = trouble || "The video comes from YouTube.";
      setNotice(`${reason} ${status}`, Boolean(trouble));
    };
    const video = new YouTubeVideo(this.#row, this.muted, describe);
    this.#put(video, video.element);
    describe("");
  }

  #showText(text) {
    this.#put(null, make("p", { textContent: text }));
  }

  #put(video, element) {
    this.#video?.release();
    this.#video = video;
    this.#isCutOff = false;
    this.#screen.replaceChildren(element);
    this.#seek.value = 0;
    this.#seek.disabled = !(video instanceof LocalVideo);
    setNotice("", false);
  }
}

function setNotice(text, isTrouble) {
  byId("notice").textContent = text;
  byId("notice").classList.toggle("trouble", isTrouble);
}
