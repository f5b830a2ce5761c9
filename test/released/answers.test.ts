import { expect, it, onTestFinished } from 'vitest';
import { hasKey, SURFACES } from './calls.ts';
import { fixture, releasedProject } from './project.ts';

it.each(Object.keys(SURFACES))(
  'the released %s still answer, with all that they had',
  async (surface) => {
    const released = fixture('answers.json')[surface];
    const project = releasedProject();
    onTestFinished(project.remove);
    const now = await SURFACES[surface](project, onTestFinished);
    const lost = Object.entries(released).flatMap(([call, keys]) =>
      now[call] ? keys.filter((key) => !hasKey(now[call], key)).map((key) => `${call} → ${key}`) : [call],
    );
    expect(lost).toEqual([]);
  },
  90_000,
);
