// The fields that a task has whatever its engine.

import { numberField, row, section, textField } from "./fields.js";

const LIMIT = { required: false, min: 0, placeholder: "No limit" };

export function nameField(document) {
  return textField("Name", document, "name", { required: true });
}

export function limitsSection(document, roles) {
  const game = (document.gameLimits ??= {});
  const turns = (document.turnLimits ??= {});
  const turnField = ({ id, name }) =>
    numberField(
      `Seconds for each of ${name}’s turns`,
      (turns[id] ??= {}),
      "maxTimeOutSeconds",
      LIMIT,
    );
  return section(
    "Time and turns",
    {},
    row([
      numberField("Seconds in all", game, "maxTimeOutSeconds", LIMIT),
      numberField("Turns in all", game, "maxTurnLimit", LIMIT),
    ]),
    ...roles.map(turnField),
    numberField("Seconds that it usually takes", document, "expectedCompletionDurationSeconds", {
      min: 0,
    }),
  );
}

/** The document without the empty limits that the fields needed to write into. */
export function withoutEmptyLimits({ gameLimits, turnLimits, ...rest }) {
  const isSet = (limits) => Object.values(limits ?? {}).some((value) => value != null);
  const turns = Object.entries(turnLimits ?? {}).filter(([, limits]) => isSet(limits));
  return {
    ...rest,
    gameLimits: isSet(gameLimits) ? gameLimits : undefined,
    turnLimits: turns.length > 0 ? Object.fromEntries(turns) : undefined,
  };
}
