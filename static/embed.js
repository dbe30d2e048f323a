// Gives a page the <leaseline-timeline> element, and turns its `leaseline` code fences into timelines.
// See docs/embedding.md.
(() => {
  const TAG = "leaseline-timeline";
  if (customElements.get(TAG)) return;

  const { src: home, dataset } = /** @type {HTMLScriptElement} */ (document.currentScript);
  // From a disk, a browser runs only the single file.
  const APP = new URL(dataset.app ?? (home.startsWith("file:") ? "leaseline.html" : "index.html"), home).href;
  const FENCES = "div.language-leaseline, pre.leaseline, pre:has(> code.language-leaseline)";
  const DARK = "[data-theme=dark], [data-bs-theme=dark], [data-md-color-scheme=slate], html:is(.dark, .coal, .navy, .ayu)";
  const LIGHT = "[data-theme=light], [data-bs-theme=light], [data-md-color-scheme], html:is(.light, .rust)";
  const THEME_ATTRIBUTES = ["theme", "data-theme", "data-bs-theme", "data-md-color-scheme", "class"];
  const BEFORE_WAKING_MS = 2000;
  const BETWEEN_WAKINGS_MS = 250;
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

  /**
   * Gives an element a shadow root, styled in a way that a strict CSP allows, and returns the box to fill.
   * @param {Element} host
   * @param {string} rules
   */
  function shadow(host, rules) {
    const root = host.attachShadow({ mode: "open" });
    const content = root.appendChild(document.createElement("section"));
    if (root.adoptedStyleSheets) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(rules);
      root.adoptedStyleSheets = [sheet];
    } else {
      // Safari before 16.4.
      root.append(Object.assign(document.createElement("style"), { textContent: rules }));
    }
    return content;
  }

  /**
   * Like `closest`, but it also looks outside shadow roots.
   * @param {Element} element
   * @param {string} selector
   * @returns {Element | null}
   */
  function nearest(element, selector) {
    const root = element.getRootNode();
    return element.closest(selector) ?? (root instanceof ShadowRoot ? nearest(root.host, selector) : null);
  }

  /** @param {string} text */
  function fragmentOf(text) {
    const base64 = btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(""));
    return `#text.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  }

  /** @param {string} address */
  async function download(address) {
    const response = await fetch(address);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return response.text();
  }

  /** @type {Set<Timeline>} Those that have a frame. */
  const awake = new Set();
  /** @type {Set<Timeline>} */
  const asleep = new Set();

  /** @param {Iterable<Timeline>} timelines */
  function wake(timelines) {
    for (const timeline of [...timelines]) {
      asleep.delete(timeline);
      awake.add(timeline);
    }
    refresh();
  }

  const sentry = new IntersectionObserver(
    (entries) => wake(entries.filter((entry) => entry.isIntersecting).map(({ target }) => /** @type {Timeline} */ (target))),
    { rootMargin: "200px" },
  );

  /** @type {number | undefined} */
  let alarm;
  /**
   * Printing does not wait for a frame to start, so in the end all are woken, one at a time.
   * @param {number} delay
   */
  function wakeNextIn(delay) {
    clearTimeout(alarm);
    alarm = setTimeout(() => {
      wake([...asleep].slice(0, 1));
      if (asleep.size > 0) wakeNextIn(BETWEEN_WAKINGS_MS);
    }, delay);
  }

  // All that it draws is in its shadow root, so a framework that owns the markup sees no change.
  class Timeline extends HTMLElement {
    #root = shadow(
      this,
      `:host { display: block; margin-block: 1em } :host([hidden]) { display: none }
       div, iframe { display: block; width: 100%; height: 520px; border: 0 }`,
    );
    /** @type {HTMLIFrameElement | undefined} */
    #frame;
    /** What the frame was made from, and the theme that it was last told. */
    #shown = "";
    #theme = "";

    connectedCallback() {
      this.#shown = "";
      this.#root.replaceChildren(document.createElement("div"));
      sentry.observe(this);
      asleep.add(this);
      wakeNextIn(BEFORE_WAKING_MS);
    }

    disconnectedCallback() {
      sentry.unobserve(this);
      awake.delete(this);
      asleep.delete(this);
    }

    #wantedTheme() {
      const own = this.getAttribute("theme");
      if (own === "light" || own === "dark") return own;
      return (nearest(this, `${DARK}, ${LIGHT}`)?.matches(DARK) ?? systemIsDark.matches) ? "dark" : "light";
    }

    #tellTheme() {
      const theme = this.#wantedTheme();
      if (!this.#frame || theme === this.#theme) return;
      // A frame is see-through only while its scheme is that of the page inside.
      this.#theme = this.#frame.style.colorScheme = theme;
      this.#frame.contentWindow?.postMessage({ type: "leaseline:theme", theme }, "*");
    }

    async update() {
      this.#tellTheme();
      const src = this.getAttribute("src");
      const text = (this.querySelector('script[type="text/plain"], pre') ?? this).textContent ?? "";
      const embed = this.hasAttribute("editable") ? "edit" : "view";
      const lang = /^zh/i.test(nearest(this, "[lang]")?.getAttribute("lang") || navigator.language) ? "zh" : "en";
      const wanted = JSON.stringify([src ?? text, embed, lang]);
      if (wanted === this.#shown) return;
      this.#shown = wanted;
      try {
        const fragment = fragmentOf(src === null ? text : await download(src));
        if (wanted === this.#shown) this.#open(`${APP}?embed=${embed}&theme=${this.#wantedTheme()}&lang=${lang}${fragment}`);
      } catch (error) {
        const complaint = lang === "zh" ? "Leaseline 无法加载" : "Leaseline could not load";
        const message = Object.assign(document.createElement("p"), { textContent: `${complaint} ${src}: ${error}` });
        if (wanted === this.#shown) this.#root.replaceChildren(message);
      }
    }

    /**
     * Always in a new frame, since a new address for the old one would enter the host's history.
     * @param {string} src
     */
    #open(src) {
      this.#frame = Object.assign(document.createElement("iframe"), { src, title: this.title || "Leaseline" });
      this.#frame.style.colorScheme = this.#theme = this.#wantedTheme();
      this.#root.replaceChildren(this.#frame);
    }

    /**
     * A sandboxed frame's origin is `null`, so a message is trusted by its source.
     * @param {MessageEvent} message
     */
    hear({ source, data }) {
      if (!source || source !== this.#frame?.contentWindow || data?.type !== "leaseline:height") return;
      // The theme may have changed before the frame could listen.
      if (!this.#frame.style.height) this.#theme = "";
      this.#frame.style.height = `${Number(data.height)}px`;
      this.#tellTheme();
    }
  }

  /** @type {Map<HTMLElement, HTMLElement>} Each fence, and the timeline that stands in for it. */
  const standIns = new Map();

  /**
   * React will not hydrate markup that was changed, so a fence's box gets a shadow root. A `pre` can have none.
   * @param {HTMLElement} fence
   */
  function standIn(fence) {
    const timeline = document.createElement(TAG);
    if (fence instanceof HTMLPreElement) {
      fence.style.display = "none";
      fence.after(timeline);
    } else {
      const bare = ":host { background: none !important; box-shadow: none !important }";
      (fence.shadowRoot?.firstElementChild ?? shadow(fence, bare)).replaceChildren(timeline);
    }
    standIns.set(fence, timeline);
    return timeline;
  }

  /** @param {HTMLElement} fence */
  function textOf(fence) {
    // Docusaurus has an element for each line, and no line feeds.
    const lines = Array.from(fence.querySelectorAll(".token-line"), (line) => line.textContent?.trimEnd());
    return lines.join("\n") || ((fence.querySelector("code") ?? fence).textContent ?? "");
  }

  function refresh() {
    for (const [fence, timeline] of standIns) {
      if (fence.isConnected) continue;
      timeline.remove();
      standIns.delete(fence);
    }
    for (const fence of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(FENCES))) {
      if (fence.parentElement?.closest(`${FENCES}, ${TAG}`)) continue;
      const [timeline, text] = [standIns.get(fence) ?? standIn(fence), textOf(fence)];
      timeline.toggleAttribute("editable", fence.closest(".leaseline-editable") !== null);
      if (timeline.textContent !== text) timeline.textContent = text;
    }
    awake.forEach((timeline) => timeline.update());
  }

  let isDue = false;
  /** At most once a frame, however busy the page is. */
  function refreshSoon() {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      refresh();
    });
  }

  customElements.define(TAG, Timeline);
  addEventListener("message", (message) => awake.forEach((timeline) => timeline.hear(message)));
  addEventListener("beforeprint", () => wake(asleep));
  systemIsDark.addEventListener("change", refreshSoon);
  new MutationObserver(refreshSoon).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["src", "editable", "lang", ...THEME_ATTRIBUTES],
  });
  refresh();
})();
