/** One character may take several escapes, so those in a row are decoded together. */
const ESCAPES_IN_A_ROW = /(?:%[\dA-Fa-f]{2})+/g;

/** Decodes a part of a URL. What is not validly encoded stays as it is, so `a%40b 100%` becomes `a@b 100%`. */
export function percentDecoded(text: string): string {
  return text.replace(ESCAPES_IN_A_ROW, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}
