// Comforts only: every page and form works without this script.

// Makes `shown` equal to `fresh` with the fewest changes, so that focus, typing, scrolling and selected text stay.
function morph(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (shown.matches?.("form[data-secret], [data-kept]")) return;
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

let changes = Promise.resolve();

// A star or a mark does not leave the page. If that fails, the form is sent as usual, which shows why.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.hasAttribute("data-in-place")) return;
  event.preventDefault();
  const [action, body] = [form.action, new URLSearchParams(new FormData(form, event.submitter))];
  // One at a time, or an earlier answer could undo what a later one shows.
  changes = changes.then(async () => {
    if (await load(action, { method: "POST", body }, ["main", "#notes"])) return;
    form.removeAttribute("data-in-place");
    form.requestSubmit(event.submitter);
  }).catch(() => location.reload());
});

// The second click of a double click would undo the change, or hit the row that has moved up.
let changedByClick = false;
document.addEventListener("click", (event) => {
  if (event.detail > 1 && changedByClick) event.preventDefault();
  else changedByClick = event.target.closest("button")?.form?.method === "post";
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

// After Back, the filters must be those of the results that are shown, and stars and marks those of the library.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  for (const form of document.querySelectorAll("form[method=get]")) form.reset();
  if (document.querySelector("[data-in-place]")) load(location.href, { headers: { "X-Refresh": "1" } }, ["main"]);
});

// A new library takes its time zone from this.
document.cookie = `newsspider-zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; SameSite=Lax`;

// The box of sources suggests outlets for the line that is being typed. The arrow keys go through them.
const sourceBox = document.querySelector("[data-suggestions]");
if (sourceBox) {
  const list = document.getElementById("suggestions");
  const line = () => {
    const before = sourceBox.value.slice(0, sourceBox.selectionStart);
    const rest = sourceBox.value.slice(before.length).split("\n")[0];
    return [before.lastIndexOf("\n") + 1, before.length + rest.length];
  };
  let asked;
  sourceBox.addEventListener("input", async () => {
    const words = (asked = sourceBox.value.slice(...line()).slice(0, 100));
    const address = `${sourceBox.dataset.suggestions}?${new URLSearchParams({ q: words })}`;
    const found = await fetch(address).then((response) => response.json(), () => []);
    if (words !== asked) return;
    list.replaceChildren(...found.map(({ name, note }) => {
      const button = Object.assign(document.createElement("button"), { type: "button", value: name, textContent: name });
      button.append(Object.assign(document.createElement("small"), { textContent: note }));
      return button;
    }));
  });
  const close = () => {
    asked = null;
    list.replaceChildren();
    sourceBox.focus();
  };
  list.addEventListener("click", ({ target }) => {
    if (!target.closest("button")) return;
    sourceBox.setRangeText(`${target.closest("button").value}\n`, ...line(), "end");
    close();
  });
  list.parentElement.addEventListener("keydown", (event) => {
    const stops = [sourceBox, ...list.children];
    if (event.isComposing || stops.length < 2) return;
    if (event.key === "Escape") return close();
    const next = stops[stops.indexOf(event.target) + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (next) event.preventDefault();
    next?.focus();
  });
  const trying = sourceBox.form.querySelector(".trying");
  sourceBox.form.addEventListener("submit", (event) => {
    const isTrial = event.submitter?.name === "try";
    // A second trial would be refused, and the first one's answer lost.
    if (isTrial && !trying.hidden) event.preventDefault();
    trying.hidden = !isTrial;
  });
  for (const name of ["pageshow", "input"]) addEventListener(name, () => (trying.hidden = true));
}

// "Choose all" ticks the rows that are shown, and holds only while all of them are ticked.
document.addEventListener("change", ({ target }) => {
  if (target.form?.id !== "chosen") return;
  for (const row of target.name === "all" ? document.querySelectorAll("[form=chosen]") : []) row.checked = target.checked;
  if (!target.checked) target.form.elements.all.checked = false;
});
