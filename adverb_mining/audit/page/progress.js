// How far the reviewer is: the count, the strip of rows, and the tally at the end.

import { all, byId, make } from "/dom.js";
import { answerButtons } from "/keys.js";

const STRIP_ROWS = 250;

export function showProgress(items, answers, place, onPick) {
  byId("progress").textContent = `${answers.count} of ${items.length} answered`;
  document.title = `${answers.count}/${items.length} · Audit`;
  for (const button of all("[data-command=undo]")) button.disabled = !answers.canUndo;

  const first = Math.max(0, Math.min(place - STRIP_ROWS / 2, items.length - STRIP_ROWS));
  const ticks = items.slice(first, first + STRIP_ROWS).map((item, offset) => {
    const tickPlace = first + offset;
    const choice = answers.of(item)?.choice;
    const tick = make("i", { title: `Row ${tickPlace + 1}: ${choice ?? "no answer"}` });
    tick.onclick = () => onPick(tickPlace);
    tick.classList.toggle("here", tickPlace === place);
    tick.dataset.answer = choice ?? "";
    return tick;
  });
  byId("strip").replaceChildren(...ticks);
}

export function showTally(items, answers) {
  const lines = answerButtons.map((button) => {
    const choice = button.dataset.answer;
    const count = items.filter((item) => answers.of(item)?.choice === choice).length;
    const line = make("li", { textContent: `${count} ${choice}` });
    line.dataset.answer = choice;
    return line;
  });
  byId("tally").replaceChildren(...lines);
}
