// Requests to the server that this page came from. Each one also shows or clears the warning about that server.

import { clearWarning, warn } from "/status.js";

const WARNING_MS = 3000;
const REPLY_MS = 20_000;
const STATE_REPLY_MS = 120_000; // the server lists the clips folder first
const CONFLICT = 409;
const OTHER_AUDIT = 410;
const FIRST_PROXY_ERROR = 502;
const STOPPED = "The server has stopped. Run the same “adverb-mining audit review” command, and go on in this tab.";
const SILENT = "The server is not responding. If it is suspended, resume it, and go on in this tab.";

// No reply came from this audit's server, so a request may or may not have been carried out.
export class Unreachable extends Error {}
// The server refused an answer because another window had changed that row.
export class AnsweredElsewhere extends Error {}

let auditId = ""; // from the first reply on, only that audit's server is accepted

export function address(path, query = {}) {
  return `${path}?${new URLSearchParams({ ...query, audit: auditId })}`;
}

export async function getState(reviewer = "") {
  const state = await request(address("/state", { reviewer }), {}, STATE_REPLY_MS);
  auditId = state.id;
  return state;
}

export function getRow(item) {
  return request(address(`/rows/${item}`));
}

export function postChange(change) {
  const headers = { "Content-Type": "application/json" };
  return request(address("/answers"), { method: "POST", headers, body: JSON.stringify(change) });
}

// Resolves to whether this audit's server replies.
export async function ping() {
  try {
    await request(address("/ping"));
    return true;
  } catch {
    return false;
  }
}

export function report(error) {
  const isShownAlready = error instanceof Unreachable;
  if (!isShownAlready) warn("refused", error.message);
}

async function request(url, options = {}, limitMs = REPLY_MS) {
  const { status, text } = await fetchText(url, options, limitMs);
  if (status === OTHER_AUDIT) throw unreachable(text);
  if (status >= FIRST_PROXY_ERROR) throw unreachable(STOPPED);
  clearWarning("server");
  if (status === CONFLICT) throw new AnsweredElsewhere(text);
  if (status !== 200) throw new Error(text);
  return JSON.parse(text);
}

async function fetchText(url, options, limitMs) {
  const timeout = new AbortController();
  const warningTimer = setTimeout(() => warn("server", SILENT), WARNING_MS);
  const limitTimer = setTimeout(() => timeout.abort(), limitMs);
  try {
    const response = await fetch(url, { ...options, signal: timeout.signal });
    return { status: response.status, text: await response.text() };
  } catch {
    throw unreachable(timeout.signal.aborted ? SILENT : STOPPED);
  } finally {
    clearTimeout(warningTimer);
    clearTimeout(limitTimer);
  }
}

function unreachable(message) {
  warn("server", message);
  return new Unreachable(message);
}
