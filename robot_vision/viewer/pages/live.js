// Asks for the next state only after showing the last, so a slow connection skips frames and never lags.

const PERIOD_MS = 100;
const STALE_MS = 1500;
const TIMEOUT_MS = 5000;

let bestFocus = 0;
let staleTimer;

function showStale(why) {
  clearTimeout(staleTimer);
  byId("view").classList.add("stale");
  showChip("status", why, "stop");
}

function showFocus(focus) {
  bestFocus = Math.max(bestFocus, focus ?? 0);
  byId("focus").textContent = focus?.toFixed(1) ?? "–";
  byId("best").textContent = bestFocus.toFixed(1);
  byId("focus-share").style.width = percent(focus ? focus / bestFocus : 0);
}

function showState(state, ageMs) {
  showPicture("picture", state.picture);
  showPicture("centre", state.centre);
  showFocus(state.focus);
  showDecision(state.decision, { Link: state.link, Frame: String(state.decision.frame) });
  // An old "clear" must never pass for a new one, even while a request hangs.
  if (ageMs > STALE_MS) return showStale(`${Math.round(ageMs / 1000)} s old`);
  byId("view").classList.remove("stale");
  showChip("status", "live", "");
  clearTimeout(staleTimer);
  staleTimer = setTimeout(showStale, STALE_MS - ageMs, "delayed");
}

async function refresh() {
  const askedMs = performance.now();
  try {
    const response = await fetch(`state${location.search}`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (response.status === 403) return showStale("wrong token");
    const state = await response.json();
    if (state) showState(state, state.age_s * 1000 + performance.now() - askedMs);
    else showStale("no frame yet");
  } catch {
    showStale("no connection");
  }
}

async function watch() {
  for (;;) {
    if (document.hidden) showStale("paused");
    else await refresh();
    await new Promise((resume) => setTimeout(resume, PERIOD_MS));
  }
}

byId("reset").onclick = () => (bestFocus = 0);
watch();
