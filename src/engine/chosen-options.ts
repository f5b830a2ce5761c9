/** Splits a text at its commas. Each piece is put in lower case, and loses its outer quotes and extra spaces. */
const piecesOf = (text: string): string[] => text.split(',').map(plainPiece);

const plainPiece = (piece: string): string => piece.trim().replace(/^"|"$/g, '').replace(/\s+/g, ' ').toLowerCase();

/**
 * Returns the labels that an answer names. The answer is a list, or text with commas between the labels. A label counts
 * only as a whole, so "Docs" is not found in "API docs". What the user typed in their own words is left out.
 */
export function chosenOptions(labels: string[], answer: unknown): string[] {
  if (Array.isArray(answer)) {
    const items = answer.map((item) => plainPiece(String(item)));
    return labels.filter((label) => items.includes(plainPiece(label)));
  }
  const commaSeparated = (text: string): string => `,${piecesOf(text).join(',')},`;
  let unmatched = commaSeparated(String(answer));
  const chosen = new Set<string>();
  // Longer labels are matched and removed first, so that the label "Docs, tests" does not also count as "Docs".
  for (const label of labels.toSorted((a, b) => b.length - a.length)) {
    if (!unmatched.includes(commaSeparated(label))) continue;
    unmatched = unmatched.replace(commaSeparated(label), ',');
    chosen.add(label);
  }
  return labels.filter((label) => chosen.has(label));
}
