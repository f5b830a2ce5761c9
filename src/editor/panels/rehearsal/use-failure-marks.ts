import { useEffect } from 'react';
import { currentWorkflow } from '../../store/document.ts';
import { useOverlay } from '../../store/overlay.ts';
import { cardOf } from '../runs/overlay-of.ts';
import type { ScenarioResults } from './use-results.ts';

/** Marks on the canvas the step at which each failing scenario goes wrong. With `onlyName`, just that scenario's. */
export function useFailureMarks(results: ScenarioResults | undefined, onlyName: string | undefined): void {
  useEffect(() => {
    const failingScenarios = new Map<string, string[]>();
    for (const { name, mismatch } of results?.all ?? []) {
      const nodeId = mismatch?.nodeId;
      const isShown = onlyName === undefined || name === onlyName;
      if (nodeId === undefined || !isShown) continue;
      const cardId = cardOf(nodeId, currentWorkflow());
      failingScenarios.set(cardId, [...(failingScenarios.get(cardId) ?? []), name]);
    }
    useOverlay.setState({ failingScenarios });
    return () => useOverlay.setState({ failingScenarios: undefined });
  }, [results, onlyName]);
}
