// One conversation with the API, remembered across reloads without a cookie.
const REMEMBERED_MS = 24 * 60 * 60 * 1000;
const PAUSES_MS = [500, 1500, 4000];

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }

  // No answer, a turn still running, or a server that is restarting.
  get passing() {
    return this.status === 0 || this.status === 409 || this.status >= 500;
  }

  get gone() {
    return this.status === 401 || this.status === 404;
  }
}

export class Conversation {
  constructor(route, language) {
    this.route = route;
    this.language = language;
    const saved = this.#recall();
    // An untouched conversation follows the language switch.
    const usable = Date.now() - saved?.at < REMEMBERED_MS && (saved.spoken || saved.language === language);
    this.state = usable ? saved : {};
    this.lastSeen = null;
  }

  // The message that was sent, or is to be, and has had no reply.
  get pending() {
    return this.state.pending;
  }

  forget() {
    this.state = {};
    this.lastSeen = null;
    this.#remember({});
  }

  // The id is stored first, so that a retry, even after a reload, cannot say the same thing twice.
  queue(content) {
    const client_id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.#remember({ pending: { ...content, client_id }, spoken: true });
  }

  drop() {
    this.#remember({ pending: null });
  }

  async open() {
    if (this.state.id) return;
    const { id, token } = await this.#call("", { language: this.language });
    this.#remember({ id, token, language: this.language });
  }

  async deliver() {
    for (let tries = 0; this.pending; tries++) {
      try {
        await this.#call(`/${this.state.id}/messages`, this.pending);
        this.drop();
      } catch (refusal) {
        if (!refusal.passing || tries === PAUSES_MS.length) throw refusal;
        await new Promise((resume) => setTimeout(resume, PAUSES_MS[tries]));
      }
    }
  }

  // The messages not seen yet, and the current turn.
  async news() {
    const after = this.lastSeen === null ? "" : `?after=${encodeURIComponent(this.lastSeen)}`;
    const news = await this.#call(`/${this.state.id}/messages${after}`);
    this.lastSeen = news.results.at(-1)?.id ?? this.lastSeen;
    return news;
  }

  async #call(path, body) {
    const headers = { "Content-Type": "application/json", "Accept-Language": this.language };
    if (this.state.token) headers.Authorization = `Bearer ${this.state.token}`;
    const request = { method: body ? "POST" : "GET", body: body && JSON.stringify(body), headers, credentials: "omit" };
    const response = await fetch(this.route + path, { ...request, signal: AbortSignal.timeout(60000) }).catch(() => null);
    const data = await response?.json().catch(() => null);
    if (response?.ok && data) return data;
    throw new Refusal(response && !response.ok ? response.status : 0, data?.detail);
  }

  // A browser that blocks cookies refuses storage too. A tab still has its history entry. A frame has its name,
  // which the site around it keeps and gives back; only allowed sites can be there.
  #recall() {
    try {
      return JSON.parse(localStorage.getItem(this.route));
    } catch {
      return parent === window ? history.state : JSON.parse(window.name.startsWith("{") ? window.name : "null");
    }
  }

  #remember(changes) {
    Object.assign(this.state, changes, { at: Date.now() });
    try {
      localStorage.setItem(this.route, JSON.stringify(this.state));
    } catch {
      if (parent === window) return history.replaceState(this.state, "");
      window.name = JSON.stringify(this.state);
      parent.postMessage({ keep: window.name }, "*");
    }
  }
}
