// The status line and the warning, neither of which scrolls out of view.

import { byId } from "/dom.js";

export const SAVING = "Saving…";

// Each topic keeps its warning until that very trouble is over.
const warnings = { refused: "", unconfirmed: "", server: "" };

export function say(text) {
  byId("last").textContent = text;
}

export function remindToWait() {
  if (byId("last").textContent === SAVING) say(`${SAVING} Keys and clicks do nothing until that is done.`);
}

export function warn(topic, text) {
  if (warnings[topic] === text) return; // or a screen reader would read it out again
  warnings[topic] = text;
  const shown = Object.values(warnings).filter(Boolean);
  byId("problem").textContent = shown.join(" ");
  byId("problem").hidden = shown.length === 0;
}

export function clearWarning(topic) {
  warn(topic, "");
}
