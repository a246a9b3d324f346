// Plays one row's video over its span: a local file, else YouTube's player.

const SLACK = 1; // seconds by which a cut clip may outlast its span

export class Player {
  muted = true; // browsers start only silent videos by themselves
  #screen;
  #seek;
  #notice;
  #row;
  #ahead; // the next row's video, already loading

  constructor(screen, seek, notice) {
    this.#screen = screen;
    this.#seek = seek;
    this.#notice = notice;
    seek.oninput = () => {
      const { start, end } = spanIn(this.#video, this.#row);
      if (Number.isFinite(end)) this.#video.currentTime = start + (end - start) * Math.min(seek.value, 0.99);
    };
    // A click on YouTube's player would keep the keys from this page.
    addEventListener("blur", () => setTimeout(() => this.#screen.querySelector("iframe")?.blur()));
  }

  get #video() {
    return this.#screen.querySelector("video");
  }

  show(row) {
    this.#row = row;
    if (!row.local) return this.#embed("This row has no local file and no YouTube id.");
    const ready = this.#ahead?.dataset.item === row.item && !this.#ahead.error;
    const video = ready ? this.#ahead : this.#load(row);
    if (ready) this.#ahead = undefined;
    video.muted = this.muted;
    this.#put(video);
    this.#play(video);
  }

  prepare(row) {
    if (!row.local || this.#ahead?.dataset.item === row.item) return;
    release(this.#ahead);
    this.#ahead = this.#load(row);
  }

  clear() {
    this.#put();
  }

  replay() {
    const video = this.#video;
    if (!video) return this.show(this.#row);
    video.currentTime = spanIn(video, this.#row).start;
    this.#play(video);
  }

  pause() {
    const video = this.#video;
    if (video?.paused) this.#play(video);
    else video?.pause();
  }

  toggleSound() {
    this.muted = !this.muted;
    if (this.#video) this.#video.muted = this.muted;
    else this.replay();
  }

  #load(row) {
    const video = Object.assign(document.createElement("video"), { preload: "auto", playsInline: true, loop: true });
    video.dataset.item = row.item;
    const giveUp = (reason) => (video.isConnected ? this.#embed(reason) : this.#forget(video));
    const keepInSpan = () => {
      const { start, end } = spanIn(video, row);
      if (!video.seeking && (video.currentTime >= end || video.currentTime < start - 0.05)) video.currentTime = start;
      if (video.isConnected && !this.#seek.matches(":active")) this.#seek.value = (video.currentTime - start) / (end - start);
    };
    video.onloadedmetadata = () => {
      // Given a codec that it lacks, a browser plays the sound alone and reports no error.
      if (!video.videoWidth) return video.onerror();
      if (spanIn(video, row).start >= video.duration) return giveUp("The local video ends before this row's span.");
      keepInSpan();
      video.ontimeupdate = keepInSpan;
      // timeupdate alone can be a quarter of a second late, which would show what follows the span.
      const everyFrame = () => video.requestVideoFrameCallback?.(() => (keepInSpan(), everyFrame()));
      everyFrame();
    };
    video.onerror = () => giveUp("This browser cannot play the local file. Convert it to H.264 in MP4.");
    video.onclick = () => this.pause();
    video.src = `/videos/${row.item}`;
    return video;
  }

  #forget(video) {
    if (video === this.#ahead) this.#ahead = undefined;
  }

  #play(video) {
    video.play().catch(() => {}); // rejected when the row changes first; real faults reach onerror
  }

  #embed(reason) {
    if (!this.#row.embed) return this.#put(Object.assign(document.createElement("p"), { textContent: reason }));
    const src = `${this.#row.embed}&mute=${Number(this.muted)}`;
    this.#put(Object.assign(document.createElement("iframe"), { src, title: "YouTube", allow: "autoplay; fullscreen" }));
    if (this.#row.local) this.#notice.textContent = reason;
  }

  #put(...elements) {
    release(this.#video);
    this.#screen.replaceChildren(...elements);
    Object.assign(this.#seek, { value: 0, disabled: !this.#video });
    this.#notice.textContent = "";
  }
}

function spanIn(video, row) {
  const longerThanSpan = row.end !== null && video.duration > row.end - row.start + SLACK;
  const whole = row.local === "video" || (row.local === "either" && longerThanSpan);
  return whole ? { start: row.start, end: Math.min(row.end ?? Infinity, video.duration) } : { start: 0, end: video.duration };
}

// A video that is only dropped keeps its connection, and a browser allows six.
function release(video) {
  if (!video) return;
  video.onerror = video.ontimeupdate = null;
  video.removeAttribute("src");
  video.load();
}
