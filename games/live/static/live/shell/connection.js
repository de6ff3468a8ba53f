// A socket that says hello, notices silence, and comes back by itself.

const PROTOCOL = 1;
const PING_MS = 5_000;
const SILENCE_MS = 20_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4_000;

export class Connection {
  #url;
  #ticket;
  #listener;
  #socket = null;
  #failures = 0;
  #pingTimer;
  #silenceTimer;
  #retryTimer;

  /** `listener` has `message(object)`, `frame(arrayBuffer)` and `dropped()`. */
  constructor(url, ticket, listener) {
    this.#url = new URL(url, location.href);
    this.#url.protocol = this.#url.protocol.replace("http", "ws");
    this.#ticket = ticket;
    this.#listener = listener;
    this.#open();
  }

  /** False if it could not be sent. */
  send(message) {
    const open = this.#socket?.readyState === WebSocket.OPEN;
    if (open) {
      this.#socket.send(JSON.stringify(message));
    }
    return open;
  }

  close() {
    [this.#pingTimer, this.#silenceTimer, this.#retryTimer].forEach(clearTimeout);
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
      this.#socket = null;
    }
  }

  #open() {
    this.#socket = new WebSocket(this.#url);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => {
      this.send({ type: "hello", ticket: this.#ticket, protocol: PROTOCOL });
      this.#pingLater();
    };
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = () => this.#retry();
    this.#expectAnswer();
  }

  #receive(data) {
    this.#expectAnswer();
    if (typeof data !== "string") {
      this.#listener.frame(data);
      return;
    }
    const message = JSON.parse(data);
    if (message.type === "ping") {
      // Browsers slow a repeating timer to once a minute in a hidden tab, where people wait.
      // One that is set afresh by each echo keeps its pace.
      this.#pingLater();
    } else {
      this.#failures = 0;
      this.#listener.message(message);
    }
  }

  #pingLater() {
    clearTimeout(this.#pingTimer);
    this.#pingTimer = setTimeout(() => this.send({ type: "ping" }), PING_MS);
  }

  #expectAnswer() {
    clearTimeout(this.#silenceTimer);
    this.#silenceTimer = setTimeout(() => this.#retry(), SILENCE_MS);
  }

  #retry() {
    this.close();
    const wait = Math.min(FIRST_RETRY_MS * 2 ** this.#failures, LONGEST_RETRY_MS);
    this.#failures += 1;
    // The random part spreads out the rush after a restart.
    this.#retryTimer = setTimeout(() => this.#open(), wait * (0.5 + Math.random() / 2));
    this.#listener.dropped();
  }
}
