// Runs before the first paint, so that what only serves browsers without scripts never flashes.
document.documentElement.classList.add("scripted");

// The second half of a double click would send the form again, or press whatever the next step puts under the pointer.
addEventListener("click", (event) => {
  const button = event.target.closest?.("button");
  const posts = button?.type === "submit" && button.form?.method === "post";
  if (event.detail > 1 && posts && !button.closest(".month-head")) event.preventDefault();
}, true);

addEventListener("click", async ({ target }) => {
  const button = target.closest?.("[data-copies]");
  if (!button) return;
  getSelection().selectAllChildren(button.previousElementSibling);
  try {
    await navigator.clipboard.writeText(button.dataset.copies);
  } catch {
    // Plain http has no such clipboard. If this fails too, the link is at least selected.
    if (!document.execCommand("copy")) return;
  }
  button.textContent = button.dataset.copied;
});

// Inside another site's frame. These messages hold nothing private, so any parent may read them.
if (parent !== window) {
  const height = () => Math.ceil(document.body.getBoundingClientRect().height);
  const tell = (message) => parent.postMessage(message, "*");
  // The frame is as tall as its page, so only the parent can scroll to what needs reading.
  const reveal = (element) => element && tell({ height: height(), reveal: element.getBoundingClientRect().toJSON() });
  addEventListener("DOMContentLoaded", () => {
    new ResizeObserver(() => tell({ height: height() })).observe(document.body);
    // A private page is reached from the foot of a form, and may be far shorter.
    if (document.querySelector(".outcome")) tell({ turned: true });
    reveal(document.querySelector(".notice.bad:not([hidden])"));
  });
  addEventListener("turned", () => tell({ turned: true }));
  addEventListener("reveal", ({ target }) => reveal(target));
  addEventListener("keydown", (event) => event.key === "Escape" && tell({ escaped: true }));
}
