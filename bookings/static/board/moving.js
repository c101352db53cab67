// A visit on its way to another place, by mouse or by keyboard. The card itself stays put until the server agrees.

import { hasAxis, laneOf, onGrid, showAt, spanOf, timeAt } from "./lanes.js";

const DRAG_PIXELS = 5;
const EDGE_PIXELS = 56;
const grid = document.getElementById("board-grid");

let move = null;
let pressed = null;

export const isMoving = () => Boolean(move || pressed);

function begin(card) {
  snapBack();
  const ghost = card.cloneNode(true);
  ghost.removeAttribute("id");
  ghost.classList.add("ghost");
  ghost.inert = true;
  card.classList.add("leaving");
  move = { card, ghost, lane: laneOf(card), start: Number(card.dataset.start) };
}

function hover(lane, start) {
  Object.assign(move, { lane, start });
  if (move.ghost.parentNode !== lane) lane.append(move.ghost);
  if (hasAxis(lane)) showAt(move.ghost, lane, start);
}

export function snapBack() {
  move?.ghost.remove();
  move?.card.classList.remove("leaving");
  move = pressed = null;
}

/** The address of a card's dialog, with the place that it has been moved to, if any. */
export function dialogUrl(card) {
  const from = laneOf(card);
  if (move?.card !== card || (move.lane === from && move.start === Number(card.dataset.start))) {
    snapBack();
    return card.dataset.url;
  }
  const when = hasAxis(move.lane) ? { start: move.start } : { day: move.lane.dataset.day };
  const query = { from: from.dataset.lane, to: move.lane.dataset.lane, sequence: card.dataset.sequence, ...when };
  return `${card.dataset.url}?${new URLSearchParams(query)}`;
}

function follow() {
  const { card, x, y, grip } = pressed;
  const lane = laneOf(document.elementFromPoint(x, y));
  if (lane) hover(lane, hasAxis(lane) ? onGrid(lane, timeAt(lane, y) - grip, card.dataset.grid, Math.round) : move.start);
}

function scrollNearEdges() {
  if (!pressed || !move) return;
  const box = grid.getBoundingClientRect();
  const pull = (at, low, high) => (at < low + EDGE_PIXELS ? -8 : at > high - EDGE_PIXELS / 2 ? 8 : 0);
  grid.scrollBy(pull(pressed.x, box.left, box.right), pull(pressed.y, box.top, box.bottom));
  follow();
  requestAnimationFrame(scrollNearEdges);
}

function nudge(card, key) {
  if (move?.card !== card) begin(card);
  const lanes = [...grid.querySelectorAll("[data-lane]")];
  const down = { ArrowUp: -1, ArrowDown: 1 }[key] ?? 0;
  const across = { ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0;
  if (hasAxis(move.lane)) {
    const lane = lanes[lanes.indexOf(move.lane) + across] ?? move.lane;
    const [top, bottom] = spanOf(lane);
    const wanted = move.start - move.lane.dataset.start + top + down * card.dataset.grid * 60;
    hover(lane, down ? onGrid(lane, Math.min(Math.max(wanted, top), bottom - 60), card.dataset.grid, Math.round) : wanted);
  } else {
    hover(lanes[lanes.indexOf(move.lane) + across + 7 * down] ?? move.lane, move.start);
  }
  move.ghost.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** `dropped` is called with a card that has been let go somewhere else. A finger scrolls, and moves through the dialog. */
export function enableMoving(dropped) {
  const movable = (event) => event.target.closest(".b-visit.confirmed");

  grid.addEventListener("pointerdown", (event) => {
    const card = movable(event);
    if (!card || event.button || event.pointerType === "touch") return;
    snapBack();
    const grip = hasAxis(laneOf(card)) ? timeAt(laneOf(card), event.clientY) - card.dataset.start : 0;
    pressed = { card, grip, x: event.clientX, y: event.clientY };
  });

  addEventListener("pointermove", (event) => {
    if (!pressed || (!move && Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) < DRAG_PIXELS)) return;
    const now = { ...pressed, x: event.clientX, y: event.clientY };
    if (!move) {
      begin(now.card);
      requestAnimationFrame(scrollNearEdges);
    }
    pressed = now;
    follow();
  });

  addEventListener("pointerup", (event) => {
    const card = pressed && move?.card;
    pressed = null;
    if (!card) return;
    if (grid.contains(event.target) && dialogUrl(card) !== card.dataset.url) dropped(card);
    else snapBack();
  });
  addEventListener("pointercancel", () => pressed && snapBack());

  grid.addEventListener("keydown", (event) => {
    if (!event.shiftKey || !event.key.startsWith("Arrow") || !movable(event)) return;
    event.preventDefault();
    nudge(movable(event), event.key);
  });
  addEventListener("keydown", (event) => event.key === "Escape" && snapBack());
  grid.addEventListener("focusout", () => pressed || document.querySelector("dialog[open]") || snapBack());
}
