// Comforts for the booking forms, which work the same without them. htmx swaps the page at each submit.
(() => {
  const form = () => document.getElementById("form");
  let holdTimer;
  let retracing = false;

  function press(command) {
    const button = document.getElementById("redraw");
    button.value = command;
    button.click();
    button.value = "stay";
  }

  // After a reload the server would see a new visitor, and hide from them the very slot that they hold.
  function keepVisitor() {
    const field = form()?.elements.visitor;
    if (!field) return;
    try {
      if (field.form.elements.held_until) sessionStorage.creneauVisitor = field.value;
      else field.value = sessionStorage.creneauVisitor ??= field.value;
    } catch {
      // Storage is refused in some frames; the form's own secret still serves.
    }
  }

  function watchHold() {
    clearTimeout(holdTimer);
    const held = document.querySelector("[data-held-seconds]");
    if (!held) return;
    holdTimer = setTimeout(() => {
      held.hidden = true;
      document.getElementById("hold-ended").hidden = false;
    }, held.dataset.heldSeconds * 1000);
  }

  function recordStep() {
    const step = form()?.dataset.step;
    const turned = step !== history.state?.step;
    const address = form()?.action;
    if (turned && !retracing) history.pushState({ step }, "", address);
    else history.replaceState({ step }, "", address);
    if (turned || retracing) {
      scrollTo(0, 0);
      dispatchEvent(new Event("turned"));
    }
    retracing = false;
  }

  // The form stays as it is, and shows the sentence of the page that a browser without scripts would get.
  function limitNamedBy(request) {
    if (request?.status !== 413 && request?.status !== 429) return null;
    return new DOMParser().parseFromString(request.responseText, "text/html").querySelector(".lead")?.textContent;
  }

  // A frame cannot take the focus by itself, nor scroll the site around it.
  function reveal(element) {
    element?.dispatchEvent(new Event("reveal", { bubbles: true }));
  }

  addEventListener("htmx:afterSettle", (event) => {
    if (event.target.id !== "page") return;
    document.documentElement.lang = event.target.lang;
    recordStep();
    watchHold();
    reveal(document.querySelector(".notice.bad:not([hidden]), .times [autofocus]"));
  });

  addEventListener("popstate", ({ state }) => {
    if (!state?.step || state.step === form()?.dataset.step) return;
    retracing = true;
    press(`step:${state.step}`);
  });

  addEventListener("change", (event) => event.target.matches("[data-redraws]") && press("stay"));

  for (const failure of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
    addEventListener(failure, (event) => {
      if (event.target !== form()) return;
      const notice = document.getElementById("unreachable");
      notice.dataset.usual ??= notice.textContent;
      notice.textContent = limitNamedBy(event.detail.xhr) ?? notice.dataset.usual;
      notice.hidden = false;
      reveal(notice);
    });
  }

  // The arrow keys go to the nearest day that can be chosen in their direction.
  addEventListener("keydown", (event) => {
    const stride = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 }[event.key];
    const cell = event.target.closest?.(".month td");
    if (!stride || !cell || event.altKey || event.metaKey) return;
    event.preventDefault();
    const cells = [...document.querySelectorAll(".month td")];
    for (let index = cells.indexOf(cell) + stride; cells[index]; index += stride) {
      const day = cells[index].querySelector("button");
      if (day) return day.focus();
    }
  });

  history.replaceState({ step: form().dataset.step }, "");
  keepVisitor();
  watchHold();
})();
