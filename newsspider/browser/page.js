// Runs in every page before the page's own scripts. `chromium.py` calls what it returns.
(labels) => {
  const MORE = new RegExp(`^(?:${labels.more})$`), NEXT = new RegExp(`^(?:${labels.next})$`);
  const BARE_MORE = /^(?:更多.{0,4}|more)$/, BARE_NEXT = /(?:^|[\s_-])next(?:page)?(?:$|[\s_-])/i;
  const FURNITURE = "nav, header, footer, aside, [role=navigation]", PAGER = "[class*=pag i], [id*=pag i]";
  const MAX_LABEL = 30, MAX_PRESSES = 5, SHORTEST_HEADLINE = 8, LONGEST_HEADLINE = 150, FEWEST_CARDS = 3;
  const WALK_MS = 4000, REDRAW_MS = 200;
  const { setTimeout, requestAnimationFrame, fetch } = window, { send } = XMLHttpRequest.prototype;
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  const frame = () => Promise.race([new Promise((done) => requestAnimationFrame(done)), sleep(100)]);
  const squeezed = (text) => text.replace(/\s+/g, "");

  // Nobody is there to answer, and the crawl asks for new windows' addresses itself.
  const opened = [];
  for (const name of ["alert", "confirm", "prompt", "print"]) window[name] = () => null;
  window.open = (url) => (url && opened.push(new URL(url, document.baseURI).href), null);
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) delete window[name];
  HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = () => {};
  addEventListener("submit", (event) => event.preventDefault(), true);

  let changes = 0, asking = 0, hasPushed = false;
  const { pushState } = history;
  history.pushState = (...parts) => ((hasPushed = true), pushState.apply(history, parts));
  addEventListener("hashchange", () => (hasPushed = true));
  const observer = new MutationObserver(() => changes++), shadows = new WeakMap(), { attachShadow } = Element.prototype;
  const observed = (root) => (observer.observe(root, { childList: true, characterData: true, subtree: true }), root);
  observed(document);
  Element.prototype.attachShadow = function (options) {
    return shadows.set(this, observed(attachShadow.call(this, options))).get(this);
  };
  window.fetch = (...parts) => (asking++, fetch(...parts).finally(() => asking--));
  XMLHttpRequest.prototype.send = function (body) {
    send.call(this, body);
    if (this.readyState === this.DONE) return;
    asking++;
    this.addEventListener("loadend", () => asking--, { once: true });
  };

  const shadowOf = (element) => shadows.get(element) ?? element.shadowRoot;
  const roots = (root = document) => [root, ...[...root.querySelectorAll("*")].map(shadowOf).filter(Boolean).flatMap((inner) => roots(inner))];
  const all = (selector) => roots().flatMap((root) => [...root.querySelectorAll(selector)]);

  // A copy with each shadow root in its host's place, and each slot filled, as the page is shown.
  function flattened(node, inert) {
    const copy = inert.importNode(node), given = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    for (const child of given.length ? given : (shadowOf(node) ?? node).childNodes) copy.appendChild(flattened(child, inert));
    return copy;
  }

  const isShown = (element) => element.getClientRects().length > 0;
  const isLink = (element) => /^(?!#(?![/!].)|javascript:)./i.test(element.closest("a")?.getAttribute("href") ?? "");
  const isDisabled = (element) => element.closest(":disabled, [aria-disabled=true], [class*=disabled]");
  const submits = (element) => {
    const control = element.closest("button, input") ?? element.closest("label")?.control;
    return control?.form && ["submit", "image"].includes(control.type);
  };

  function* texts() {
    for (const root of roots(document.body ?? document)) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) {
        const { parentElement, data } = walker.currentNode, element = parentElement ?? root.host;
        if (data.trim() && !element.closest("script, style, noscript, textarea")) yield [element, squeezed(data)];
      }
    }
  }

  function click(element) {
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      element.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, composed: true, view: window }));
    }
  }

  // The likeliest kind of control that the page has, and only such as need a script.
  function controls() {
    const labelled = [...texts()];
    for (const element of document.querySelectorAll("input[type=button], [aria-label], [title]")) {
      labelled.push([element, element.ariaLabel || element.title || String(element.value)]);
    }
    const usable = (element) => isShown(element) && !isLink(element) && !isDisabled(element) && !submits(element);
    const reading = (pattern) => labelled
      .filter(([, text]) => text.length <= MAX_LABEL && pattern.test(text.replace(/\P{L}/gu, "").toLowerCase()))
      .map(([element]) => element)
      .filter(usable);
    const arrows = [...document.querySelectorAll(`:is(${PAGER}) [class*=next i]`)]
      .filter((element) => BARE_NEXT.test(element.getAttribute("class")) && usable(element) && !element.querySelector("a[href]"));
    const kinds = [
      reading(MORE).slice(-MAX_PRESSES),
      reading(NEXT).slice(-1),
      arrows.slice(-1),
      reading(BARE_MORE).filter((element) => !element.closest(FURNITURE)).slice(-1),
    ];
    return kinds.find((found) => found.length) ?? [];
  }

  // A long list may keep only the rows on screen. Its links are then noted as they pass.
  const passed = new Map();
  const linksNow = () => new Map(all("a[href]").filter(isLink).map((link) => [link.href, link.textContent]));

  async function walk(boxes) {
    const ends = boxes.map((box) => box.scrollHeight), deadline = Date.now() + WALK_MS;
    for (let hasMoved = true; hasMoved && Date.now() < deadline; ) {
      const before = changes;
      hasMoved = boxes.filter((box, index) => {
        const from = box.scrollTop, height = Math.min(box.clientHeight, innerHeight);
        box.scrollTo({ top: Math.min(from + 0.8 * height, ends[index] - height), behavior: "instant" });
        return box.scrollTop > from;
      }).length > 0;
      await frame(), await frame();
      if (changes === before) await sleep(REDRAW_MS);
      while (asking && Date.now() < deadline) await sleep(20);
      linksNow().forEach((text, url) => passed.set(url, text));
    }
  }

  // A pop-up may hold the page still until it is answered.
  function unlock() {
    for (const element of [document.documentElement, document.body].filter(Boolean)) {
      if (getComputedStyle(element).position === "fixed") element.style.setProperty("position", "static", "important");
    }
  }

  function scrollsInside(box) {
    if (box.scrollHeight <= box.clientHeight) return false;
    const { overflowY } = getComputedStyle(box);
    return /auto|scroll/.test(overflowY) || (overflowY === "hidden" && box.clientHeight > innerHeight / 2);
  }

  // From a few screens above the end, since the mark that a page watches may lie above a tall footer.
  async function scroll() {
    unlock();
    const root = document.documentElement, padding = root.style.paddingTop;
    const boxes = [document.scrollingElement ?? root, ...all("body, div, ul, main, section").filter(scrollsInside)];
    if (passed.size) return walk(boxes);
    const starts = boxes.map((box) => box.scrollTop), links = linksNow();
    if (root.scrollHeight < 2 * innerHeight) {
      // A mark that never leaves the screen is never seen to enter it.
      root.style.paddingTop = "200vh";
      scrollTo({ top: 0, behavior: "instant" });
      await frame(), await frame();
      root.style.paddingTop = padding;
    }
    for (const screens of [3, 2, 1]) {
      for (const box of boxes) {
        const height = Math.min(box.clientHeight, innerHeight);
        box.scrollTo({ top: box.scrollHeight - screens * height, behavior: "instant" });
      }
      await frame(), await frame();
    }
    if (root.scrollHeight <= innerHeight) document.dispatchEvent(new Event("scroll", { bubbles: true }));
    await sleep(REDRAW_MS);
    const left = linksNow();
    if ([...links.keys()].filter((url) => !left.has(url)).length < FEWEST_CARDS) return;
    links.forEach((text, url) => passed.set(url, text));
    boxes.forEach((box, index) => box.scrollTo({ top: starts[index], behavior: "instant" }));
    await walk(boxes);
  }

  const place = (element) => {
    const names = [];
    for (let at = element; at && names.length < 3; at = at.parentElement) names.push(at.tagName, at.classList[0]);
    return names.join();
  };

  // The largest element that holds this one and none of its fellows.
  function cardOf(element, fellows) {
    let card = element;
    while (card.parentElement && !fellows.some((other) => other !== element && card.parentElement.contains(other))) {
      card = card.parentElement;
    }
    return card;
  }

  return {
    // Whether the page has loaded and stood still for `ms`, and how often it has changed so far.
    async rest(ms) {
      const before = changes;
      await sleep(ms);
      return { still: changes === before, loading: asking > 0 || document.readyState !== "complete", changes };
    },

    // Where its router has gone, and its markup.
    snapshot(most) {
      const inert = document.implementation.createHTMLDocument(), shown = linksNow(), list = inert.createElement("ul");
      for (const [href, textContent] of [...passed].filter(([url]) => !shown.has(url))) {
        list.appendChild(inert.createElement("li")).append(Object.assign(inert.createElement("a"), { href, textContent }));
      }
      const root = roots().length > 1 ? flattened(document.documentElement, inert) : document.documentElement;
      return [location.href, (root.outerHTML + (list.firstChild ? list.outerHTML : "")).slice(0, most)];
    },

    cookies: () => document.cookie,

    text: () => [...texts()].map(([, text]) => text).join(""),

    opened: () => opened.splice(0),

    // Not if the router has only replaced the page's entry: before that lies another page.
    back: () => void (hasPushed && history.back()),

    async prompt() {
      await scroll();
      controls().forEach(click);
    },

    // The headlines of rows that are alike and hold no link, a list at a time.
    cards() {
      const groups = new Map();
      for (const [element, text] of texts()) {
        const fits = text.length >= SHORTEST_HEADLINE && text.length <= LONGEST_HEADLINE && /\p{L}{4}/u.test(text);
        if (fits && !isLink(element) && !element.closest(`${FURNITURE}, select`) && isShown(element)) {
          const key = place(element);
          groups.set(key, (groups.get(key) ?? new Map()).set(element, text));
        }
      }
      const taken = new Set(), lists = [];
      for (const group of groups.values()) {
        const elements = [...group.keys()], card = cardOf(elements[0], elements);
        const holdsLink = [...card.querySelectorAll("a")].some((a) => isLink(a) && squeezed(a.textContent).length >= SHORTEST_HEADLINE);
        if (new Set(group.values()).size >= FEWEST_CARDS && !holdsLink && !taken.has(card)) {
          taken.add(card);
          lists.push([...new Set(group.values())]);
        }
      }
      return lists;
    },

    // Clicks the headline that is closest to `title`, which has no spaces.
    open(title) {
      let best = null, least = Infinity;
      for (const [element] of texts()) {
        const text = squeezed(element.textContent), cut = text.replace(/[.…]+$/, "");
        const fits = text.includes(title) || (cut !== text && cut.length >= SHORTEST_HEADLINE && title.startsWith(cut));
        const distance = Math.abs(text.length - title.length);
        if (fits && distance < least && !submits(element)) [best, least] = [element, distance];
      }
      hasPushed = false;
      if (best) click(best);
      return Boolean(best);
    },
  };
}
