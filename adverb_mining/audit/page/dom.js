// Find and make elements. Text from the dataset only ever goes in through textContent.

export function byId(id) {
  return document.getElementById(id);
}

export function all(selector) {
  return [...document.querySelectorAll(selector)];
}

export function make(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

export function showView(name) {
  for (const main of all("main")) main.hidden = main.id !== name;
}
