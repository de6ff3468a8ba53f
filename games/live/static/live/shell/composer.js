// The box in which a player writes. A draft stays there until the server has taken it.

export class Composer {
  #sending = null;
  #draftKey = null;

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
    this.input.addEventListener("input", () => this.#keepDraft());
  }

  /** Brings back what this seat had written before the page was reloaded. */
  restoreDraft({ gameId, roleId }) {
    this.#draftKey = `draft ${gameId} ${roleId}`;
    withStorage((storage) => {
      this.input.value ||= storage.getItem(this.#draftKey) ?? "";
    });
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
      this.#keepDraft();
    }
    return accepted;
  }

  #keepDraft() {
    withStorage((storage) => storage.setItem(this.#draftKey, this.input.value));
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

function withStorage(use) {
  try {
    use(sessionStorage);
  } catch {
    // A recruiter's frame with cookies blocked has no storage, and the game must work there.
  }
}
