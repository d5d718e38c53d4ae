// Choosing on the archived page without leaving this one. No script runs in the frame: this one reaches into it.
// Each of its texts is a link to the same choice, which is what a browser follows that keeps us out.
const frame = document.querySelector(".mending iframe");
const panel = document.getElementById("choice");
const element = (number) => frame.contentDocument.getElementById(`n${number}`);
let latest;

function markChoice() {
  frame.contentDocument.querySelector(".chosen")?.classList.remove("chosen");
  element(panel.dataset.element)?.classList.add("chosen");
}

async function choose(address) {
  latest?.abort();
  const { signal } = (latest = new AbortController());
  panel.setAttribute("aria-busy", "true");
  try {
    const response = await fetch(address, { signal });
    morph(panel, parse(await response.text()).getElementById("choice"));
    history.replaceState(null, "", address);
    markChoice();
    panel.firstElementChild.scrollIntoView({ block: "nearest" });
  } catch {
    if (!signal.aborted) location.assign(address);
  }
}

function prepareFrame() {
  const page = frame.contentDocument;
  const links = [...page.links];
  const start = element(panel.dataset.element ?? frame.dataset.start);
  let current = start?.closest("a") ?? start?.querySelector("a") ?? links[0];
  markChoice();
  if (start) frame.contentWindow.scrollTo(0, start.getBoundingClientRect().top + frame.contentWindow.scrollY - frame.clientHeight / 4);

  page.addEventListener("click", (event) => {
    event.preventDefault();
    // Beside a line's words is still that line.
    const link = event.target.closest("a") ?? event.target.querySelector(":scope:not(body) > a");
    if (link) choose((current = link).href);
  });

  // The page is one stop for the Tab key; the arrow keys go from text to text.
  const onlyStop = () => links.forEach((link) => (link.tabIndex = link === current ? 0 : -1));
  page.addEventListener("keyup", ({ key }) => key === "Tab" && current?.focus());
  page.addEventListener("keydown", (event) => {
    if (event.key === "Tab") return onlyStop();
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: links.length, Home: -links.length }[event.key];
    const button = { ArrowLeft: "#wider", ArrowRight: "#narrower" }[event.key];
    if (!steps && !button) return;
    event.preventDefault();
    if (button) return panel.querySelector(`${button}:not([aria-disabled])`)?.click();
    current = links[Math.min(Math.max(links.indexOf(current) + steps, 0), links.length - 1)];
    current?.focus();
  });
}

if (frame) {
  frame.addEventListener("load", prepareFrame);
  if (frame.contentDocument.readyState === "complete" && frame.contentDocument.links.length) prepareFrame();
  panel.addEventListener("click", (event) => {
    const link = event.target.closest("[data-choose]");
    if (!link) return;
    event.preventDefault();
    if (!link.hasAttribute("aria-disabled")) choose(link.href);
  });
  // What is saved must be what was last clicked.
  panel.addEventListener("submit", (event) => panel.hasAttribute("aria-busy") && event.preventDefault());
}
