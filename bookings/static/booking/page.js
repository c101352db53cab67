// Runs before the first paint, so that what only serves browsers without scripts never flashes.
document.documentElement.classList.add("scripted");

// Inside another site's frame. These messages hold nothing private, so any parent may read them.
if (parent !== window) {
  const tell = (message) => parent.postMessage(message, "*");
  addEventListener("DOMContentLoaded", () => {
    new ResizeObserver(() => tell({ height: Math.ceil(document.body.getBoundingClientRect().height) })).observe(document.body);
    // A private page is reached from the foot of a form, and may be far shorter.
    if (document.querySelector(".outcome")) tell({ turned: true });
  });
  addEventListener("turned", () => tell({ turned: true }));
  addEventListener("keydown", (event) => event.key === "Escape" && tell({ escaped: true }));
}
