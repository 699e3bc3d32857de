// Trades Telegram's signature for a session. Telegram's own script is not loaded, as the pages
// load nothing from another host.
function tell(eventType, eventData = {}) {
  window.TelegramWebviewProxy?.postEvent(eventType, JSON.stringify(eventData));
  if (parent !== window) {
    parent.postMessage(JSON.stringify({ eventType, eventData }), "https://web.telegram.org");
  }
}

async function signIn() {
  tell("web_app_ready");
  tell("web_app_expand");
  // Or scrolling back up a long diff would close the app.
  tell("web_app_setup_swipe_behavior", { allow_vertical_swipe: false });
  const signature = new URLSearchParams(location.hash.slice(1)).get("tgWebAppData") ?? "";
  const body = new URLSearchParams({ init_data: signature });
  const response = await fetch("/telegram", { method: "POST", body }).catch(() => null);
  if (response?.ok) location.replace(document.body.dataset.to);
  else document.getElementById("refused").hidden = false;
}

signIn();
