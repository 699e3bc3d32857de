// Keeps the page current. The server renders it, and Idiomorph changes only what differs.
import { followedAddress, goToEnd, keepingPlace, rememberPlace, takePlace } from "./place.js";

const EVERY_MS = 3000;
const PATIENCE_MS = 15000;
const TROUBLES = { 401: "signed-out", 403: "signed-out", 404: "gone" };
const main = document.querySelector("main");
let version = "";
let timer;
let latest = 0;

const MORPH = {
  callbacks: {
    // A script has filled what is marked so, and the server does not know with what.
    beforeNodeMorphed: (shown) => !shown.hasAttribute?.("data-keep"),
    // What the reader has opened or typed is theirs.
    beforeAttributeUpdated: (name, shown) =>
      name !== "open" && !(["value", "checked"].includes(name) && shown.matches(TYPED)),
  },
};
const TYPED = "textarea, input:not([type=hidden])";

// The server says where a page is now: a goal may have a new name, a transcript a new start.
function takeAddress() {
  history.replaceState(history.state, "", location.pathname + main.dataset.query + location.hash);
}

function apply(html, follows) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  keepingPlace(() => {
    for (const part of ["header", "main"]) {
      Idiomorph.morph(document.querySelector(part), fresh.querySelector(part), MORPH);
    }
  });
  if (follows) goToEnd();
  document.title = fresh.title;
  takeAddress();
}

// Returns the id of the notice to show, if any.
async function refresh() {
  const [turn, end] = [++latest, followedAddress()];
  // Built from its parts, as fetch refuses an address that holds a password.
  const response = await fetch(location.origin + (end ?? location.pathname + location.search), {
    headers: { "If-None-Match": version, "HQ-Refresh": main.dataset.goal },
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (response.status === 304) return;
  if (!response.ok) return TROUBLES[response.status] ?? "offline";
  const html = await response.text();
  // A newer request is under way, or the reader has left the end and may be above its start.
  if (turn !== latest || (end && !followedAddress())) return;
  apply(html, Boolean(end));
  version = response.headers.get("ETag");
}

async function tick() {
  const trouble = document.hidden ? undefined : await refresh().catch(() => "offline");
  for (const notice of document.querySelectorAll(".notice")) notice.hidden = notice.id !== trouble;
  clearTimeout(timer);
  if (trouble !== "signed-out") timer = setTimeout(tick, EVERY_MS);
}

if ("query" in main.dataset) {
  history.scrollRestoration = "manual";
  takeAddress();
  takePlace();
  addEventListener("pagehide", rememberPlace);
  document.addEventListener("visibilitychange", tick);
  document.addEventListener("hq:refresh", () => {
    version = ""; // What was marked to be kept may have missed the last one.
    tick();
  });
  timer = setTimeout(tick, EVERY_MS);
}
