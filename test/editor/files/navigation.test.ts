// @vitest-environment jsdom
import { expect, it } from 'vitest';
import { backend, setBackend } from '../../../src/editor/backend/backend.ts';
import { navigateToCurrentAddress, useScreen } from '../../../src/editor/files/navigation.ts';
import { change, pathOf, useOpenFile } from './support.ts';

const project = useOpenFile();

it('keeps a link in the address bar when saving renames the workflow that is left', async () => {
  setBackend({ ...backend, browser: {} });
  change({ name: 'renamed' });
  history.pushState(null, '', '/#workflow=abc');
  await navigateToCurrentAddress();
  expect(project.files.has(pathOf('renamed'))).toBe(true);
  expect(useScreen.getState().screen).toEqual({ name: 'link', link: '#workflow=abc' });
  expect(location.search + location.hash).toBe('#workflow=abc');
});
