// The words on a row: its pair, where it is from, and its caption, which is hidden unless asked for.

import { byId, make } from "/dom.js";

export function showQuestion(row, place, rowCount) {
  byId("position").textContent = `Row ${place + 1} of ${rowCount}`;
  byId("action").textContent = row.action;
  byId("adverb").textContent = row.adverb;
  byId("pair").style.setProperty("--letters", byId("pair").textContent.length);
  byId("antonym").textContent = row.antonym ? `as opposed to “${row.action} ${row.antonym}”` : "";
  const span = row.end && `${clock(row.start)} to ${clock(row.end)}`;
  byId("clip").textContent = [span, row.corpus, row.clip].filter(Boolean).join(" · ");
  byId("youtube").href = row.watch ?? "";
  byId("youtube").hidden = !row.watch;
}

export function showCaption(row, isShown) {
  const pieces = isShown ? row.caption.map(captionPiece) : [];
  byId("caption").replaceChildren(...pieces);
  byId("caption").hidden = !isShown;
  byId("caption").scrollTop = 0;
  byId("show-caption").ariaPressed = isShown;
}

function captionPiece([text, role]) {
  return role ? make("mark", { textContent: text, className: role }) : text;
}

function clock(seconds) {
  const minutes = Math.floor(seconds / 60);
  const rest = String(Math.floor(seconds % 60));
  return `${minutes}:${rest.padStart(2, "0")}`;
}
