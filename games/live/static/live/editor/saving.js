// Sends a draft to the server, and knows whether any of it is unsaved.

const SIGNED_OUT =
  "Nothing was saved, because you were signed out. Download your version to keep it.";
const UNREACHABLE = "Nothing was saved, because the server did not answer. Try again.";

export class Saving {
  #edits = 0;
  #savedEdits = 0;

  constructor({ url, csrfToken, fingerprint }) {
    Object.assign(this, { url, csrfToken, fingerprint });
  }

  get unsaved() {
    return this.#edits !== this.#savedEdits;
  }

  noteEdit() {
    this.#edits += 1;
  }

  /** Resolves to `{warnings, scene}` if it was saved, or `{problems}` if not. */
  async save(document, { publish }) {
    const edits = this.#edits;
    const reply = await this.#post({ document, publish, basedOn: this.fingerprint });
    if (!reply.problems) {
      this.fingerprint = reply.fingerprint;
      this.#savedEdits = edits;
    }
    return reply;
  }

  async #post(edit) {
    try {
      const response = await fetch(this.url, {
        method: "POST",
        headers: { "Content-Type": "application/json", "X-CSRFToken": this.csrfToken },
        body: JSON.stringify(edit),
      });
      return response.redirected || response.status === 403
        ? { problems: [SIGNED_OUT] }
        : await response.json();
    } catch {
      return { problems: [UNREACHABLE] };
    }
  }
}
