// Comforts only: every page and form works without this script.

// Makes `shown` equal to `fresh` with the fewest changes, so that focus, typing, scrolling and selected text stay.
function morph(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (shown.matches?.("form[data-secret]")) return;
  if (shown.nodeName !== fresh.nodeName) return shown.replaceWith(fresh);
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    const selection = getSelection();
    if (selection.isCollapsed || !selection.containsNode(shown, true)) shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || shown.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) shown.setAttribute(name, fresh.getAttribute(name));
    else shown.removeAttribute(name);
  }
  const wanted = [...fresh.childNodes];
  wanted.forEach((node, place) => {
    const same = node.id && [...shown.children].find((child) => child.id === node.id);
    while (same && shown.childNodes[place] && shown.childNodes[place] !== same) shown.childNodes[place].remove();
    const present = shown.childNodes[place];
    if (present && (present.id || "") === (node.id || "")) morph(present, node);
    else shown.insertBefore(node, present ?? null);
  });
  while (shown.childNodes.length > wanted.length) shown.lastChild.remove();
}

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

async function load(address, options, parts) {
  try {
    const response = await fetch(address, { ...options, signal: AbortSignal.timeout(15000) });
    if (!response.ok) return false;
    const fresh = parse(await response.text());
    for (const part of parts) morph(document.querySelector(part), fresh.querySelector(part));
    return true;
  } catch {
    return false;
  }
}

// A page with data-live refreshes itself every so many seconds, and says so when it cannot.
async function refresh() {
  if (!document.hidden && document.querySelector("[data-live]")) {
    document.getElementById("stale").hidden = await load(location.href, { headers: { "X-Refresh": "1" } }, ["main"]);
  }
  refreshLater();
}

function refreshLater() {
  setTimeout(refresh, 1000 * (document.querySelector("[data-live]")?.dataset.live || 2));
}
refreshLater();

// A star or a mark does not leave the page. If that fails, the form is sent as usual, which shows why.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.hasAttribute("data-in-place")) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form, event.submitter));
  if (!(await load(form.action, { method: "POST", body }, ["main", "#notes"]))) {
    form.removeAttribute("data-in-place");
    form.requestSubmit(event.submitter);
  }
});

// The server never sends a secret back, so a form that holds one stays as it was typed, and only gains the error or the preview.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.hasAttribute("data-secret")) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const response = await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => null);
  if (response?.type === "opaqueredirect") return location.assign(body.get("back"));
  const fresh = parse((await response?.text()) ?? "").querySelector("form[data-secret]");
  if (fresh) {
    for (const part of [".problem", ".sample"]) morph(form.querySelector(part), fresh.querySelector(part));
    return form.querySelector(response.ok ? ".sample" : ".problem").scrollIntoView({ block: "nearest" });
  }
  form.removeAttribute("data-secret");
  form.requestSubmit(event.submitter);
});

document.addEventListener("click", (event) => event.target.closest(".note .close")?.closest(".note").remove());

// A file over the limit is refused before it is sent.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.mostBytes) return;
  target.setCustomValidity(target.files[0]?.size > target.dataset.mostBytes ? target.dataset.tooLarge : "");
});

// A chart is one stop for the Tab key; the arrow keys go from bar to bar.
for (const bar of document.querySelectorAll(".bars a:not(:last-of-type)")) bar.tabIndex = -1;
document.addEventListener("keydown", (event) => {
  if (!event.target.matches(".bars a")) return;
  const beside = { ArrowLeft: event.target.previousElementSibling, ArrowRight: event.target.nextElementSibling };
  beside[event.key]?.focus();
});

// After Back, the filters must be those of the results that are shown.
addEventListener("pageshow", (event) => {
  if (event.persisted) for (const form of document.querySelectorAll("form[method=get]")) form.reset();
});

// A new library takes its time zone from this.
document.cookie = `newsspider-zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; SameSite=Lax`;
