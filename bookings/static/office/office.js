// What every office page shares.

const office = {
  /** Headers for a request made by script: the business that this tab shows, and the CSRF token. */
  headers: () => ({
    "X-Business": document.querySelector("[data-business]")?.dataset.business ?? "",
    "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]")?.value ?? "",
  }),
};

document.addEventListener("htmx:configRequest", (event) => Object.assign(event.detail.headers, office.headers()));

document.addEventListener("click", (event) => {
  for (const popover of document.querySelectorAll(".o-popover[open]")) {
    if (!popover.contains(event.target)) popover.open = false;
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  // A year being typed passes through 0002, 0020 and 0202.
  if (target.matches("[data-submit]") && !target.value.startsWith("0")) target.form.requestSubmit();
});

// Alpine keeps the page hidden until it has started.
document.addEventListener("alpine:initialized", () =>
  requestAnimationFrame(() => document.querySelector(".o-menu [aria-current]")?.scrollIntoView({ block: "nearest" })),
);
