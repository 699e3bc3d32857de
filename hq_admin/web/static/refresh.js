// Keeps the page current. The server renders it; this only swaps in what has changed.
const EVERY_MS = 3000;
let version = "";

async function refresh() {
  // Built from its parts, as fetch refuses an address that holds a password.
  const address = location.origin + location.pathname + location.search;
  const response = await fetch(address, { headers: { "If-None-Match": version } });
  if (response.status === 304) return;
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const main = document.querySelector("main");
  for (const shown of main.querySelectorAll("details[id]")) {
    fresh.getElementById(shown.id)?.toggleAttribute("open", shown.open);
  }
  mend(main, fresh.querySelector("main"));
  document.title = fresh.title;
  version = response.headers.get("ETag");
}

// What is the same stays in place, and so keeps its focus, selection and scroll position.
function mend(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!shown.cloneNode().isEqualNode(fresh.cloneNode())) return shown.replaceWith(fresh);
  const [before, after] = [[...shown.childNodes], [...fresh.childNodes]];
  after.forEach((node, n) => (before[n] ? mend(before[n], node) : shown.append(node)));
  before.slice(after.length).forEach((node) => node.remove());
}

async function tick() {
  if (!document.hidden) {
    document.getElementById("offline").hidden = await refresh().then(() => true, () => false);
  }
  setTimeout(tick, EVERY_MS);
}

setTimeout(tick, EVERY_MS);
