// Says on each page of rq-dashboard why the queues stand still.
async function warn() {
  const { warning } = await fetch(`${location.origin}/queues/0/data/warning.json`)
    .then((response) => response.json())
    .catch(() => ({ warning: "HQ is not answering, so this may be out of date." }));
  Object.assign(document.getElementById("warning"), { textContent: warning, hidden: !warning });
  setTimeout(warn, POLL_INTERVAL);
}

warn();
