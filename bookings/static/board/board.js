// The board: booking at an empty time, a visit's dialog, and the refresh.

import { hasAxis, laneOf, onGrid, showAt, timeAt } from "./lanes.js";
import { dialogUrl, enableMoving, isMoving, snapBack } from "./moving.js";

const REFRESH_MS = 15_000;
const PATIENCE_MS = 20_000;
const [board, grid, dialog, said, stale] = ["", "-grid", "-dialog", "-said", "-stale"].map((part) =>
  document.getElementById(`board${part}`),
);

async function ask(url, options = {}) {
  const headers = { ...office.headers(), Accept: "application/json" };
  // A redirect is the sign-in page.
  const response = await fetch(url, { ...options, headers, redirect: "error", signal: AbortSignal.timeout(PATIENCE_MS) });
  if (response.headers.get("Content-Type") === "application/json") return { ok: response.ok, ...(await response.json()) };
  if (!response.ok) throw new Error(response.statusText);
  return { ok: true, html: await response.text() };
}

let fading;
function say(text, ok) {
  said.textContent = text;
  said.classList.toggle("bad", !ok);
  clearTimeout(fading);
  fading = setTimeout(() => (said.textContent = ""), ok ? 6000 : 15_000);
}

// The refresh

let shown = "";
let latest = 0;

async function refresh(visit) {
  const url = new URL(location);
  url.searchParams.set("part", "grid");
  const turn = ++latest;
  const { html } = await ask(url).catch(() => ({}));
  if (turn !== latest) return;
  stale.hidden = Boolean(html);
  if (!html || html === shown || isMoving() || dialog.open) return;

  const focused = grid.contains(document.activeElement) ? document.activeElement : null;
  const { scrollLeft, scrollTop } = grid;
  const before = grid.querySelector(".b-lane")?.dataset.start;
  grid.innerHTML = shown = html;
  // An early visit may have added hours above what the reader is looking at.
  const lane = grid.querySelector(".b-lane");
  const added = lane && before ? ((before - lane.dataset.start) / (lane.dataset.end - lane.dataset.start)) * lane.offsetHeight : 0;
  grid.scrollTo(scrollLeft, scrollTop + added);
  if (visit || focused) {
    const sameVisit = grid.querySelector(`[data-visit="${visit ?? focused.dataset.visit}"]`);
    (document.getElementById(focused?.id) ?? sameVisit ?? grid).focus({ preventScroll: true });
  }
}

setInterval(() => document.hidden || refresh(), REFRESH_MS);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("online", () => refresh());

// A visit's dialog

let opened;

async function converse(url, options) {
  const { ok, html, detail, warning } = await ask(url, options).catch(() => ({ detail: board.dataset.unreachable }));
  if (html) {
    dialog.innerHTML = html;
    if (!dialog.open) dialog.showModal();
  } else {
    say(detail, ok && !warning);
    if (dialog.open) dialog.close();
    else snapBack();
  }
}

function open(card) {
  opened = card.dataset.visit;
  converse(dialogUrl(card));
}

dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new FormData(event.target);
  // Enter in the reason's box means the exception, not the form's first button.
  const pressed = document.activeElement.name === "reason" ? dialog.querySelector("[data-waive]") : event.submitter;
  for (const rule of pressed?.dataset.waive?.split(" ") ?? []) body.append("waive", rule);
  for (const button of event.target.querySelectorAll(".o-actions button")) button.disabled = true;
  await converse(event.target.action, { method: "POST", body });
  snapBack();
  if (dialog.open) dialog.querySelector("[name=reason], [name=time], [data-close]").focus();
});
dialog.addEventListener("click", (event) => event.target.closest("[data-close]") && dialog.close());
dialog.addEventListener("close", () => {
  snapBack();
  refresh(opened);
});

enableMoving(open);

// An empty time

const offer = Object.assign(document.createElement("div"), { className: "b-offer", innerHTML: "<time></time>" });
offer.style.setProperty("--height", board.dataset.grid);

function emptyTime(event) {
  const lane = laneOf(event.target);
  if (!lane || !hasAxis(lane) || isMoving() || event.target.closest(".b-visit, .b-hold, .b-buffer")) return null;
  return { lane, start: onGrid(lane, timeAt(lane, event.clientY), board.dataset.grid, Math.floor) };
}

grid.addEventListener("pointermove", (event) => {
  const empty = event.pointerType !== "touch" && emptyTime(event);
  if (!empty) return offer.remove();
  if (offer.parentNode !== empty.lane) empty.lane.append(offer);
  showAt(offer, empty.lane, empty.start);
});
grid.addEventListener("pointerleave", () => offer.remove());

// The end of a drag is also a click, which must neither book nor open anything.
let down = null;
grid.addEventListener("pointerdown", (event) => (down = event));
grid.addEventListener("click", (event) => {
  if (event.detail && down && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= 5) return;
  const card = event.target.closest(".b-visit");
  const empty = emptyTime(event);
  if (card) open(card);
  else if (empty) {
    const [kind, key] = empty.lane.dataset.lane.split(":");
    const query = { start: new Date(empty.start * 1000).toISOString(), ...(kind === "technician" && { technician: key }) };
    location.assign(`${board.dataset.book}?${new URLSearchParams({ ...query, _business: office.headers()["X-Business"] })}`);
  }
});

const first = grid.querySelector(".b-now") ?? [...grid.querySelectorAll(".b-lane .b-visit")].sort((a, b) => a.offsetTop - b.offsetTop)[0];
if (first) grid.scrollTop = first.offsetTop - grid.clientHeight / 6;
