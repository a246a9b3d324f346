// Open the review for the reviewer in the page's address, or ask for a name.

import { byId } from "/dom.js";
import { ignoreHeldEnter } from "/keys.js";
import { Review } from "/review.js";
import { getState, report } from "/server.js";
import { openAs, showWelcome } from "/welcome.js";

async function openReview(reviewer) {
  const state = await getState(reviewer);
  byId("audit-name").textContent = state.name;
  byId("who").textContent = state.reviewer;
  byId("who").onclick = () => openAs(null);
  byId("who").hidden = false;
  await new Review(state).start();
}

ignoreHeldEnter();
const reviewer = new URLSearchParams(location.search).get("reviewer");
try {
  if (reviewer) await openReview(reviewer);
  else await showWelcome();
} catch (error) {
  report(error);
  if (reviewer) await showWelcome().catch(report);
}
document.body.ariaBusy = false;
