// Between the screen and the calendar. Times are epoch seconds, so a clock change needs no care here.

const { zone, locale } = document.getElementById("board").dataset;
const french = locale.startsWith("fr");
const style = french ? { hour: "numeric", minute: "2-digit" } : { timeStyle: "short" };
const format = new Intl.DateTimeFormat(french ? "fr-FR" : locale, { timeZone: zone, ...style });

export const clock = (time) => format.format(time * 1000).replace(":", french ? "h" : ":");
export const laneOf = (element) => element?.closest("[data-lane]");
/** A cell of the team's week has a day and no axis. */
export const hasAxis = (lane) => !lane.dataset.day;
export const spanOf = (element) => [Number(element.dataset.start), Number(element.dataset.end)];

export function timeAt(lane, y) {
  const [start, end] = spanOf(lane);
  const box = lane.getBoundingClientRect();
  return start + ((y - box.top) / box.height) * (end - start);
}

/** Starts are counted in steps from the beginning of the working interval. */
export function onGrid(lane, time, minutes, round) {
  const shifts = [...lane.querySelectorAll(".b-work, .b-extra")].map(spanOf);
  const step = minutes * 60;
  const [origin] = shifts.find(([start, end]) => round((time - start) / step) >= 0 && time < end) ?? spanOf(lane);
  return origin + round((time - origin) / step) * step;
}

export function showAt(element, lane, time) {
  element.style.setProperty("--top", (time - lane.dataset.start) / 60);
  element.querySelector("time").textContent = clock(time);
}
