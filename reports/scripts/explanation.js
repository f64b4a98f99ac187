// Shows the axes of the word that the address names.
import { drawVisible, onCellClick } from "icadb/charts.js";
import { setAttribute } from "icadb/dom.js";

const links = [...document.querySelectorAll("#text a")];

function showWord() {
  const chosen = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) setAttribute(link, "aria-current", link === chosen && "true");
  for (const card of document.querySelectorAll("[data-word]")) card.hidden = card.dataset.word !== chosen.hash;
}

onCellClick("explanation", ({ position }) => {
  location.hash = `#word/${position}`;
  scrollTo(0, 0);
});
addEventListener("hashchange", showWord);
showWord();
await drawVisible();
document.body.dataset.shown = location.hash;
