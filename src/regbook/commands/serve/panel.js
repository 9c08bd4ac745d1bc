// Keeps the list of diagnostics current, and reloads the page at the same scroll position.
(async () => {
  const panel = document.getElementById("regbook-preview");
  const disclosures = [...document.querySelectorAll("main details")];
  const storageKey = `regbook-preview ${location.pathname}`;

  const savedView = JSON.parse(sessionStorage.getItem(storageKey));
  if (savedView) {
    sessionStorage.removeItem(storageKey);
    disclosures.forEach((disclosure, index) => (disclosure.open = savedView.open[index] ?? disclosure.open));
    const restoreScroll = () => scrollTo({ top: savedView.top, behavior: "instant" });
    restoreScroll();
    addEventListener("load", () => document.fonts.ready.then(restoreScroll));
  }

  for (let knownId = panel.dataset.id; ; ) {
    // A browser allows few connections to one host, so a hidden tab does not poll.
    if (document.hidden) {
      await new Promise((resolve) => addEventListener("visibilitychange", resolve, { once: true }));
    }
    try {
      const status = await (await fetch(`/_regbook/status?${knownId}`)).json();
      if (status.revision !== panel.dataset.revision) {
        const open = disclosures.map((disclosure) => disclosure.open);
        sessionStorage.setItem(storageKey, JSON.stringify({ top: scrollY, open }));
        return location.reload();
      }
      if (status.id !== knownId) panel.innerHTML = status.panel;
      knownId = status.id;
    } catch {
      await new Promise((resolve) => setTimeout(resolve, 1000)); // the server has stopped
    }
  }
})();
