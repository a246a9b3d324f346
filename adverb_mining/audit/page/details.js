// The form for the right action, the right adverb and a note, which are saved with a row's answer.

import { byId, make } from "/dom.js";

const FIELDS = ["action", "adverb", "note"];
const FIELDS_OF_CHOICE = { "wrong action": FIELDS, "wrong adverb": ["adverb", "note"] };

export class Details {
  #form = byId("details");
  #drafts = new Map(); // what has been typed for each item, and is not saved yet
  #item;
  #saved;

  constructor(labels, onAnswer) {
    byId("actions").append(...labels.actions.map((value) => make("option", { value })));
    byId("adverbs").append(...labels.adverbs.map((value) => make("option", { value })));
    this.#form.oninput = () => this.#keepDraft();
    this.#form.onkeydown = (event) => this.#onKey(event);
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      document.activeElement.blur(); // so that the digits answer again
      const choice = this.#impliedChoice();
      if (choice) onAnswer(choice);
    };
  }

  get hasDrafts() {
    return this.#drafts.size > 0;
  }

  show(item, saved) {
    this.#item = item;
    this.#saved = saved;
    const shown = this.#drafts.get(item) ?? saved;
    for (const name of FIELDS) {
      const text = shown?.[name] ?? null;
      if (text !== this.#text(name)) this.#field(name).value = text ?? ""; // or the caret would jump
    }
    this.#showHint();
  }

  focus(name) {
    this.#field(name).focus();
  }

  setReadOnly(isReadOnly) {
    for (const name of FIELDS) this.#field(name).readOnly = isReadOnly;
  }

  // What was typed after the answer left is still a draft.
  forgetSentDraft(item) {
    if (this.#drafts.get(item)?.isSent) this.#drafts.delete(item);
  }

  // A saved correction goes when the choice rules it out. A newly typed one stays, for the server to refuse.
  takeAnswer(choice) {
    if (this.#drafts.has(this.#item)) this.#drafts.get(this.#item).isSent = true;
    const allowed = FIELDS_OF_CHOICE[choice] ?? ["note"];
    const answer = { choice };
    for (const name of FIELDS) {
      const isKept = allowed.includes(name) || this.#isEdited(name);
      answer[name] = isKept ? this.#text(name) : null;
    }
    return answer;
  }

  #impliedChoice() {
    if (this.#text("action")) return "wrong action";
    if (this.#text("adverb") && this.#saved?.choice !== "wrong action") return "wrong adverb";
    return this.#saved?.choice;
  }

  #onKey(event) {
    if (event.isComposing) return;
    if (event.key === "Escape") event.target.blur();
    if (event.key === "Enter" && !event.shiftKey && event.target === this.#field("note")) {
      event.preventDefault();
      this.#form.requestSubmit();
    }
  }

  #keepDraft() {
    if (FIELDS.some((name) => this.#isEdited(name))) {
      this.#drafts.set(this.#item, Object.fromEntries(FIELDS.map((name) => [name, this.#text(name)])));
    } else {
      this.#drafts.delete(this.#item);
    }
    this.#showHint();
  }

  #showHint() {
    const choice = this.#impliedChoice();
    const isDraft = this.#drafts.has(this.#item);
    let hint = "Optional. Fill these in before you answer.";
    if (isDraft && choice) hint = `Not saved yet. Enter saves it as “${choice}”.`;
    if (isDraft && !choice) hint = "Not saved yet. Press Enter, and then answer.";
    byId("details-hint").textContent = hint;
  }

  #isEdited(name) {
    return this.#text(name) !== (this.#saved?.[name] ?? null);
  }

  #text(name) {
    return this.#field(name).value.trim() || null;
  }

  #field(name) {
    return byId(`new-${name}`);
  }
}
