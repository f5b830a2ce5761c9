// An opened skill is written back exactly. The instructions and the steps store its text, and these fields its
// layout.
import type { Static } from '@sinclair/typebox';
import * as Type from '@sinclair/typebox';
import { Choice, OptionalFlag, OptionalText } from './schema-parts.ts';

/** The user cannot see these fields, so they may contain only white space. */
const BlankSpace = Type.String({ pattern: '^\\s*$' });

export const OpenedSchema = Type.Object({
  /** The form that it was opened from. */
  target: Choice(['claude-skill', 'claude-command', 'agent-skill']),
  /** Its file, from that target's folder: `review/SKILL.md` or `git/commit.md`. */
  path: OptionalText,
  /** The name that the workflow got. It is exported to `path` until it is renamed. */
  name: Type.String(),
  /** The original text. The workflow's settings decide the values, and this only decides the formatting. */
  frontmatter: Type.String(),
  afterInstructions: Type.Optional(BlankSpace),
  /** Absent for LF, and for a file with mixed line ends, whose texts then keep their own. */
  lineEnd: Type.Optional(Choice(['\r\n', '\r'])),
  /** Absent for UTF-8 with no byte-order mark. */
  encoding: Type.Optional(Choice(['utf-8-bom', 'utf-16le', 'utf-16be'])),
  /** Export it in Runsheet's layout instead of the author's. */
  ownLayout: OptionalFlag,
});

/** Marks a step that came from the author's text. */
export const VerbatimSchema = Type.Object({
  /** The marks of the heading whose text is the step's label, such as `## `. */
  heading: Type.Optional(Type.String({ pattern: '^ {0,3}#{1,6}[ \\t]+$' })),
  afterHeading: Type.Optional(BlankSpace),
  after: BlankSpace,
});

export type Opened = Static<typeof OpenedSchema>;

/** Whether the export keeps the author's layout. */
export const isVerbatim = ({ opened }: { opened?: Opened }): boolean => opened !== undefined && !opened.ownLayout;
