// What the title of a section says about it, and a title for text that has none.

const NUMBER = String.raw`\s*#?(?:\d|[０-９一二三四五六七八九十]|(?:[IVX]+|[A-H]|one|two|three|four|five|six|seven|eight|nine|ten)(?=$|\s*[:.)–—-]))`;
export const PHASE = new RegExp(
  `^\\P{L}*(?:phase|stage|fase|etapa|этап|фаза|フェーズ|阶段|階段)${NUMBER}|^第.{1,3}(?:阶段|階段|段階)`,
  'iu',
);
export const STEP = new RegExp(
  `^\\P{L}*(?:step|schritt|étape|paso|passo|stap|krok|шаг|ステップ|手順|步骤|步驟|단계)${NUMBER}|^第.{1,3}步|^\\d+ ?단계`,
  'iu',
);
export const NUMBERED = /^\d{1,3}(?:\.\d{1,3})*[a-z]?(?:[.):、]|(?<=\.\d+) |\uFE0F?\u20E3)/;
/** Titles of what is to be known, whatever their place or number. */
export const REFERENCE =
  /^\P{L}*(?:\w+ ){0,2}(?:rules|principles|guidelines|constraints|notes|tips|examples?|references?|overview|context|configuration|practices|patterns|pitfalls|mistakes|troubleshooting|faq|anti-patterns|error handling|criteria)\P{L}*$/iu;
/** Titles of what is to be done, before or after the numbered steps. */
export const ACTION =
  /^\P{L}*(?:mandatory |required )?(?:pre-\w+|preflight|set ?up|preparation|before you|post-\w+|final|finish|completion\b(?! crit)|wrap.?up|clean ?up)/iu;
export const PROCEDURE = /step|workflow|process|procedure|instruction|task|outline|how to|手順|步骤/i;

const MAX_LEAD = 45;
/** Bold words, or a shorter label such as `*Commit*:`. */
const EMPHASISED = /^\*\*(.{10,}?)\*\*|^([*_]{1,2})(.+?)(?:(?<=[.:：])\2|\2(?=$|[.:：]| [(–—-]))/;
/** The end of a sentence, of a label, or of a clause that says enough. */
const LEAD_END = /(?<!\be\.g|\bi\.e|\bvs)[.!?](?: |$)|[。：]|(?<!\d):(?: |$)|(?<=\D) [–—-] |(?<=.{20})(?:[,;] | \()/;

export const isNamed = (title: string): boolean => PHASE.test(title) || STEP.test(title);
/** A step's name outlasts its place, so "Step 2: Fix it" gives `fix-it`. */
export const withoutNumber = (title: string): string =>
  isNamed(title) || NUMBERED.test(title) ? title.replace(/^\D*\d[\d.]*[a-z]?[ .):–—-]+(?=[A-Za-z])/, '') : title;
export const withoutMarks = (text: string): string => text.replace(/\*\*|`/g, '').trim();

/** The emphasised words that a text begins with, or else its first clause. */
export function leadOf(text: string): string {
  const [first = ''] = text.slice(0, 400).split('\n');
  const line = first.replace(/^\[[ x]\] /i, '').replace(/\[([^[\]]+)\]\([^()]*\)/g, '$1');
  const [, bold, , label] = EMPHASISED.exec(line) ?? [];
  const lead = bold ?? label;
  // "Step 2" alone tells nothing.
  const [, number = '', rest = ''] =
    /^((?:\S+ )?\d+ ?[:.)] )?(.*)/.exec(withoutMarks(lead && !/^(?:\S+ )?\d+\W?$/.test(lead) ? lead : line)) ?? [];
  const words = number + (rest.split(LEAD_END, 1)[0] || rest);
  if (words.length <= MAX_LEAD) return words;
  const cut = words.slice(0, MAX_LEAD).replace(/\s+\S*$|\p{Cs}$/u, '');
  return `${cut.replace(/(?: (?:a|an|the|and|or|of|to|in|for|from|with|that|if))+$/i, '')}…`;
}
