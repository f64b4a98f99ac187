// Shows the axes of the word that the address names, or of two side by side: #word/2/5.
import { drawVisible, linkChart } from "icadb/charts.js";
import { byId, setAttribute } from "icadb/dom.js";

const positions = [...byId("text").querySelectorAll("a")].map((link) => link.dataset.position);
const pickers = [byId("first-word"), byId("second-word")];

const addressOf = (...words) => `#word/${words.filter(Boolean).join("/")}`;

function showWords() {
  const [first = positions[0], second = ""] = location.hash.split("/").filter((part) => positions.includes(part));
  const chosen = first === second ? [first, ""] : [first, second];
  pickers.forEach((picker, index) => (picker.value = chosen[index]));
  for (const link of byId("text").querySelectorAll("a")) {
    setAttribute(link, "aria-current", chosen.includes(link.dataset.position) && "true");
    link.href = addressOf(link.dataset.position, chosen[1]);
  }
  for (const part of document.querySelectorAll("[data-word]")) {
    part.hidden = !chosen.includes(part.dataset.word);
    part.style.order = chosen.indexOf(part.dataset.word);
  }
  for (const layer of document.querySelectorAll(".layer-row")) markSharedAxes(layer);
}

function markSharedAxes(layer) {
  const shown = [...layer.querySelectorAll("[data-word]:not([hidden]) [data-axis]")];
  const isShared = (item) => shown.some((other) => other !== item && other.dataset.axis === item.dataset.axis);
  for (const item of shown) item.classList.toggle("shared", isShared(item));
}

const addressOfRow = ({ position }) => addressOf(position);
linkChart("explanation", { cell: addressOfRow, words: addressOfRow });
for (const picker of pickers) {
  picker.addEventListener("input", () => (location.hash = addressOf(...pickers.map(({ value }) => value))));
}
addEventListener("hashchange", () => {
  showWords();
  if (byId("words").getBoundingClientRect().top < 0) byId("words").scrollIntoView(); // after a link in the chart
  document.body.dataset.shown = location.hash;
});
showWords();
await drawVisible();
document.body.dataset.shown = location.hash;
