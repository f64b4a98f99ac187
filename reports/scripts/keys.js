// A key follows the link on show that names it in aria-keyshortcuts; "/" goes to the search box.
import { byId } from "icadb/dom.js";

addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target.closest("input, select, pre, .scrolls:focus, .chart:focus")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.key === "/") {
    event.preventDefault();
    byId("search").focus();
    byId("search").select();
    return;
  }
  const links = document.querySelectorAll(".view:not([hidden]) [aria-keyshortcuts]");
  const link = [...links].find((link) => link.getAttribute("aria-keyshortcuts") === event.key);
  if (link && !event.shiftKey) {
    event.preventDefault();
    link.click();
  }
});
