import type { Fields, Log } from '../report.ts';
import { settingsOf } from './settings.ts';
import type { Skill } from './skill.ts';

export function fromHandWritten(skill: Skill, log: Log): Fields {
  const { name, description, options } = settingsOf(skill.frontmatter);
  const prompt = skill.text.slice(skill.bodyStart).trim();
  log.note('MARKDOWN_CONVERTED', 'This is a hand-written skill or command. Its text is one prompt.');
  return {
    name,
    description,
    slashCommandOptions: { ...options, keepSubstitutions: true },
    nodes: [
      { id: 'start', name: 'start', type: 'start', data: {} },
      { id: 'prompt', name: 'prompt', type: 'prompt', data: { prompt } },
      { id: 'end', name: 'end', type: 'end', data: {} },
    ],
    connections: [
      { from: 'start', to: 'prompt', fromPort: 'output', toPort: 'input' },
      { from: 'prompt', to: 'end', fromPort: 'output', toPort: 'input' },
    ],
  };
}
