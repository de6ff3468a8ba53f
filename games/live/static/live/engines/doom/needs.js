// What a browser must have to show Doom. The server draws it, so that is very little.

export function lacking() {
  if (!("createImageBitmap" in window)) {
    return "This browser is too old. Open this link in a recent Chrome, Edge, Firefox or Safari.";
  }
  return null;
}
