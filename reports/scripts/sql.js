// The SQL panel under a chart.

/** `numbers` fill the statement's `$layer` and `$axis`. */
export function showSql(name, statement, numbers = {}) {
  const code = document.querySelector(`[data-sql="${name}"] code`);
  if (code) code.textContent = statement.replace(/\$(\w+)/g, (_, key) => numbers[key]);
}

async function copy(button, code) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    // Some browsers and mail previews withhold the clipboard.
    getSelection().selectAllChildren(code);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

for (const panel of document.querySelectorAll(".sql")) {
  const button = panel.querySelector("button");
  button.addEventListener("click", () => copy(button, panel.querySelector("code")));
}
