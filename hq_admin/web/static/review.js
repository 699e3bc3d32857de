// Fetches a file's lines as the reader nears it, and takes remarks on lines.
(() => {
  const RETRY_MS = 3000;
  const watched = new WeakSet();
  const nearby = new IntersectionObserver(
    (entries) => entries.filter((each) => each.isIntersecting).forEach((each) => load(each.target)),
    { rootMargin: "100% 0px" },
  );

  async function load(lines) {
    nearby.unobserve(lines);
    try {
      const response = await fetch(location.origin + lines.dataset.source);
      if (!response.ok) throw new Error(response.statusText);
      lines.innerHTML = await response.text();
      lines.style.minHeight = "";
    } catch {
      setTimeout(() => lines.isConnected && nearby.observe(lines), RETRY_MS);
    }
  }

  function watch() {
    for (const lines of document.querySelectorAll(".file[open] > .lines[data-source]")) {
      if (watched.has(lines)) continue;
      watched.add(lines);
      // Its room is held, so that a link to a later file lands on that file.
      lines.style.minHeight = `${lines.dataset.lines * 1.5}em`;
      nearby.observe(lines);
    }
  }

  function remarkOn(row) {
    if (!row.nextElementSibling?.matches(".remark")) {
      const { path, commit } = row.closest(".file").dataset;
      const remark = document.getElementById("remark").content.firstElementChild.cloneNode(true);
      const side = row.matches(".removed") ? "−" : "";
      const place = `${path}:${side}${row.firstChild.dataset.line} @ ${commit}`;
      const mark = { added: "+", removed: "-", same: " " }[row.className];
      remark.querySelector("input").value = `${place}\n${mark}${row.textContent}`;
      row.after(remark);
    }
    row.nextElementSibling.querySelector("textarea").focus();
  }

  // A newer commit would take the lines away, and the remarks with them. So while there is a
  // remark, the review stays at its commit, buttons and all.
  function holdForRemarks() {
    const isWriting = [...document.querySelectorAll(".remark textarea")].some((each) => each.value);
    const review = document.getElementById("review");
    if (review.hasAttribute("data-keep") === isWriting) return;
    review.toggleAttribute("data-keep", isWriting);
    if (!isWriting) document.dispatchEvent(new Event("hq:refresh"));
  }

  document.addEventListener("click", ({ target }) => {
    if (target.matches(".lines i")) remarkOn(target.parentElement);
    if (target.matches("#file-list a[href^='#']")) document.querySelector(target.hash).open = true;
    if (target.matches(".remark [type=button]")) target.closest(".remark").remove();
    holdForRemarks();
  });
  document.addEventListener("input", holdForRemarks);
  document.addEventListener("reset", ({ target }) => {
    if (target.id === "changes") document.querySelectorAll(".remark").forEach((r) => r.remove());
    holdForRemarks();
  });

  const changes = { childList: true, subtree: true, attributeFilter: ["open"] };
  new MutationObserver(watch).observe(document.querySelector("main"), changes);
  watch();
})();
