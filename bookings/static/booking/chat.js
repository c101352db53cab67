// The chat page. Everything that the server or the customer wrote goes in as text, never as markup.
import { Conversation } from "./conversation.js";

const POLL_MS = { handedOver: 3000, otherwise: 30000 };
const INPUTS = {
  name: { autocomplete: "name" },
  phone: { type: "tel", autocomplete: "tel" },
  email: { type: "email", autocomplete: "email" },
  code: { inputMode: "numeric", autocomplete: "one-time-code" },
  address: { autocomplete: "street-address" },
};

const byId = (id) => document.getElementById(id);
const [thread, log, options, input, failure] = ["thread", "log", "options", "message", "failure"].map(byId);
const page = byId("chat").dataset;
const conversation = new Conversation(page.conversations, document.documentElement.lang);

let queue = Promise.resolve();
let sending = false;
let echo = null; // The customer's message, shown before the server has it.
let shownTurn = "";
let pollTimer;

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// An address stands apart from the punctuation that ends its sentence.
function withLinks(text) {
  return text.split(/(https?:\/\/[^\s<>"“”«»]*[^\s<>"“”«».,;:!?)])/).map((part, place) =>
    place % 2 ? Object.assign(element("a", "", part), { href: part, target: "_blank", rel: "noopener noreferrer" }) : part,
  );
}

function addMessage({ from, text }) {
  const speaker = from === "customer" || from === "staff" ? from : "agent";
  const message = element("p", `message ${speaker}`, "");
  message.append(element("b", speaker === "staff" ? "" : "unseen", `${page[speaker]} `));
  message.append(...(speaker === "customer" ? [text] : withLinks(text)));
  log.append(message);
  return message;
}

function showTurn(turn) {
  // Redrawing the same buttons at each poll would take the keyboard's focus from them.
  if (shownTurn === JSON.stringify(turn)) return;
  shownTurn = JSON.stringify(turn);
  options.lang = turn.language;
  options.replaceChildren(
    ...turn.options.map(({ action, label, start }) => {
      const button = element("button", start ? "slot" : "", label);
      button.addEventListener("click", () => say({ action }, label));
      return button;
    }),
  );
  const figure = turn.expects.startsWith("answer:") && !turn.options.length;
  Object.assign(input, { type: "text", autocomplete: "off", inputMode: figure ? "decimal" : "" }, INPUTS[turn.expects]);
  input.placeholder = input.dataset[turn.expects] ?? input.dataset.anything;
  byId("handed-over").hidden = !turn.handed_off;

  byId("receipt").hidden = !turn.booking;
  if (turn.booking) byId("receipt").firstChild.href = new URL(turn.booking.manage_url).pathname + location.search;
  if (document.activeElement === thread && !turn.options.length) input.focus();
}

async function catchUp() {
  const { results, turn } = await conversation.news();
  for (const message of results) {
    if (echo && message.from === "customer") echo = null;
    else addMessage(message).lang = turn.language;
  }
  if (!conversation.pending) showTurn(turn);
  if (results.length) thread.scrollTop = thread.scrollHeight;
}

function clearPage() {
  log.replaceChildren();
  options.replaceChildren();
  [echo, shownTurn] = [null, ""];
}

function showFailure(refusal) {
  const unreadable = refusal.status === 400 || refusal.status === 413;
  if (unreadable) {
    input.value ||= conversation.pending?.text ?? "";
    conversation.drop();
    echo?.remove();
    echo = null;
    poll();
  }
  failure.firstChild.textContent = (!refusal.passing && refusal.message) || page.unreachable;
  failure.lastChild.hidden = unreadable;
  failure.hidden = false;
}

// One exchange at a time, so that a poll and a reply never show the same message twice.
function inTurn(work) {
  clearTimeout(pollTimer);
  queue = queue.then(work).finally(() => {
    clearTimeout(pollTimer);
    pollTimer = setTimeout(poll, byId("handed-over").hidden ? POLL_MS.otherwise : POLL_MS.handedOver);
  });
}

function poll() {
  inTurn(() => (document.hidden || conversation.pending ? null : catchUp().catch(() => null)));
}

async function exchange() {
  await conversation.open();
  if (conversation.pending && conversation.lastSeen === null) await catchUp();
  await conversation.deliver();
  await catchUp();
}

// The business may have erased the conversation since. What was being said goes back in the box.
async function exchangeOrRestart() {
  try {
    await exchange();
  } catch (refusal) {
    if (!refusal.gone) throw refusal;
    input.value ||= conversation.pending?.text ?? "";
    conversation.forget();
    clearPage();
    await exchange();
  }
}

function proceed() {
  sending = true;
  failure.hidden = true;
  byId("typing").hidden = false;
  thread.scrollTop = thread.scrollHeight;
  inTurn(async () => {
    await exchangeOrRestart().catch(showFailure);
    sending = false;
    byId("typing").hidden = true;
    thread.scrollTop = thread.scrollHeight;
  });
}

function say(content, text) {
  if (sending) return;
  // An earlier message must get through first; this one stays in the box.
  if (!conversation.pending) {
    if (options.contains(document.activeElement)) thread.focus();
    if (content.text) input.value = "";
    options.replaceChildren();
    shownTurn = "";
    conversation.queue(content);
    echo = addMessage({ from: "customer", text });
  }
  proceed();
}

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = input.value.trim();
  if (text) say({ text }, text);
});

failure.lastChild.addEventListener("click", () => {
  thread.focus();
  proceed();
});

byId("restart").addEventListener("click", () => {
  inTurn(() => {
    conversation.forget();
    clearPage();
  });
  proceed();
});

// A phone's keyboard shrinks the thread, which would hide the latest message.
new ResizeObserver(() => (thread.scrollTop = thread.scrollHeight)).observe(thread);
document.addEventListener("visibilitychange", poll);
proceed();
