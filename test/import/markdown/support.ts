import { exportWorkflow, readWorkflow } from '../../../src/index.ts';

/** Reads markdown that lies among `files`, which are named from its folder. */
export function readAmong(text, files = {}, fileName = '.claude/skills/demo/SKILL.md') {
  const sideFiles = Object.keys(files).filter((path) => !path.startsWith('../'));
  return readWorkflow(text, { fileName, sideFiles, readFile: (path) => files[path] });
}

export const ofType = ({ nodes }, type) => nodes.filter((node) => node.type === type);
export const notes = ({ repairs }, code) => repairs.filter((one) => one.code === code).map(({ message }) => message);

export function exportedText(workflow) {
  const { files, validation } = exportWorkflow(workflow);
  if (files.length === 0) throw new Error(JSON.stringify(validation));
  return files.map(({ text }) => text).join('\n');
}
