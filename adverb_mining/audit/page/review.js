// The review page. Text from the dataset only ever goes in through textContent.

import { Player } from "/player.js";

const STRIP_ROWS = 250;
const KEYS = { u: "undo", z: "undo", backspace: "undo", arrowleft: "back", arrowright: "skip", r: "replay", " ": "pause", m: "sound" };

const $ = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const answerButtons = all("#answers button");
const player = new Player($("screen"), $("seek"), $("notice"));

let reviewer, items, answers;
let steps; // what undo takes back, the latest last: [item, the answer before]
let place; // the row on show; items.length once all are answered
let upcoming; // the next row, fetched ahead
let busy = false;

async function request(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server has stopped. Run adverb-mining audit review again: earlier answers are safe.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

// One thing at a time: a key pressed before the next row shows must not answer that row.
async function attempt(action) {
  if (busy) return;
  document.body.ariaBusy = busy = true;
  try {
    await action();
    $("problem").hidden = true;
  } catch (error) {
    Object.assign($("problem"), { textContent: error.message, hidden: false });
  } finally {
    document.body.ariaBusy = busy = false;
  }
}

function view(name) {
  for (const main of all("main")) main.hidden = main.id !== name;
}

async function start() {
  const name = new URLSearchParams(location.search).get("reviewer");
  if (!name) return welcome();
  try {
    await loadState(name);
  } catch (error) {
    await welcome();
    throw error;
  }
  await show(nextUnanswered(-1));
}

async function welcome() {
  const state = await request("/state");
  $("audit-name").textContent = state.name;
  $("progress").textContent = `${state.items.length} rows`;
  for (const [name, count] of state.reviewers) {
    const link = make("a", { textContent: `Continue as ${name}`, href: `/?${new URLSearchParams({ reviewer: name })}` });
    $("reviewers").appendChild(make("li")).append(link, ` (${count} answered)`);
  }
  view("welcome");
  document.querySelector("input").focus();
}

async function loadState(name) {
  const state = await request(`/state?${new URLSearchParams({ reviewer: name })}`);
  ({ reviewer, items } = state);
  answers = new Map(state.answers);
  steps = state.answers.map(([item]) => [item, null]);
  $("audit-name").textContent = state.name;
  $("who").textContent = reviewer;
}

function nextUnanswered(after) {
  for (let step = 1; step <= items.length; step++) {
    const candidate = (after + step) % items.length;
    if (!answers.has(items[candidate])) return candidate;
  }
  return items.length;
}

async function fetchRow(item) {
  return upcoming?.item === item ? upcoming : { item, ...(await request(`/rows/${item}`)) };
}

async function show(target) {
  const row = target < items.length ? await fetchRow(items[target]) : null;
  place = target;
  showProgress();
  if (!row) return showFinished();
  view("review");
  player.show(row);
  $("position").textContent = `Row ${place + 1} of ${items.length}`;
  $("action").textContent = row.action;
  $("adverb").textContent = row.adverb;
  $("pair").style.setProperty("--letters", $("pair").textContent.length);
  $("antonym").textContent = row.antonym ? `as opposed to “${row.action} ${row.antonym}”` : "";
  $("caption").replaceChildren(...row.caption.map(([text, role]) => (role ? make("mark", { textContent: text, className: role }) : text)));
  $("caption").scrollTop = 0;
  $("clip").textContent = [row.end && `${clock(row.start)} to ${clock(row.end)}`, row.corpus, row.clip].filter(Boolean).join(" · ");
  Object.assign($("youtube"), { href: row.watch ?? "", hidden: !row.watch });
  for (const button of answerButtons) button.ariaPressed = button.dataset.answer === answers.get(row.item);
  for (const button of all("[data-command=pause]")) button.disabled = !row.local;
  loadAhead();
}

function loadAhead() {
  const next = nextUnanswered(place);
  if (next === place || next === items.length) return;
  // A fault here is reported when that row is asked for.
  fetchRow(items[next]).then((row) => player.prepare((upcoming = row)), () => {});
}

function showProgress() {
  $("progress").textContent = `${answers.size} of ${items.length} answered`;
  document.title = `${answers.size}/${items.length} · Audit`;
  const first = Math.max(0, Math.min(place - STRIP_ROWS / 2, items.length - STRIP_ROWS));
  const ticks = items.slice(first, first + STRIP_ROWS).map((item, offset) => {
    const at = first + offset;
    const tick = make("i", { className: at === place ? "here" : "", title: `Row ${at + 1}: ${answers.get(item) ?? "no answer"}` });
    tick.dataset.answer = answers.get(item) ?? "";
    tick.onclick = () => attempt(() => show(at));
    return tick;
  });
  $("strip").replaceChildren(...ticks);
  for (const button of all("[data-command=undo]")) button.disabled = !steps.length;
}

function showFinished() {
  player.clear();
  const lines = answerButtons.map(({ dataset: { answer } }) => {
    const line = make("li", { textContent: `${[...answers.values()].filter((one) => one === answer).length} ${answer}` });
    line.dataset.answer = answer;
    return line;
  });
  $("tally").replaceChildren(...lines);
  view("finished");
}

function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

// Resolves once the server has the answer on disk.
async function save(item, answer) {
  try {
    await request("/answers", { reviewer, item, answer, previous: answers.get(item) ?? null });
  } catch (error) {
    if (error.status === 409) {
      await loadState(reviewer);
      await show(items.indexOf(item));
    }
    throw new Error(`Not saved. ${error.message}`);
  }
  if (answer) answers.set(item, answer);
  else answers.delete(item);
}

async function give(answer) {
  if (place === items.length) return;
  const item = items[place];
  const before = answers.get(item) ?? null;
  await save(item, answer);
  if (answer !== before) steps.push([item, before]);
  $("last").textContent = `Saved row ${place + 1}, ${$("pair").textContent}: ${answer}`;
  await show(nextUnanswered(place));
}

const commands = {
  async undo() {
    if (!steps.length) return;
    const [item, before] = steps.at(-1);
    const undone = answers.get(item);
    await save(item, before);
    steps.pop();
    $("last").textContent = `Took back “${undone}” for row ${items.indexOf(item) + 1}`;
    await show(items.indexOf(item));
  },
  back: () => place > 0 && show(place - 1),
  skip: () => show(place + 1 < items.length ? place + 1 : nextUnanswered(-1)),
  replay: () => place < items.length && player.replay(),
  pause: () => player.pause(),
  sound() {
    if (place === items.length) return;
    player.toggleSound();
    document.querySelector("[data-command=sound]").ariaPressed = !player.muted;
  },
};

for (const button of all("[data-command], #answers button")) {
  const { answer, command } = button.dataset;
  button.onclick = (event) => {
    if (event.detail) button.blur(); // or Space would press it again
    if (answer && event.detail > 1) return; // a double click would answer the next row unseen
    attempt(answer ? () => give(answer) : commands[command]);
  };
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z");
  if (place === undefined || isBrowsers || (key === " " && event.target.matches("button"))) return;
  // By position too, as some layouts type digits only with Shift.
  const answer = answerButtons.find(({ dataset }) => key === dataset.key || event.code === `Digit${dataset.key}`)?.dataset.answer;
  const action = answer ? () => give(answer) : commands[KEYS[key]];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) attempt(action); // a held key must not answer row after row
});

attempt(start);
