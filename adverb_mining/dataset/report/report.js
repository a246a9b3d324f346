"use strict";
// Text from the dataset is only ever added as text nodes, never as markup.
const { corpora, verbs, address } = JSON.parse(document.getElementById("data").textContent);
const FIRST_ROWS = 12;
const MORE_ROWS = 100;
const tabs = [...document.querySelectorAll("nav button")];
const panels = [...document.querySelectorAll(".corpus")];
const examples = document.getElementById("examples");
const search = document.getElementById("search");
const found = document.getElementById("found");
const cutShort = document.getElementById("cut-short");
const more = document.getElementById("more");
const number = (count) => count.toLocaleString("en");
let current; // the corpus on show
let shown; // how many of its examples are listed

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function drawGrid(holder, { actions, adverbs, cells }) {
  const room = (names) => 14 + 6.2 * Math.min(Math.max(...names.map((name) => name.length)), 20);
  const left = room(adverbs);
  const height = adverbs.length > 16 ? 13 : 16;
  const width = Math.max(9, Math.min(80, Math.floor((holder.clientWidth - left) / actions.length)));
  const upright = width >= room(actions);
  const top = upright ? 20 : room(actions);
  const most = Math.max(2, ...cells.map((cell) => cell[2]));
  const chart = svg("svg", {
    width: left + width * actions.length,
    height: top + height * adverbs.length,
    role: "img",
    "aria-label": "The rows of each action and adverb",
  });
  adverbs.forEach((adverb, line) => {
    const y = top + line * height;
    const band = { x: left, y, width: width * actions.length - 1, height: height - 1, style: "fill:var(--page)" };
    chart.append(svg("rect", band), svg("text", { x: left - 6, y: y + 10, "text-anchor": "end" }, adverb));
  });
  actions.forEach((action, column) => {
    const x = left + (column + 0.5) * width;
    const y = top - 5;
    const turned = { transform: `translate(${x + 3} ${y}) rotate(-90)`, "font-size": Math.min(11, width) };
    chart.append(svg("text", upright ? { x, y, "text-anchor": "middle" } : turned, action));
  });
  for (const [column, line, rows] of cells) {
    const depth = Math.round((100 * Math.log(rows)) / Math.log(most));
    const cell = {
      x: left + column * width,
      y: top + line * height,
      width: width - 1,
      height: height - 1,
      style: `fill:color-mix(in oklab, var(--deep) ${depth}%, var(--faint))`,
      "data-query": `action:${quoted(actions[column])} adverb:${quoted(adverbs[line])}`,
    };
    chart.append(svg("rect", cell, svg("title", {}, `${actions[column]} ${adverbs[line]}: ${number(rows)}`)));
  }
  holder.replaceChildren(chart, html("div", { class: "legend note" }, "1", html("i", {}), `${number(most)} rows`));
}

const quoted = (name) => (/[\s"“”:]/.test(name) ? `"${name.replace(/["“”\\]/g, "\\$&")}"` : name);
// An optional field, then a phrase in quotes, a word, or nothing yet.
const TERM = /(?:(action|adverb)\s*:\s*)?(?:["“]((?:\\.|[^"”])*)["”]?|(?!(?:action|adverb)\s*:)(\S+)|(?<=:\s*))/g;
const plain = (text) => text.toLowerCase().replace(/\s+/g, " ");

function example([action, adverb, ownVerb, ownAdverb, clip, video, captions, unlisted, start, corrected]) {
  const text = [action, adverb, ownVerb, ownAdverb, clip, video, ...captions].map(plain).join("\n");
  const pair = `${action}\n${adverb}`;
  return { action, adverb, ownVerb, ownAdverb, clip, video, captions, unlisted, start, corrected, text, pair };
}

// The first examples are one of each pair, in the order of pairRows.
function prepare(corpus) {
  corpus.held = (corpus.examples ?? []).map(example);
  corpus.leftOut = new Map((corpus.pairRows ?? []).map((rows, place) => [corpus.held[place].pair, rows]));
  for (const { pair } of corpus.held) corpus.leftOut.set(pair, corpus.leftOut.get(pair) - 1);
}

// A cluster's name lists that cluster. Any other word lists the rows whose caption uses it.
function fieldTest(field, wanted) {
  const inCluster = (row) => plain(row[field]) === wanted;
  if (current.held.some(inCluster)) return inCluster;
  if (field === "adverb") return (row) => plain(row.ownAdverb) === wanted;
  const forms = [wanted, verbs[wanted]];
  return (row) => forms.includes(plain(row.ownVerb)) || forms.includes(plain(row.action));
}

function terms(query) {
  const all = [...plain(query).matchAll(TERM)].map(([, field, phrase, word]) => ({
    field,
    wanted: phrase?.replace(/\\(.)/g, "$1") ?? word,
  }));
  return all.filter(({ wanted }) => wanted);
}

function marked(caption, { ownVerb, ownAdverb }) {
  const escaped = ownAdverb.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const pieces = new RegExp(`(${escaped || "$^"}(?!\\p{L})|\\p{L}+)`, "iu");
  return caption.split(pieces).map((piece) => {
    const word = plain(piece);
    if (word && word === plain(ownAdverb)) return html("mark", {}, piece);
    return word && (word === ownVerb || verbs[word] === ownVerb) ? html("mark", { class: "verb" }, piece) : piece;
  });
}

function exampleRow(row) {
  const href = address.replace("{video}", row.video).replace("{second}", row.start);
  const where = row.start === null ? row.clip : html("a", { href, target: "_blank", rel: "noreferrer" }, row.clip);
  const captions = row.captions.map((caption) => html("div", {}, ...marked(caption, row)));
  if (row.unlisted) captions.push(html("div", { class: "muted" }, `and ${number(row.unlisted)} more, not on this page`));
  if (row.corrected) captions.push(html("div", { class: "muted" }, "Reviewers corrected this row's labels."));
  const cells = [[row.action], [row.adverb], captions, [where]];
  return html("tr", {}, ...cells.map((content) => html("td", {}, ...content)));
}

function cutShortNotice(rows) {
  const pairs = new Set(rows.map(({ pair }) => pair));
  const held = current.held.filter(({ pair }) => pairs.has(pair)).length;
  const leftOut = [...pairs].reduce((sum, pair) => sum + current.leftOut.get(pair), 0);
  if (!leftOut) return "";
  const whose = pairs.size === 1 ? `${rows[0].action} ${rows[0].adverb}` : `these ${number(pairs.size)} pairs`;
  return `This page holds ${number(held)} of the ${number(held + leftOut)} rows of ${whose}. All are in ${current.file}.`;
}

function listExamples(count = FIRST_ROWS) {
  const { held } = current;
  const tests = terms(search.value).map(({ field, wanted }) =>
    field ? fieldTest(field, wanted) : (row) => row.text.includes(wanted),
  );
  const rows = held.filter((row) => tests.every((test) => test(row)));
  shown = count;
  examples.querySelector("tbody").replaceChildren(...rows.slice(0, count).map(exampleRow));
  more.hidden = rows.length <= count;
  const whole = held.length === current.rows ? "rows" : `rows on this page; the dataset has ${number(current.rows)}`;
  found.textContent = `${number(rows.length)} of ${number(held.length)} ${whole}`;
  cutShort.textContent = tests.length ? cutShortNotice(rows) : "";
  cutShort.hidden = !cutShort.textContent;
  // A browser would restore only the box after Back, so the page keeps its own state.
  history.replaceState({ place: corpora.indexOf(current), query: search.value, count }, "");
}

function choose(place, count) {
  current = corpora[place];
  if (!current.held) prepare(current);
  tabs.forEach((tab, other) => tab.setAttribute("aria-pressed", other === place));
  panels.forEach((panel, other) => (panel.hidden = other !== place));
  examples.hidden = !current.examples;
  const holder = panels[place].querySelector(".grid");
  if (holder && !holder.querySelector("svg")) drawGrid(holder, current.grid);
  listExamples(count);
}

tabs.forEach((tab, place) => tab.addEventListener("click", () => choose(place)));
search.addEventListener("input", () => listExamples());
more.addEventListener("click", () => listExamples(shown + MORE_ROWS));
document.addEventListener("click", ({ target }) => {
  if (!target.dataset?.query) return;
  search.value = target.dataset.query;
  listExamples();
  examples.scrollIntoView({ block: "nearest" });
});
document.querySelector("nav").hidden = tabs.length < 2;
const { place = 0, query = "", count } = history.state ?? {};
search.value = query;
choose(corpora[place] ? place : 0, count);
