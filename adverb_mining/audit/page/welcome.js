// Ask who is reviewing.

import { byId, make, showView } from "/dom.js";
import { getState, report } from "/server.js";
import { clearWarning } from "/status.js";

export async function showWelcome() {
  const state = await getState();
  byId("audit-name").textContent = state.name;
  byId("progress").textContent = `${state.items.length} rows`;
  for (const [name, count] of state.reviewers) {
    const button = make("button", { textContent: `Continue as ${name}`, onclick: () => choose(name) });
    byId("reviewers").appendChild(make("li")).append(button, ` (${count} answered)`);
  }
  byId("name-form").onsubmit = (event) => {
    event.preventDefault();
    choose(byId("name").value);
  };
  showView("welcome");
  byId("name").focus();
}

// The server says whose name this is, as it may be another spelling of one that has answers.
async function choose(name) {
  try {
    const state = await getState(name);
    clearWarning("refused");
    if (state.history.length === 0) openAs(state.reviewer);
    else askFirst(state.reviewer, new Map(state.history).size);
  } catch (error) {
    report(error);
  }
}

function askFirst(reviewer, count) {
  byId("confirm-question").textContent = `Are you ${reviewer}?`;
  byId("confirm-count").textContent = count === 1 ? "1 answer" : `${count} answers`;
  byId("confirm-yes").onclick = () => openAs(reviewer);
  byId("confirm-no").onclick = () => byId("confirm").close();
  byId("confirm").showModal();
}

// Replacing the page keeps the browser's Back button from opening the last person's answers.
export function openAs(reviewer) {
  location.replace(reviewer ? `/?${new URLSearchParams({ reviewer })}` : "/");
}
