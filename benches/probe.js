// Runs inside the page, so that no figure includes the round trip to Playwright.

const frame = () => new Promise(requestAnimationFrame);

/** Returns how long it took. */
async function until(isDone) {
  const began = performance.now();
  do await new Promise(setTimeout);
  while (!isDone());
  return performance.now() - began;
}

/** The time from an action until the page has dealt with it, and with whatever work it started. */
async function timeOf(act, isDone = () => !document.querySelector("progress")) {
  const began = performance.now();
  act();
  await until(isDone);
  return performance.now() - began;
}

const withText = (selector, text) => [...document.querySelectorAll(selector)].find((it) => it.textContent.startsWith(text));

const progressOf = (caption) => withText("[role=tabpanel] h2", caption)?.parentElement.querySelector("progress");

const point = (target, type, clientX, clientY, altKey) =>
  target.dispatchEvent(new PointerEvent(type, { clientX, clientY, altKey, isPrimary: true, pointerId: 1, bubbles: true }));

/** Picks up the first fault, or else a new pause. Returns a function that prepares a move to a share of the way across. */
function grab() {
  const fault = document.querySelector('[data-handle^="fault"][data-handle$="body"]');
  const target = fault ?? document.querySelector('[data-chip="pause"]');
  const from = target.getBoundingClientRect();
  // Held near its start, a long fault can go all the way.
  const [x, y] = [from.x + Math.min(from.width / 2, 16), from.y + from.height / 2];
  const depth = y - document.querySelector("svg.canvas").getBoundingClientRect().y;
  point(target, "pointerdown", x, y);
  return (share, snaps) => {
    // The picture moves when the verdict above it grows.
    const canvas = document.querySelector("svg.canvas").getBoundingClientRect();
    const lane = document.querySelector('[data-handle="client-0-header"]').getBoundingClientRect();
    const height = fault ? canvas.y + depth : lane.y + lane.height / 2;
    return () => point(window, "pointermove", canvas.x + canvas.width * (0.2 + 0.6 * share), height, !snaps);
  };
}

function letGo() {
  point(window, "pointercancel", 0, 0);
  return frame();
}

/** For each move that changed the timeline, the time from the event until it had. One move a frame. */
async function drag(moves) {
  const [moveTo, samples] = [grab(), []];
  let changedAt;
  const observer = new MutationObserver(() => (changedAt ??= performance.now()));
  observer.observe(document.querySelector("svg.canvas"), { subtree: true, childList: true, attributes: true });
  for (let step = 0; step < moves; step++) {
    const [move, began] = [moveTo(step / moves, true), performance.now()];
    changedAt = undefined;
    move();
    await frame();
    // Yew may put a render off; or the fault snapped to where it was, and there is none to wait for.
    if (!changedAt) await frame();
    if (changedAt) samples.push(changedAt - began);
  }
  observer.disconnect();
  await letGo();
  if (samples.length < moves / 4) throw new Error(`${document.title}: only ${samples.length} of ${moves} moves changed the picture`);
  return samples;
}

/** For each stop of a drag, the time until the cards show this run. Their ratings follow. */
async function rests(stops) {
  const [moveTo, samples] = [grab(), []];
  for (let step = 0; step < stops; step++) {
    samples.push(await timeOf(moveTo(step / stops / 2, false), () => document.querySelector(".cards:not([data-outdated])")));
  }
  await letGo();
  return samples;
}

/** The time until the condition holds, and the longest gap between two frames meanwhile. */
async function framesUntil(isDone) {
  const began = performance.now();
  let [last, longestGap] = [began, 0];
  while (!isDone()) {
    await frame();
    [last, longestGap] = [performance.now(), Math.max(longestGap, performance.now() - last)];
  }
  return { time: last - began, longestGap };
}

/** When the page first has an element that fits. */
const firstSight = (selector) =>
  new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(selector)) return;
      observer.disconnect();
      resolve(performance.now());
    });
    observer.observe(document, { subtree: true, childList: true, attributes: true });
  });

const RATED_CARD = ".fixes:not([aria-busy]) .fix";
/** Only a page that is loaded to time its opening watches for it. */
const opening = location.search.includes("timed") && Promise.all(["svg.canvas", RATED_CARD].map(firstSight));

window.bench = { RATED_CARD, opening, drag, framesUntil, progressOf, rests, timeOf, until, withText };
