// Save changes, and tell the reviewer what became of each: saved, not saved, or not confirmed.

import { ping } from "/server.js";
import { clearWarning, SAVING, say, warn } from "/status.js";

export class Saver {
  #answers;
  #items;
  #onSaved;

  constructor(answers, items, onSaved) {
    this.#answers = answers;
    this.#items = items;
    this.#onSaved = onSaved;
  }

  // Resolves to whether the answer is saved.
  async give(item, answer) {
    const change = { item, answer, undo: false };
    if (!(await this.#getReady(this.#describe(change)))) return false;
    return this.#send(change);
  }

  // Resolves to the item whose answer it tried to take back, or to null.
  async undo() {
    if (!(await this.#getReady("the undo"))) return null;
    const change = this.#answers.undoing();
    if (!change) {
      say("Nothing is left to undo");
      return null;
    }
    await this.#send(change);
    return change.item;
  }

  // Send an unconfirmed change again, if there is one.
  async confirm() {
    if (this.#answers.unconfirmed) await this.#send(this.#answers.unconfirmed);
  }

  // A change goes only to a server that has just replied, and never past an earlier one that is in doubt.
  async #getReady(description) {
    say(SAVING);
    const isUp = await ping();
    if (isUp) await this.confirm();
    if (isUp && !this.#answers.unconfirmed) {
      clearWarning("refused");
      return true;
    }
    say("");
    warn("refused", `Not saved: ${description}.`);
    return false;
  }

  async #send(change) {
    const description = this.#describe(change);
    try {
      await this.#answers.send(change);
    } catch (error) {
      say("");
      if (this.#answers.unconfirmed) {
        warn("unconfirmed", `Could not confirm ${description}. It may be saved, and this page keeps checking.`);
        ping(); // only the reply may have been lost, and the server be well
      } else {
        clearWarning("unconfirmed");
        warn("refused", `Not saved: ${description}. ${capitalised(error.message)}`);
      }
      return false;
    }
    clearWarning("unconfirmed");
    say(`Saved ${description}`);
    if (!change.undo) this.#onSaved(change.item);
    return true;
  }

  #describe({ item, answer, undo }) {
    const row = `row ${this.#items.indexOf(item) + 1}`;
    if (undo) return `the undo of “${this.#answers.of(item).choice}” for ${row}`;
    const correction = [answer.action, answer.adverb].filter(Boolean).join(" ");
    return correction ? `“${answer.choice}” (${correction}) for ${row}` : `“${answer.choice}” for ${row}`;
  }
}

function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
