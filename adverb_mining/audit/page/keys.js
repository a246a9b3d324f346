// Turn keys and clicks into the names of commands. One press or click is never more than one command.

import { all } from "/dom.js";

const COMMAND_OF_KEY = {
  u: "undo",
  backspace: "undo",
  arrowleft: "back",
  arrowright: "skip",
  r: "replay",
  " ": "pause",
  m: "sound",
  c: "caption",
  e: "correct",
  n: "note",
};

export const answerButtons = all("#answers button");

export function listen({ onAnswer, onCommand }) {
  for (const button of all("#answers button, [data-command]")) {
    button.onclick = (event) => {
      const clicks = event.detail;
      if (clicks > 0) button.blur(); // or a stray Enter would press it again
      if (button.dataset.command) onCommand(button.dataset.command);
      else if (clicks < 2) onAnswer(button.dataset.answer); // a double click would answer the next row unseen
    };
  }

  addEventListener("keydown", (event) => {
    if (event.target.matches("#details :is(input, textarea)")) return;
    const choice = choiceOf(event);
    const command = commandOf(event);
    if (!choice && !command) return;
    event.preventDefault(); // Space pauses, and never presses the button that has the focus
    if (event.repeat) return;
    if (choice) onAnswer(choice);
    else onCommand(command);
  });
}

// A held Enter would press a button, or send a form, once for every row.
export function ignoreHeldEnter() {
  const ignore = (event) => {
    if (event.key !== "Enter" || !event.repeat) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("keydown", ignore, { capture: true });
}

function choiceOf(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return undefined;
  // By position too, as some layouts type digits only with Shift.
  const button = answerButtons.find(({ dataset }) => event.key === dataset.key || event.code === `Digit${dataset.key}`);
  return button?.dataset.answer;
}

function commandOf(event) {
  if (event.altKey) return undefined;
  const key = keyName(event);
  if (!event.ctrlKey && !event.metaKey) return COMMAND_OF_KEY[key];
  return key === "z" && !event.shiftKey ? "undo" : undefined; // with Shift, it means redo
}

// A layout without Latin letters gets them by their position.
function keyName(event) {
  const isLatin = /^[ -~]+$/.test(event.key);
  const name = isLatin ? event.key : event.code.replace("Key", "");
  return name.toLowerCase();
}
