// Times as people read them, and deadlines that do not depend on this computer's date.

export function formatSeconds(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const padded = (number) => String(number).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  const leading = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${padded(minutes % 60)}`;
  return `${leading}:${padded(whole % 60)}`;
}

/** A function that gives the whole seconds now left, or null where there is no limit. */
export function countdown(seconds) {
  if (seconds == null) {
    return () => null;
  }
  const deadline = performance.now() + seconds * 1000;
  return () => Math.max(0, Math.ceil((deadline - performance.now()) / 1000));
}
