import { VALUES, WAYS } from '../../../export/wording.ts';
import type { Attachment, WorkflowInput } from '../../../workflow/document.ts';
import type { MapText } from '../../../workflow/values.ts';
import { asLiteral, replaceVariables, wholeVariable, withPath } from '../../../workflow/variables.ts';
import { pathInProject, type Skill } from '../skill.ts';
import type { Line } from './line.ts';
import type { Passage } from './passage.ts';

/** What a flow's list of placeholders tells. Steps go by their numbers. */
export interface Values {
  inputs: WorkflowInput[];
  attachments: Attachment[];
  names: Map<number, string>;
  /** By a free variable's name: what it means, and its value in each step or, under 0, in all. */
  free: Map<string, { description?: string; values: Map<number, unknown> }>;
}

function inputOf(name: string, line: Line): WorkflowInput {
  const fallback = line.take(VALUES.default)?.[0]?.json;
  const required = line.take(VALUES.required) && true;
  line.take(VALUES.optional);
  return { name, description: line.take(VALUES.meaning)?.[0]?.text, default: fallback, required };
}

export function readValues(passage: Passage | undefined, skill: Skill): Values {
  const values: Values = { inputs: [], attachments: [], names: new Map(), free: new Map() };
  if (!passage) return values;
  passage.skip(VALUES.lead);
  if (passage.take(VALUES.request)) passage.takeFence('text');
  for (const line of passage.items) {
    const placeholder = line.take('{code}')?.[0]?.code;
    const variable = wholeVariable(placeholder);
    if (variable?.scope === 'inputs' && !variable.optional) values.inputs.push(inputOf(variable.name, line));
    else if (variable?.scope === 'steps') {
      const number = new RegExp(WAYS.step.replace('{}', '(\\d+)')).exec(line.takeRest().text)?.[1];
      if (number) values.names.set(Number(number), variable.name);
    } else if (variable && variable.scope !== 'inputs') {
      const meaning = line.takeLast(VALUES.meaning)?.[0];
      const as = meaning?.takeWhole(VALUES.beside)?.[0]?.code;
      const path = as ? pathInProject(skill, as) : meaning?.takeWhole(VALUES.inProject)?.[0]?.code;
      const description = line.takeWhole(VALUES.about)?.[0]?.text;
      if (path) values.attachments.push({ name: variable.name, path, as });
      else if (meaning) values.free.set(variable.path, { description, values: storedValues(meaning) });
    } else if (variable || placeholder === '$ARGUMENTS') line.takeRest();
  }
  return values;
}

function storedValues(meaning: Line): Map<number, unknown> {
  const [everywhere] = meaning.takeWhole('{code}') ?? [];
  const values = new Map<number, unknown>(everywhere ? [[0, everywhere.json]] : []);
  for (let slots = meaning.take(VALUES.inStep); slots; slots = meaning.take(VALUES.inStep))
    values.set(Number(slots[1]?.text), slots[0]?.json);
  return values;
}

/** Takes the note on braces that are no placeholder, and gives what marks them as text again. */
export function takeLiterals(passage: Passage): MapText {
  passage.take(VALUES.marks);
  const literals = new Set(passage.take(VALUES.literals)?.[0]?.codes);
  return (text) =>
    replaceVariables(text, (variable) =>
      literals.has(withPath({ optional: variable.optional }, variable.path)) ? asLiteral(variable.raw) : variable.raw,
    );
}
