// Keeps the part of a page marked data-live up to date, without moving the reader's place or focus.
const SECONDS = 2;

async function refresh() {
  const shown = document.querySelector("[data-live]");
  if (!shown) return;
  if (!document.hidden) {
    const response = await fetch(location.href).catch(() => null);
    if (response?.ok) replace(shown, await response.text().catch(() => ""));
  }
  setTimeout(refresh, SECONDS * 1000);
}

function replace(shown, html) {
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("main > div");
  if (!fresh || fresh.isEqualNode(shown)) return;
  const focused = [...shown.querySelectorAll("a")].indexOf(document.activeElement);
  shown.replaceWith(fresh);
  fresh.querySelectorAll("a")[focused]?.focus({ preventScroll: true });
}

setTimeout(refresh, SECONDS * 1000);
