"use strict";
// Text from the dataset is only ever added as text nodes, never as markup.
const { corpora, verbs, youtube } = JSON.parse(document.getElementById("data").textContent);
const FIRST_ROWS = 12;
const MORE_ROWS = 100;
const tabs = [...document.querySelectorAll("nav button")];
const panels = [...document.querySelectorAll(".corpus")];
const examples = document.getElementById("examples");
const search = document.getElementById("search");
const found = document.getElementById("found");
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

const quoted = (name) => (/\s/.test(name) ? `"${name}"` : name);

function matcher(query) {
  const tests = [...query.toLowerCase().matchAll(/(?:(action|adverb):)?(?:"([^"]*)"|(\S+))/g)].map((term) => {
    const [, field, phrase, word] = term;
    const wanted = phrase ?? word;
    if (field) return (row) => row[field === "action" ? 0 : 1].toLowerCase() === wanted;
    return (row) => row.slice(0, -1).some((cell) => cell.toLowerCase().includes(wanted));
  });
  return (row) => tests.every((test) => test(row));
}

function marked(caption, verb, adverb) {
  return caption.split(/(\p{L}+)/u).map((piece) => {
    const word = piece.toLowerCase();
    if (word && word === adverb) return html("mark", {}, piece);
    return word && (word === verb || verbs[word] === verb) ? html("mark", { class: "verb" }, piece) : piece;
  });
}

function exampleRow([action, cluster, verb, adverb, caption, clip, video, start]) {
  const linked = current.linked && new RegExp(youtube.id).test(video);
  const address = youtube.address.replace("{video}", video).replace("{second}", start);
  const where = linked ? html("a", { href: address, target: "_blank", rel: "noreferrer" }, clip) : clip;
  const cells = [[action], [cluster], marked(caption, verb, adverb), [where]];
  return html("tr", {}, ...cells.map((content) => html("td", {}, ...content)));
}

function listExamples(count = FIRST_ROWS) {
  const held = current.examples ?? [];
  const rows = held.filter(matcher(search.value));
  shown = count;
  examples.querySelector("tbody").replaceChildren(...rows.slice(0, count).map(exampleRow));
  more.hidden = rows.length <= count;
  const whole = held.length === current.rows ? "rows" : `rows on this page; the dataset has ${number(current.rows)}`;
  found.textContent = `${number(rows.length)} of ${number(held.length)} ${whole}`;
}

function choose(place) {
  current = corpora[place];
  tabs.forEach((tab, other) => tab.setAttribute("aria-pressed", other === place));
  panels.forEach((panel, other) => (panel.hidden = other !== place));
  examples.hidden = !current.examples;
  const holder = panels[place].querySelector(".grid");
  if (holder && !holder.querySelector("svg")) drawGrid(holder, current.grid);
  listExamples();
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
choose(0);
