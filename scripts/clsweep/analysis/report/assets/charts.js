// SPDX-License-Identifier: BSD-3-Clause
// Draws each figure as it comes near the screen, so that a long report opens at once.

const MOST_POINTS_IN_SVG = 2500; // Beyond that a canvas is quicker, though less sharp in print.
const tooltip = document.getElementById("tooltip");

function showTooltip(_handler, event, _item, text) {
  tooltip.hidden = !text || !event;
  if (tooltip.hidden) return;
  tooltip.textContent = text;
  const beside = (at, size, room) => Math.max(0, at + size + 28 > room ? at - size - 14 : at + 14);
  tooltip.style.left = tooltip.style.top = "0"; // It is measured where nothing squeezes it.
  const { offsetWidth, offsetHeight } = tooltip;
  tooltip.style.left = `${beside(event.clientX, offsetWidth, innerWidth)}px`;
  tooltip.style.top = `${beside(event.clientY, offsetHeight, innerHeight)}px`;
}

async function draw(figure) {
  const specs = JSON.parse(figure.querySelector("script").textContent);
  const chosen = figure.querySelector("select")?.selectedIndex ?? 0;
  const spec = specs[chosen];
  figure.querySelectorAll(".view-table").forEach((table, at) => (table.hidden = at !== chosen));
  const points = Object.values(spec.datasets).reduce((sum, data) => sum + data.length, 0);
  figure.drawing?.then((earlier) => earlier.finalize());
  figure.drawing = vegaEmbed(figure.querySelector(".chart"), spec, {
    mode: "vega-lite",
    renderer: points > MOST_POINTS_IN_SVG ? "canvas" : "svg",
    tooltip: showTooltip,
    actions: false,
    defaultStyle: false,
  });
  await figure.drawing;
  figure.dataset.drawn = "";
}

const figures = document.querySelectorAll("figure");
const drawOnce = (figure) => figure.drawing || draw(figure);
const watcher = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && drawOnce(entry.target)),
  { rootMargin: "1200px" },
);
for (const figure of figures) {
  watcher.observe(figure);
  figure.querySelector("select")?.addEventListener("change", () => draw(figure));
}
addEventListener("beforeprint", () => figures.forEach(drawOnce));
