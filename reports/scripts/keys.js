// A key follows the link on show that names it in aria-keyshortcuts; "/" goes to the search box.
import { byId } from "icadb/dom.js";

/** The first Escape ends a search, and the second leaves the box. */
function escapeFrom(event) {
  if (event.isComposing) return; // it belongs to the input method
  event.preventDefault();
  if (event.target !== byId("search") || !event.target.value) return event.target.blur();
  event.target.value = "";
  event.target.dispatchEvent(new Event("input", { bubbles: true }));
}

addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target.closest("input, select, pre, .scrolls:focus, .chart:focus")) {
    if (event.key === "Escape") escapeFrom(event);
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
