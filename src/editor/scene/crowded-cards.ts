import { CARD, overlaps, type Rect } from '../../workflow/geometry.ts';

const MIN_GAP = 32;
const MIN_CARD_WIDTH = 140;
const MAX_CARDS = 200;
/** Cards count as being in one row if the vertical gap between them is less than this. */
const SAME_ROW_GAP = CARD.head;

/**
 * Older files were laid out for narrower cards. A card that would run under its neighbour is drawn narrower, so that
 * the file looks right with the positions that it has.
 */
export function narrowCrowdedCards(cards: Rect[]): void {
  // Comparing every pair of cards is slow in a large flow. Such a flow can be skipped, because the crowded files come
  // from an editor that allowed at most 100 nodes by default.
  if (cards.length > MAX_CARDS) return;
  for (const card of cards) {
    for (const other of cards) {
      const room = other.x - card.x - MIN_GAP;
      // The other card is moved to this card's x, so that only their vertical positions are compared.
      const isInSameRow = overlaps(card, { ...other, x: card.x }, SAME_ROW_GAP);
      const fitsOnlyIfNarrower = room >= MIN_CARD_WIDTH && room < card.width;
      if (isInSameRow && fitsOnlyIfNarrower) card.width = room;
    }
  }
}
