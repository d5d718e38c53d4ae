// Runs in every page before the page's own scripts. `chromium.py` calls what it returns.
(labels) => {
  const MORE = new RegExp(`^(?:${labels.more})$`), NEXT = new RegExp(`^(?:${labels.next})$`);
  const BARE_MORE = /^(?:更多.{0,4}|more)$/, BARE_NEXT = /(?:^|[\s_-])next(?:page)?(?:$|[\s_-])/i;
  const FURNITURE = "nav, header, footer, aside, [role=navigation]", PAGER = "[class*=pag i], [id*=pag i]";
  const MAX_LABEL = 30, MAX_PRESSES = 5, SHORTEST_HEADLINE = 8, LONGEST_HEADLINE = 150, FEWEST_CARDS = 3;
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
  new MutationObserver(() => changes++).observe(document, { childList: true, characterData: true, subtree: true });
  window.fetch = (...parts) => (asking++, fetch(...parts).finally(() => asking--));
  XMLHttpRequest.prototype.send = function (body) {
    send.call(this, body);
    if (this.readyState === this.DONE) return;
    asking++;
    this.addEventListener("loadend", () => asking--, { once: true });
  };

  const isShown = (element) => element.getClientRects().length > 0;
  const isLink = (element) => /^(?!#(?![/!].)|javascript:)./i.test(element.closest("a")?.getAttribute("href") ?? "");
  const isDisabled = (element) => element.closest(":disabled, [aria-disabled=true], [class*=disabled]");
  const submits = (element) => {
    const control = element.closest("button, input") ?? element.closest("label")?.control;
    return control?.form && ["submit", "image"].includes(control.type);
  };

  function* texts() {
    const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const { parentElement: element, data } = walker.currentNode;
      if (data.trim() && !element.closest("script, style, noscript, textarea")) yield [element, squeezed(data)];
    }
  }

  function click(element) {
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      element.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, view: window }));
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

  // From a few screens above the end, since the mark that a page watches may lie above a tall footer.
  async function scroll() {
    const root = document.documentElement, padding = root.style.paddingTop;
    if (root.scrollHeight < 2 * innerHeight) {
      // A mark that never leaves the screen is never seen to enter it.
      root.style.paddingTop = "200vh";
      scrollTo({ top: 0, behavior: "instant" });
      await frame(), await frame();
      root.style.paddingTop = padding;
    }
    const boxes = [...document.querySelectorAll("body, div, ul, main, section")].filter(
      (box) => box.scrollHeight > box.clientHeight && /auto|scroll/.test(getComputedStyle(box).overflowY),
    );
    for (const screens of [3, 2, 1]) {
      for (const box of [document.scrollingElement ?? root, ...boxes]) {
        const height = Math.min(box.clientHeight, innerHeight);
        box.scrollTo({ top: box.scrollHeight - screens * height, behavior: "instant" });
      }
      await frame(), await frame();
    }
    if (root.scrollHeight <= innerHeight) document.dispatchEvent(new Event("scroll", { bubbles: true }));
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
