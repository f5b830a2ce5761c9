// @vitest-environment jsdom
import { render } from '@testing-library/react';
import { expect, test } from 'vitest';
import { TextWithChips } from '../../src/editor/canvas/cards/card-text.tsx';

test.each(['{{sha}}', '{{ sha }}'])('%s is a chip, and the same text after a dollar sign is not', (braces) => {
  const { container } = render(<TextWithChips text={`Compare $${braces} with ${braces}.`} />);
  const parts = [...container.childNodes].map((part) => part.textContent);
  expect(parts).toEqual([`Compare $${braces} with `, 'sha', '.']);
});
