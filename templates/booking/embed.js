// Puts a business's booking page, or its chat, on its own site. Styles are set one by one, which a host's
// Content-Security-Policy allows.
(() => {
  const settings = {{ settings|safe }};
  const script = document.currentScript;
  const home = new URL(settings.booking, script.src);

  function isAllowed(site) {
    const [scheme, domain] = site.split("*");
    return domain ? location.origin.startsWith(scheme) && location.origin.endsWith(domain) : location.origin === site;
  }

  // The pages' frame-ancestors is what refuses other sites. This only spares their visitors a broken frame.
  if (![home.origin, ...settings.sites].some(isAllowed)) {
    console.warn(`Créneau: add ${location.origin} to the sites that may show your pages, in the office.`);
    return;
  }

  const asked = (script.dataset.lang || document.documentElement.lang).slice(0, 2).toLowerCase();
  const language = asked in settings.words ? asked : settings.language;
  const words = settings.words[language];

  function frameOf(path, title, style) {
    const frame = document.createElement("iframe");
    const address = new URL(path, home);
    address.searchParams.set("lang", language);
    if (script.dataset.service) address.searchParams.set("service", script.dataset.service);
    Object.assign(frame, { src: address, title, allow: "clipboard-write" });
    Object.assign(frame.style, { border: "0", borderRadius: "18px", display: "block" }, style);
    return frame;
  }

  function listenTo(frame, handle) {
    addEventListener("message", (event) => {
      if (event.source === frame.contentWindow && event.origin === home.origin) handle(event.data);
    });
  }

  function withStorage(use) {
    try {
      use(sessionStorage);
    } catch {
      // The chat still works, and starts afresh on the next page.
    }
  }

  // A stand-in is scrolled to, which also works when the frame sits in a box that scrolls. The middle of the screen is
  // clear of the host's own fixed bars.
  function scrollToPart(frame, { top, bottom }) {
    const origin = frame.getBoundingClientRect().top;
    if (origin + top >= innerHeight / 6 && origin + bottom <= (innerHeight * 5) / 6) return;
    const marker = document.createElement("div");
    Object.assign(marker.style, { position: "absolute", width: "1px", height: `${bottom - top}px` });
    frame.before(marker);
    marker.style.translate = `0 ${origin + top - marker.getBoundingClientRect().top}px`;
    marker.scrollIntoView({ block: "center", behavior: "instant" });
    marker.remove();
  }

  function showBookingPage() {
    const frame = frameOf("", words.booking, { width: "100%", height: "720px" });
    listenTo(frame, ({ height, turned, reveal }) => {
      if (height) frame.style.height = `${height}px`;
      if (turned && frame.getBoundingClientRect().top < 0) frame.scrollIntoView({ behavior: "instant" });
      if (reveal) scrollToPart(frame, reveal);
    });
    if (document.body.contains(script)) script.after(frame);
    else document.body.append(frame);
  }

  function showChatButton() {
    const corner = { position: "fixed", right: "16px", zIndex: "2147483000", boxShadow: "0 8px 32px #0003" };
    const button = document.createElement("button");
    Object.assign(button.style, corner, {
      bottom: "16px",
      padding: "14px 22px",
      border: `1px solid ${settings.colours.ink}`,
      borderRadius: "28px",
      background: settings.colours.fill,
      color: settings.colours.on_fill,
      font: "600 16px/20px system-ui, sans-serif",
      cursor: "pointer",
    });
    const frame = frameOf("chat/", words.chat, {
      ...corner,
      bottom: "78px",
      width: "min(400px, 100vw - 32px)",
      height: "min(680px, 100dvh - 94px)",
    });
    function setOpen(open) {
      // The frame joins the page on first use, so a visitor who never chats starts no conversation.
      if (open && !frame.isConnected) button.after(frame);
      frame.style.display = open ? "block" : "none";
      button.textContent = open ? words.close : words.chat;
      button.setAttribute("aria-expanded", open);
    }
    button.addEventListener("click", () => setOpen(button.getAttribute("aria-expanded") === "false"));
    // Where the browser refuses the frame any storage, this site's tab remembers the conversation for it.
    const memory = `creneau:${home.pathname}`;
    withStorage((storage) => (frame.name = storage.getItem(memory) ?? ""));
    listenTo(frame, ({ keep, escaped }) => {
      if (keep) withStorage((storage) => storage.setItem(memory, keep));
      if (!escaped) return;
      setOpen(false);
      button.focus();
    });
    setOpen(false);
    document.body.append(button);
  }

  const show = script.dataset.page === "chat" ? showChatButton : showBookingPage;
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", show);
  else show();
})();
