// One reviewer's way through the sample: which row is on show, and what each command does.

import { Answers } from "/answers.js";
import { Details } from "/details.js";
import { byId, showView } from "/dom.js";
import { answerButtons, listen } from "/keys.js";
import { Player } from "/player.js";
import { showProgress, showTally } from "/progress.js";
import { showCaption, showQuestion } from "/question.js";
import { Saver } from "/saving.js";
import { getRow, ping, report } from "/server.js";
import { remindToWait } from "/status.js";

const HEARTBEAT_MS = 2000;

export class Review {
  #items;
  #showCaptions;
  #answers;
  #saver;
  #details;
  #player = new Player();
  #place = 0; // of the row on show, or the number of rows once all are answered
  #row = null;
  #upcoming = null; // the next row, fetched ahead
  #isBusy = false;

  constructor(state) {
    this.#items = state.items;
    this.#showCaptions = state.show_captions;
    this.#answers = new Answers(state);
    this.#details = new Details(state.labels, (choice) => this.#give(choice));
    this.#saver = new Saver(this.#answers, this.#items, (item) => this.#details.forgetSentDraft(item));
  }

  async start() {
    listen({ onAnswer: (choice) => this.#give(choice), onCommand: (command) => this.#run(command) });
    addEventListener("beforeunload", (event) => {
      if (this.#details.hasDrafts || this.#answers.unconfirmed) event.preventDefault();
    });
    await this.#goTo(this.#nextUnanswered(-1));
    this.#heartbeat();
  }

  #run(command) {
    if (command === "undo") return this.#undo();
    if (command === "back") return this.#goTo(Math.max(this.#place - 1, 0));
    if (!this.#row) return;
    const commandsOnRow = {
      skip: () => this.#goTo(this.#place + 1 < this.#items.length ? this.#place + 1 : this.#nextUnanswered(-1)),
      replay: () => this.#player.replay(),
      pause: () => this.#player.togglePause(),
      sound: () => {
        this.#player.toggleSound();
        byId("sound").ariaPressed = !this.#player.muted;
      },
      caption: () => showCaption(this.#row, byId("caption").hidden),
      correct: () => this.#details.focus("adverb"),
      note: () => this.#details.focus("note"),
    };
    commandsOnRow[command]();
  }

  #give(choice) {
    if (!this.#row) return;
    this.#oneAtATime(async () => {
      const isSaved = await this.#saver.give(this.#row.item, this.#details.takeAnswer(choice));
      if (isSaved) await this.#show(this.#nextUnanswered(this.#place));
    });
  }

  #undo() {
    this.#oneAtATime(async () => {
      const item = await this.#saver.undo();
      if (item) await this.#show(this.#items.indexOf(item));
    });
  }

  #goTo(place) {
    return this.#oneAtATime(() => this.#show(place));
  }

  // A key that is pressed before the next row shows must not answer that row, so it is refused and not queued.
  async #oneAtATime(action) {
    if (this.#isBusy) return remindToWait();
    this.#setBusy(true);
    try {
      await action();
    } catch (error) {
      report(error);
    } finally {
      this.#showAnswers();
      this.#setBusy(false);
    }
  }

  #setBusy(isBusy) {
    this.#isBusy = isBusy;
    document.body.ariaBusy = isBusy;
    this.#details.setReadOnly(isBusy); // what is typed now would belong to neither row
  }

  // Notices a server that has gone, and picks up when it is back. It never leaves a row: a key may be on its way.
  async #heartbeat() {
    if (await ping()) {
      this.#player.recover();
      if (this.#answers.unconfirmed && !this.#isBusy) await this.#oneAtATime(() => this.#saver.confirm());
      if (!this.#row && this.#answers.count < this.#items.length) await this.#goTo(this.#nextUnanswered(-1));
    }
    setTimeout(() => this.#heartbeat(), HEARTBEAT_MS);
  }

  async #show(place) {
    this.#row = place < this.#items.length ? await this.#fetchRow(place) : null;
    this.#place = place;
    if (!this.#row) {
      this.#player.clear();
      showTally(this.#items, this.#answers);
      showView("finished");
      return;
    }
    showView("review");
    this.#player.show(this.#row);
    showQuestion(this.#row, place, this.#items.length);
    showCaption(this.#row, this.#showCaptions);
    this.#loadAhead();
  }

  #showAnswers() {
    showProgress(this.#items, this.#answers, this.#place, (place) => this.#goTo(place));
    if (!this.#row) return;
    const answer = this.#answers.of(this.#row.item);
    for (const button of answerButtons) button.ariaPressed = button.dataset.answer === answer?.choice;
    this.#details.show(this.#row.item, answer);
  }

  async #fetchRow(place) {
    const item = this.#items[place];
    return this.#upcoming?.item === item ? this.#upcoming : getRow(item);
  }

  async #loadAhead() {
    const next = this.#nextUnanswered(this.#place);
    if (next === this.#place || next === this.#items.length) return;
    // A fault here is reported when that row is asked for.
    this.#upcoming = await this.#fetchRow(next).catch(() => null);
    if (this.#upcoming) this.#player.prepare(this.#upcoming);
  }

  #nextUnanswered(after) {
    const rowCount = this.#items.length;
    for (let step = 1; step <= rowCount; step++) {
      const place = (after + step) % rowCount;
      if (!this.#answers.of(this.#items[place])) return place;
    }
    return rowCount;
  }
}
