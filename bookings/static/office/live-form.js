// Keeps a form's regions (#region-NAME) in step with what is typed. The nearest data-refresh names those that depend
// on a field or a button; the server renders them from the whole form.

(() => {
  const form = document.querySelector("form[data-live]");
  const TYPING_PAUSE_MS = 200;
  const due = new Set();
  let pressed, timer, asking;

  function ask(regions, { button, pause = 0 } = {}) {
    for (const name of regions.split(" ")) {
      if (document.getElementById(`region-${name}`)) due.add(name);
    }
    pressed = button ?? pressed;
    // An answer to what the form said a moment ago is of no use. Its regions stay due.
    asking?.abort();
    clearTimeout(timer);
    form.setAttribute("aria-busy", due.size > 0);
    if (due.size) timer = setTimeout(refresh, pause);
  }

  async function refresh() {
    const body = new FormData(form);
    body.set("_refresh", [...due].join(" "));
    if (pressed) body.set(pressed.name, pressed.value);
    const { signal } = (asking = new AbortController());
    const stale = form.querySelector("[data-stale]");
    try {
      const response = await fetch(form.action, { method: "POST", body, signal, redirect: "error" });
      if (!response.ok) throw new Error(response.statusText);
      replaceRegions(new DOMParser().parseFromString(await response.text(), "text/html"));
      stale.hidden = true;
    } catch {
      if (signal.aborted) return;
      stale.hidden = false;
    }
    form.setAttribute("aria-busy", false);
  }

  function replaceRegions(answer) {
    const slotInFocus = document.activeElement.closest("#region-times [data-slot]")?.dataset.slot;
    for (const name of due) {
      const region = answer.getElementById(`region-${name}`);
      if (region) document.getElementById(region.id)?.replaceWith(region);
    }
    if (slotInFocus) form.querySelector(`#region-times [data-slot="${slotInFocus}"]`)?.focus();
    document.getElementById(pressed?.dataset.focus)?.focus();
    due.clear();
    pressed = undefined;
    markChosenSlot();
  }

  function markChosenSlot() {
    const { day, time } = form.elements;
    for (const slot of form.querySelectorAll("[data-slot]")) {
      slot.setAttribute("aria-pressed", slot.dataset.day === day.value && slot.dataset.time === time.value);
    }
  }

  function edited({ target, type }) {
    // Half an address is not worth looking up.
    if (type !== (target.closest("[data-on-change]") ? "change" : "input")) return;
    if (target.name === "service" || target.name.startsWith("answers_")) form.elements.service_chosen.value = "yes";
    const regions = target.closest("[data-refresh]")?.dataset.refresh;
    if (regions) ask(regions, { pause: TYPING_PAUSE_MS });
  }

  form.addEventListener("input", edited);
  form.addEventListener("change", edited);

  form.addEventListener("click", ({ target }) => {
    const button = target.closest("button[type=button]");
    if (button?.dataset.slot) {
      for (const name of ["slot", "day", "time"]) form.elements[name].value = button.dataset[name];
      // The slot was free for this service, so picking the customer afterwards must not bring in another.
      if (form.elements.service_chosen) form.elements.service_chosen.value = "yes";
      markChosenSlot();
      ask("times dates price");
    } else if (button?.dataset.refresh) {
      ask(button.dataset.refresh, { button });
    }
  });

  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input")) return;
    // Enter in a search box must not book.
    event.preventDefault();
    if (event.target.closest("#region-customer")) form.querySelector("#region-matches button")?.focus();
  });
})();
