// Remembers how far each address was scrolled and which link led away from it.

const places = new Map();
let lastLink;

history.scrollRestoration = "manual"; // the browser would scroll before the view is filled
for (const type of ["focusin", "click"]) {
  addEventListener(type, ({ target }) => (lastLink = target.closest?.(".view a") ?? lastLink));
}

/** Views are filled anew, so a link is known by its address and its place among the links to that address. */
const linksTo = (view, href) => [...view.querySelectorAll("a")].filter((link) => link.getAttribute("href") === href);

export function rememberPlace(address, view) {
  const href = lastLink?.getAttribute("href");
  places.set(address, { top: scrollY, href, nth: linksTo(view, href).indexOf(lastLink) });
}

/** False if the reader has not been at this address. */
export function restorePlace(address, view) {
  if (!places.has(address)) return false;
  const { top, href, nth } = places.get(address);
  (linksTo(view, href)[nth] ?? view.querySelector("h1")).focus({ preventScroll: true });
  scrollTo(0, top);
  return true;
}
