import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { exportWorkflow } from '../../src/export/index.ts';
import { readWorkflow } from '../../src/import/index.ts';
import { serializeWorkflow } from '../../src/workflow/document.ts';
import { allFlows } from '../../src/workflow/flows.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { looseWires, textsIn } from '../support/older.ts';

const folder = process.env.RUNSHEET_CORPUS;
const files = folder ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];

describe.skipIf(!folder)('real workflows', () => {
  test('there are some', () => {
    expect(files).not.toEqual([]);
  });

  test.each(files)('%s imports whole, on real ports, and exports', (name) => {
    const bytes = readFileSync(join(folder, name));
    const parsed = JSON.parse(bytes.toString());
    const { workflow } = readWorkflow(bytes);
    const sizes = (document) => allFlows(document).map(({ flow }) => [flow.nodes.length, flow.connections.length]);
    expect(sizes(workflow)).toEqual(sizes(parsed.workflow ?? parsed));
    expect(looseWires(workflow)).toEqual([]);
    expect(validateWorkflow(workflow).filter(({ severity }) => severity === 'error')).toEqual([]);

    expect(exportWorkflow(workflow).files[0].path).toMatch(/SKILL\.md$/);

    const kept = textsIn(workflow);
    const converted = /^(in|out|branch-\d+|aiParameterConfig|aiToolSelection)$/;
    expect([...textsIn(parsed)].filter((text) => !kept.has(text) && !converted.test(text))).toEqual([]);

    const saved = serializeWorkflow(workflow);
    const again = readWorkflow(saved);
    expect([serializeWorkflow(again.workflow), again.repairs]).toEqual([saved, []]);
  });
});
