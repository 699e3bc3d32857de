// Sends the pages' forms without leaving the page. What was typed stays until HQ has taken it.
(() => {
  const SHOWN_MS = 6000;
  let hiding;

  function tell(text, failed) {
    const said = document.getElementById("said");
    Object.assign(said, { textContent: text, hidden: !text, className: failed ? "failed" : "" });
    clearTimeout(hiding);
    hiding = setTimeout(() => (said.hidden = true), failed ? 2 * SHOWN_MS : SHOWN_MS);
  }

  async function send(form, button) {
    const phrases = document.getElementById("said").dataset;
    const body = new URLSearchParams(new FormData(form, button));
    // Built from its parts, as fetch refuses an address that holds a password.
    const address = location.origin + form.getAttribute("action");
    const response = await fetch(address, { method: "POST", body }).catch(() => null);
    if (!response?.ok) {
      const isOwn = response?.headers.get("Content-Type")?.startsWith("text/plain");
      if (response?.status === 413) return tell(phrases.tooLong, true);
      return tell(isOwn ? await response.text() : phrases.failed, true);
    }
    const { said, go } = await response.json();
    if (go) return location.assign(location.origin + go);
    form.reset();
    tell(said, false);
  }

  const sending = new WeakSet();
  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!form.matches("[data-act]")) return;
    event.preventDefault();
    if (sending.has(form)) return;
    sending.add(form);
    await send(form, event.submitter).finally(() => sending.delete(form));
    document.dispatchEvent(new Event("hq:refresh"));
  });
})();
