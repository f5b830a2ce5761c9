import { expect } from './fixtures.ts';

export const wizard = (page) => page.getByRole('dialog').filter({ has: page.getByRole('list', { name: 'Pages' }) });
export const button = (owner, name) => owner.getByRole('button', { name, exact: true });
export const radio = (owner, name) => owner.getByRole('radio', { name, exact: true });
export const textbox = (owner, name) => owner.getByRole('textbox', { name, exact: true });

/** Picks an option on the wizard's present page, and goes on to the next. */
export async function choose(page, name) {
  await radio(wizard(page), name).check();
  await button(wizard(page), 'Next').click();
}

export async function finish(page) {
  await button(wizard(page), 'Finish').click();
  await expect(wizard(page)).toBeHidden();
}
