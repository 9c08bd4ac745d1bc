// Adds a copy button to each code block. Prompts, outputs and line numbers are not copied.
for (const pre of document.querySelectorAll(".highlight > pre")) {
  if (pre.closest(".cell_output") || !navigator.clipboard) continue;
  const button = Object.assign(document.createElement("button"), { className: "copy", textContent: "Copy" });
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    const code = pre.cloneNode(true);
    code.querySelectorAll(".gp, .go, .linenos").forEach((excluded) => excluded.remove());
    button.textContent = await navigator.clipboard.writeText(code.textContent.trimEnd()).then(
      () => "Copied",
      () => "Not copied",
    );
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  pre.after(button);
}
