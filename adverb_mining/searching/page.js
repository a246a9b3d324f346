"use strict";
// A player that fails tries its file's other address, and then gives way to a note.
function failed(video) {
  const figure = video.closest("figure");
  if (video.dataset.other) {
    video.src = video.dataset.other;
    video.dataset.other = "";
    return;
  }
  video.remove();
  figure.querySelector(".unplayable").hidden = false;
}

function loaded(video) {
  video.closest("figure").querySelector("a.file").href = video.src.split("#")[0];
  if (!video.videoWidth) failed(video); // the browser knows only the sound's codec
}

for (const video of document.querySelectorAll("video")) {
  video.addEventListener("error", () => failed(video));
  video.addEventListener("loadedmetadata", () => loaded(video));
  // Either may have happened before this script ran.
  if (video.readyState) loaded(video);
  else if (video.error) failed(video);
}
