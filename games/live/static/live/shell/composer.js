// The box in which a player writes. A draft stays there until the server has taken it.

export class Composer {
  #sending = null;

  constructor(form, seat) {
    this.form = form;
    this.seat = seat;
    this.input = form.querySelector("textarea");
    this.button = form.querySelector("[type=submit]");
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.send();
    });
    this.input.addEventListener("keydown", (event) => this.#onKey(event));
  }

  refresh() {
    const ready = this.seat.canAct();
    this.button.disabled = !ready;
    this.input.placeholder = ready ? "Write a message" : "Write now, and send on your turn";
  }

  focus() {
    document.exitPointerLock?.();
    this.input.focus();
  }

  /** Resolves to whether nothing is left unsent. */
  send() {
    this.#sending ??= this.#sendDraft().finally(() => {
      this.#sending = null;
    });
    return this.#sending;
  }

  async #sendDraft() {
    const draft = this.input.value;
    if (!draft.trim()) {
      return true;
    }
    const accepted = await this.seat.send({ type: "chat", message: draft.trim() });
    if (accepted && this.input.value.startsWith(draft)) {
      this.input.value = this.input.value.slice(draft.length);
    }
    return accepted;
  }

  #onKey(event) {
    const modified = event.shiftKey || event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && !modified && !event.isComposing) {
      event.preventDefault();
      this.send();
    } else if (event.key === "Escape") {
      this.input.blur();
    }
  }
}
