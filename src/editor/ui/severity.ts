import type { Finding } from '../../workflow/problem.ts';

export const toneOf = (severity: Finding['severity']): 'danger' | 'warning' =>
  severity === 'error' ? 'danger' : 'warning';

/** Removes repeated messages, since a check may find the same problem more than once. */
export function distinctFindings<Found extends Finding>(findings: readonly Found[]): Found[] {
  const byMessage = new Map(findings.map((finding) => [finding.message, finding]));
  return [...byMessage.values()];
}
