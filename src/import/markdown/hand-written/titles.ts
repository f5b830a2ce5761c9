// Recognises the kinds of section title, and makes a title for text that has none.

const NUMBER = String.raw`\s*#?(?:\d|[０-９一二三四五六七八九十]|(?:[IVX]+|[A-H]|one|two|three|four|five|six|seven|eight|nine|ten)(?=$|\s*[:.)–—-]))`;
export const PHASE_TITLE = new RegExp(
  `^\\P{L}*(?:phase|stage|fase|etapa|этап|фаза|フェーズ|阶段|階段)${NUMBER}|^第.{1,3}(?:阶段|階段|段階)`,
  'iu',
);
export const STEP_TITLE = new RegExp(
  `^\\P{L}*(?:step|schritt|étape|paso|passo|stap|krok|шаг|ステップ|手順|步骤|步驟|단계)${NUMBER}|^第.{1,3}步|^\\d+ ?단계`,
  'iu',
);
export const NUMBERED_TITLE = /^\d{1,3}(?:\.\d{1,3})*[a-z]?(?:[.):、]|(?<=\.\d+) |\uFE0F?\u20E3)/;
/** Titles of background material, such as rules and examples. The numbered parts of such a section are not steps. */
export const REFERENCE_TITLE =
  /^\P{L}*(?:\w+ ){0,2}(?:rules|principles|guidelines|constraints|notes|tips|examples?|references?|overview|context|configuration|practices|patterns|pitfalls|mistakes|troubleshooting|faq|anti-patterns|error handling|criteria)\P{L}*$/iu;
/** Titles of work that comes before or after the numbered steps. */
export const ACTION_TITLE =
  /^\P{L}*(?:mandatory |required )?(?:pre-\w+|preflight|set ?up|preparation|before you|post-\w+|final|finish|completion\b(?! crit)|wrap.?up|clean ?up)/iu;
/** Titles that announce a list of steps. */
export const PROCEDURE_TITLE = /step|workflow|process|procedure|instruction|task|outline|how to|手順|步骤/i;

const MAX_TITLE_LENGTH = 45;
/** A title is looked for in only this many characters at the start of a text. */
const MAX_SEARCHED_LENGTH = 400;
/** Bold words, or a shorter label such as `*Commit*:`. */
const EMPHASISED =
  /^\*\*(?<bold>.{10,}?)\*\*|^(?<mark>[*_]{1,2})(?<label>.+?)(?:(?<=[.:：])\k<mark>|\k<mark>(?=$|[.:：]| [(–—-]))/;
/** The end of a sentence, of a label, or of a clause of at least 20 characters. */
const TITLE_END = /(?<!\be\.g|\bi\.e|\bvs)[.!?](?: |$)|[。：]|(?<!\d):(?: |$)|(?<=\D) [–—-] |(?<=.{20})(?:[,;] | \()/;

export const isStepOrPhase = (title: string): boolean => PHASE_TITLE.test(title) || STEP_TITLE.test(title);

/** Turns "Step 2: Fix it" into "Fix it". A step's name must stay true when the step moves. */
export function withoutNumber(title: string): string {
  if (!isStepOrPhase(title) && !NUMBERED_TITLE.test(title)) return title;
  return title.replace(/^\D*\d[\d.]*[a-z]?[ .):–—-]+(?=[A-Za-z])/, '');
}

export const withoutMarks = (text: string): string => text.replace(/\*\*|`/g, '').trim();

const CHECKBOX = /^\[[ x]\] /i;
const LINK = /\[([^[\]]+)\]\([^()]*\)/g;
/** Such as "Step 2:", which says too little to be a title. */
const ONLY_A_NUMBER = /^(?:\S+ )?\d+\W?$/;
const LEADING_NUMBER = /^((?:\S+ )?\d+ ?[:.)] )?(.*)/;
const TRAILING_SMALL_WORDS = /(?: (?:a|an|the|and|or|of|to|in|for|from|with|that|if))+$/i;
/** What a cut may have broken: the last word or, in text without spaces, a character that takes two code units. */
const LAST_WORD_OR_HALF_CHARACTER = /\s+\S*$|\p{Cs}$/u;

/** Returns the emphasised words that a text begins with, or else its first clause. */
export function titleFromText(text: string): string {
  const [firstLine = ''] = text.slice(0, MAX_SEARCHED_LENGTH).split('\n');
  const line = firstLine.replace(CHECKBOX, '').replace(LINK, '$1');
  const source = emphasisedTitle(line) ?? line;
  // The number is set apart, so that the colon in "Step 2: Fix it" does not end the title.
  const [, number = '', rest = ''] = LEADING_NUMBER.exec(withoutMarks(source)) ?? [];
  const [firstClause] = rest.split(TITLE_END, 1);
  return shorten(number + (firstClause || rest));
}

/**
 * The bold words or the label, such as `*Commit*:`, that a line begins with. Returns undefined if there are none, or if
 * they only number the step, as `**Step 2:**` does.
 */
function emphasisedTitle(line: string): string | undefined {
  const { bold, label } = EMPHASISED.exec(line)?.groups ?? {};
  const words = bold ?? label;
  return words && !ONLY_A_NUMBER.test(words) ? words : undefined;
}

/** Cuts between words, and never inside a character. */
function shorten(title: string): string {
  if (title.length <= MAX_TITLE_LENGTH) return title;
  const wholeWords = title.slice(0, MAX_TITLE_LENGTH).replace(LAST_WORD_OR_HALF_CHARACTER, '');
  return `${wholeWords.replace(TRAILING_SMALL_WORDS, '')}…`;
}
