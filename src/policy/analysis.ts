import { findTrigger, keywordsOf, wordsOf } from './words.ts';

export interface Analysis {
  keywords: string[];
  intent: keyof typeof INTENTS | 'database-change' | 'general';
  complexity: 'small' | 'medium' | 'large';
  technologies: string[];
}

/** The trigger that comes first in the task decides. If two start at the same word, the upper row wins. */
const INTENTS = {
  'bug-fix': 'fix, bug, bugfix, hotfix, repair, debug, crash, broken, regression',
  testing: 'test, e2e, add test, write test, add unit test, write unit test',
  documentation: 'document, documentation, doc, readme, add doc, write doc, add documentation',
  refactoring: 'refactor, rename, restructure, simplify, clean up, cleanup',
  performance: 'optimize, optimise, speed up, performance',
  'feature-development': 'implement, add, create, build, develop, introduce, feature, new',
};

/** The layers of an application. Each counts as one area when the task's complexity is judged. */
const APP_LAYERS = {
  ui: 'ui, component, page, form, button, frontend, css, modal',
  api: 'api, endpoint, backend, webhook',
  database: 'database, db, schema, sql',
};

interface TaskTopic {
  name: string;
  area: string;
  /** They are separated by commas, as in `INTENTS` and `APP_LAYERS`. */
  triggers: string;
}

/** Technologies and topics. A mention of one whose area is a layer also counts as a mention of that layer. */
const TOPICS: TaskTopic[] = [
  { name: 'migration', area: 'database', triggers: 'migration' },
  { name: 'supabase', area: 'database', triggers: 'supabase' },
  { name: 'postgres', area: 'database', triggers: 'postgres, postgresql' },
  { name: 'react', area: 'ui', triggers: 'react' },
  { name: 'vue', area: 'ui', triggers: 'vue' },
  { name: 'graphql', area: 'api', triggers: 'graphql' },
  {
    name: 'authentication',
    area: 'authentication',
    triggers: 'authentication, auth, login, log in, sign in, sign up, signup, oauth, password',
  },
  { name: 'payments', area: 'payments', triggers: 'payment, billing, stripe' },
  {
    name: 'infrastructure',
    area: 'infrastructure',
    triggers: 'infrastructure, deploy, deployment, docker, kubernetes, terraform, ci',
  },
];

const NOT_MENTIONED = -1;

/** The words that show that a task touches each application layer. The topic `postgres` adds its words to `database`. */
function triggersOfAppLayers(topics: TaskTopic[]): [layer: string, triggers: string][] {
  return Object.entries(APP_LAYERS).map(([layer, ownTriggers]) => {
    const topicsInLayer = topics.filter((topic) => topic.area === layer);
    return [layer, [ownTriggers, ...topicsInLayer.map(({ triggers }) => triggers)].join(', ')];
  });
}

/**
 * Judges a task from its words. A topic is something such as `postgres` or `payments`, and a layer is `ui`, `api` or
 * `database`. The areas that the task touches are its layers and the areas of its topics.
 */
export function analyseTask(task: string): Analysis {
  const words = wordsOf(task);
  const topics = TOPICS.filter(({ triggers }) => firstMention(words, triggers) !== NOT_MENTIONED);
  const layers = byFirstMention(words, triggersOfAppLayers(topics));
  const areas = new Set([...layers, ...topics.map(({ area }) => area)]);
  const [statedIntent = 'general'] = byFirstMention(words, Object.entries(INTENTS)) as Analysis['intent'][];
  // A task such as "add a migration" is a database change. "Fix a migration" keeps its own intent, a bug fix.
  const isOnlyDatabase = areas.size === 1 && areas.has('database');
  const isUnspecific = statedIntent === 'general' || statedIntent === 'feature-development';
  const intent = isOnlyDatabase && isUnspecific ? 'database-change' : statedIntent;
  return {
    keywords: keywordsOf(words),
    intent,
    complexity: complexityOf(areas.size, intent),
    technologies: [...layers, ...topics.map(({ name }) => name)],
  };
}

function complexityOf(areaCount: number, intent: Analysis['intent']): Analysis['complexity'] {
  if (areaCount >= 3) return 'large';
  if (areaCount === 2 || intent === 'feature-development') return 'medium';
  return 'small';
}

/** The index of the first word that matches one of the comma-separated triggers, or `NOT_MENTIONED`. */
function firstMention(words: string[], triggers: string): number {
  const places = triggers.split(',').map((trigger) => findTrigger(words, trigger));
  const found = places.filter((place) => place >= 0);
  return found.length > 0 ? Math.min(...found) : NOT_MENTIONED;
}

/** The names whose triggers the task mentions, in the order in which it does. */
function byFirstMention(words: string[], table: [name: string, triggers: string][]): string[] {
  return table
    .map(([name, triggers]) => ({ name, place: firstMention(words, triggers) }))
    .filter(({ place }) => place !== NOT_MENTIONED)
    .sort((a, b) => a.place - b.place)
    .map(({ name }) => name);
}
