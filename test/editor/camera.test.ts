import { expect, it, onTestFinished, vi } from 'vitest';
import { attachCamera, showBeginning, ZOOM } from '../../src/editor/scene/camera.ts';
import { sceneOf } from '../../src/editor/scene/scene.ts';
import { openDocument } from '../../src/editor/store/document.ts';
import { step, workflowOf } from '../support/workflows.ts';

const TOO_SMALL = 500;

const at = (name, kind, x, y) => step(name, kind, {}, { position: { x, y } });
const FLOW = workflowOf('start>a a>end', [
  at('start', 'start', 0, 0),
  at('a', 'prompt', 1000, 1000),
  at('end', 'end', 2000, 2000),
]);
const { bounds } = sceneOf(FLOW);

/** Opens the flow in a view of this size, and returns the space at its left and top. All are in the flow's units. */
function spaceAroundFlow(width, height) {
  const zoom = ZOOM.legible;
  const store = { getState: () => ({ width: width * zoom, height: height * zoom }) };
  const setViewport = vi.fn();
  onTestFinished(attachCamera(store, { setViewport }));
  openDocument(FLOW, 'sample.json');
  showBeginning();
  const [viewport] = setViewport.mock.lastCall;
  expect(viewport.zoom).toBe(zoom);
  return { left: bounds.x + viewport.x / zoom, top: bounds.y + viewport.y / zoom };
}

it.each([
  ['is centred if half a margin fits on each side', 50, 25],
  ['starts after a whole margin if less fits', 46, 48],
])('along one axis, a flow that is too large for the other %s', (_, spare, space) => {
  // The view moves by whole pixels.
  const halfAPixel = 0.5 / ZOOM.legible;
  const { left } = spaceAroundFlow(bounds.width + spare, TOO_SMALL);
  const { top } = spaceAroundFlow(TOO_SMALL, bounds.height + spare);
  expect(Math.abs(left - space)).toBeLessThanOrEqual(halfAPixel);
  expect(Math.abs(top - space)).toBeLessThanOrEqual(halfAPixel);
});
