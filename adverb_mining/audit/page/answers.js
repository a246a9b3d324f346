// One reviewer's answers, as far as the server has confirmed them.
// An answer is { choice, action, adverb, note }, and a change is { item, answer, undo }.

import { AnsweredElsewhere, getState, postChange, Unreachable } from "/server.js";

export class Answers {
  unconfirmed = null; // a change that was sent, and got no reply
  #reviewer;
  #history; // pairs of an item and an answer, oldest first
  #standing;

  constructor(state) {
    this.#reviewer = state.reviewer;
    this.#setHistory(state.history);
  }

  get count() {
    return this.#standing.size;
  }

  get canUndo() {
    return this.#history.length > 0 || this.unconfirmed !== null;
  }

  of(item) {
    return this.#standing.get(item) ?? null;
  }

  // The change that takes the latest answer back, or null if there is none.
  undoing() {
    if (this.#history.length === 0) return null;
    const [item] = this.#history.at(-1);
    const earlier = new Map(this.#history.slice(0, -1));
    return { item, answer: earlier.get(item) ?? null, undo: true };
  }

  // Resolves once the change is on the server's disk. Sending one twice does no harm.
  async send(change) {
    const previous = this.of(change.item);
    this.unconfirmed = null;
    try {
      const saved = await postChange({ ...change, reviewer: this.#reviewer, previous });
      if (change.undo) {
        this.#setHistory(this.#history.slice(0, -1));
      } else if (JSON.stringify(saved) !== JSON.stringify(previous)) {
        this.#setHistory([...this.#history, [change.item, saved]]);
      }
    } catch (error) {
      if (error instanceof Unreachable) this.unconfirmed = change;
      if (error instanceof AnsweredElsewhere) await this.#reload();
      throw error;
    }
  }

  async #reload() {
    const state = await getState(this.#reviewer);
    this.#setHistory(state.history);
  }

  #setHistory(history) {
    this.#history = history;
    this.#standing = new Map(history);
  }
}
