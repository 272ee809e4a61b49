"use strict";
// A row matches on its own text, and on the context of each group around it.
const groups = new Map();
for (const element of document.querySelectorAll("[data-group]")) {
  groups.set(element, { context: "", wasOpen: element.open });
}
for (const element of document.querySelectorAll("[data-context]")) {
  const owner = groups.get(element.closest("[data-group], [data-row]"));
  if (owner) owner.context += ` ${element.textContent}`;
}

const rows = Array.from(document.querySelectorAll("[data-row]"), (element) => {
  const around = [];
  for (let outer = element; (outer = outer.parentElement); ) {
    if (groups.has(outer)) around.push(outer);
  }
  const text = [element.textContent, ...around.map((outer) => groups.get(outer).context)];
  return { element, around, effect: element.dataset.row, text: text.join(" ").toLowerCase() };
});

// Opening every group for a one-letter search would only make typing slow.
const MAX_OPENED_ROWS = 300;

function filter() {
  const words = document.querySelector("#filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const effect = document.querySelector("[name=effect]:checked").value;
  const isActive = words.length > 0 || effect !== "";
  const occupied = new Set();
  let count = 0;
  for (const row of rows) {
    const matches = (!effect || row.effect === effect) && words.every((it) => row.text.includes(it));
    row.element.hidden = !matches;
    if (!matches) continue;
    count += 1;
    row.around.forEach((group) => occupied.add(group));
  }
  for (const [element, { wasOpen }] of groups) {
    element.hidden = !occupied.has(element);
    if (wasOpen !== undefined) element.open = wasOpen || (isActive && count <= MAX_OPENED_ROWS);
  }
  const noun = count === 1 ? "match" : "matches";
  document.querySelector("#matches").value = isActive ? `${count} ${noun}` : "";
}

const search = document.querySelector("search");
search.addEventListener("input", filter);
search.hidden = false;
