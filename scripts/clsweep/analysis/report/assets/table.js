// SPDX-License-Identifier: BSD-3-Clause
// Sorts and filters every row, but puts only a page of them into the document.

const PAGE = 50;
const part = (selector) => document.querySelector(`#rows ${selector}`);
const { columns, mainColumns, rows } = JSON.parse(part("script").textContent);
const numeric = columns.map((_, column) => rows.some((row) => typeof row[column] === "number"));
const collator = new Intl.Collator("en", { numeric: true });

let matches = rows;
let first = 0;
let order = { column: -1, sign: 1 };

function textOf(value) {
  if (typeof value !== "number" || Number.isInteger(value)) return String(value ?? "");
  return Math.abs(value) < 1000 ? value.toPrecision(4) : value.toFixed(0);
}

// Empty cells come last in either direction.
function compare(a, b) {
  if (a === null || b === null) return (a === null) - (b === null);
  const numbers = typeof a === "number" && typeof b === "number";
  return order.sign * (numbers ? a - b : collator.compare(a, b));
}

function sortBy(column) {
  order = { column, sign: order.column === column ? -order.sign : 1 };
  rows.sort((a, b) => compare(a[column], b[column]));
  filter();
}

function filter() {
  const words = part("#filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (text) => words.every((word) => text.includes(word));
  matches = words.length ? rows.filter((row) => hasWords(row.join(" ").toLowerCase())) : rows;
  show(0);
}

function addCell(line, tag, column) {
  const cell = line.appendChild(document.createElement(tag));
  cell.classList.toggle("number", numeric[column]);
  return cell;
}

function show(from) {
  first = from;
  const width = part("#all-columns").checked ? columns.length : mainColumns;
  [...part("thead tr").cells].forEach((heading, column) => {
    heading.hidden = column >= width;
    heading.ariaSort = column !== order.column ? null : order.sign > 0 ? "ascending" : "descending";
  });
  const page = matches.slice(first, first + PAGE);
  part("tbody").replaceChildren();
  for (const row of page) {
    const line = part("tbody").insertRow();
    row.slice(0, width).forEach((value, column) => {
      Object.assign(addCell(line, "td", column), { textContent: textOf(value), title: value ?? "" });
    });
  }
  const range = `${first + 1} to ${first + page.length} of ${matches.length}`;
  part("#range").textContent = page.length ? range : "No row matches";
  part("#previous").disabled = first === 0;
  part("#next").disabled = first + PAGE >= matches.length;
}

columns.forEach((name, column) => {
  const button = document.createElement("button");
  button.textContent = name;
  button.addEventListener("click", () => sortBy(column));
  addCell(part("thead tr"), "th", column).append(button);
});
part("#filter").addEventListener("input", filter);
part("#all-columns").addEventListener("change", () => show(first));
part("#previous").addEventListener("click", () => show(first - PAGE));
part("#next").addEventListener("click", () => show(first + PAGE));
filter();
