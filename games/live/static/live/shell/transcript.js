// The chat as a list of messages, with notes on turns and endings between them.

import { el } from "live/dom.js";
import { roleColour, roleName } from "./roles.js";

const ENDINGS = {
  PLAYER_COMMAND_SUCCESS: "The game ended as a success.",
  PLAYER_COMMAND_FAIL: "The game ended without the task being done.",
  ABORT_TIME_OUT: "The time ran out.",
  ABORT_MAX_TURN: "The last turn is over.",
  ABORT_PLAYER_LEAVE: "A player left the game.",
};
const NEAR_THE_END_PX = 60;

export function endingSentence(completionType) {
  return ENDINGS[completionType] ?? "The game was stopped.";
}

export class Transcript {
  constructor(element, roles, ownRoleId = null) {
    this.element = element;
    this.roles = roles;
    this.ownRoleId = ownRoleId;
    this.clear();
  }

  clear() {
    this.element.replaceChildren();
  }

  /** Shows the events that are part of the conversation, and ignores the rest. */
  apply(event) {
    if (event.eventType === "PlayerChatEvent") {
      this.say(event);
    } else if (event.eventType === "PlatformPlayerTurnChangeEvent") {
      const late = event.reason === "ABORT_TIME_OUT" ? "Time ran out. " : "";
      const next = event.nextActiveRoleId;
      const whose = this.#isOwn(next) ? "Your" : `${roleName(this.roles, next)}’s`;
      this.#note(`${late}${whose} turn`);
    } else if (event.eventType === "PlatformTaskCompletedEvent") {
      this.#note(endingSentence(event.completionType));
    }
  }

  say({ roleId, message }) {
    const own = this.#isOwn(roleId);
    const line = el(
      "div",
      { class: own ? "chat-line own" : "chat-line" },
      el("span", { class: "chat-speaker" }, own ? "You" : roleName(this.roles, roleId)),
      el("span", { class: "chat-text", dir: "auto" }, message),
    );
    line.style.setProperty("--role", roleColour(this.roles, roleId));
    this.#add(line);
  }

  #isOwn(roleId) {
    return roleId != null && roleId === this.ownRoleId;
  }

  #note(text) {
    this.#add(el("div", { class: "chat-note" }, text));
  }

  #add(line) {
    const { scrollHeight, scrollTop, clientHeight } = this.element;
    const following = scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PX;
    this.element.append(line);
    if (following) {
      this.element.scrollTop = this.element.scrollHeight;
    }
  }
}
