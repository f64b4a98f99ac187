// The comparison page is whole but for its charts.
import { drawVisible } from "icadb/charts.js";

await drawVisible();
document.body.dataset.shown = location.hash;
