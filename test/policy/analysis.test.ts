import { describe, expect, it } from 'vitest';
import { analyseTask } from '../../src/policy/analysis.ts';
import { matchedTriggers, wordsOf } from '../../src/policy/words.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { BROWSER_CHECKS, phased, projectWith, requiredOf } from './support.ts';

const browser = BROWSER_CHECKS.map((hook) => `validate ${hook}`);
const database = ['execute database-migration', 'validate security-audit'];

describe.each([
  ['implement product listing UI', 'implement product listing ui', 'feature-development medium ui', browser],
  [
    'create migration add_users_table',
    'create migration add users table',
    'database-change small database migration',
    database,
  ],
  [
    'implement user authentication with database and UI',
    'implement user authentication database ui',
    'feature-development large database ui authentication',
    [...database, ...browser],
  ],
  [
    'Implement product listing UI with Supabase database',
    'implement product listing ui supabase database',
    'feature-development medium ui database supabase',
    [...database, ...browser],
  ],
  ['fix a typo in the build guide', 'fix typo build guide', 'bug-fix small', []],
])('%s', (task, keywords, facts, required) => {
  it('is analysed', () => {
    const [intent, complexity, ...technologies] = facts.split(' ');
    expect(analyseTask(task)).toEqual({ keywords: keywords.split(' '), intent, complexity, technologies });
  });

  it('gets its required hooks, in a workflow that has no problem', () => {
    const { review, workflow } = projectWith().inject(phased(), task);
    expect(requiredOf(review).sort()).toEqual(required.toSorted());
    expect(workflow.mcpHooks?.filter((hook) => hook.required) ?? []).toHaveLength(required.length);
    expect(validateWorkflow(workflow)).toEqual([]);
  });
});

it.each([
  ['redesign the settings pages', 'page', true],
  ['slow queries', 'query', true],
  ['drop two indexes', 'index', true],
  ['drop two indices', 'index', true],
  ["the form's title", 'form', true],
  ['UI/UX pass', 'ui', true],
  ['ＵＩを実装する', 'ui', true],
  ['cover the User-Flows', 'user flow', true],
  ['users cannot sign in', 'sign in', true],
  ['build the guide', 'ui', false],
  ['improve performance and format', 'form', false],
  ['the homepage pager', 'page', false],
  ['the flow of a user', 'user flow', false],
  ['a user and flow', 'user flow', false],
  ['anything', '---', false],
])('"%s" against the trigger "%s" is %s', (task, trigger, matches) => {
  expect(matchedTriggers(wordsOf(task), [trigger])).toEqual(matches ? [trigger] : []);
});

it.each([
  ['fix the users migration', 'bug-fix', 'small'],
  ['add a bug report form', 'feature-development', 'medium'],
  ['add tests for the orders endpoint', 'testing', 'small'],
  ['refactor the API and its database access', 'refactoring', 'medium'],
  ['rename things in supabase, postgres and the schema', 'refactoring', 'small'],
  ['fix login on the billing page', 'bug-fix', 'large'],
  ['', 'general', 'small'],
])('"%s" is %s and %s', (task, intent, complexity) => {
  expect(analyseTask(task)).toMatchObject({ intent, complexity });
});

it('lists a keyword once, without stop words or contractions', () => {
  expect(analyseTask("Don't touch the user's café, or the CAFÉ!").keywords).toEqual(['touch', 'user', 'café']);
});
