import { OptionalText } from '../schema-parts.ts';

/** What an agent's file may set. Free text, because Claude Code's choices change between releases. */
export const agentOptions = {
  model: OptionalText,
  /** Comma-separated. */
  tools: OptionalText,
  color: OptionalText,
  memory: OptionalText,
};
