export type Severity = 'error' | 'warning';

export interface Definition<Params> {
  severity: Severity;
  message(params: Params): string;
}

const definer =
  (severity: Severity) =>
  <Params = void>(message: string | ((params: Params) => string)): Definition<Params> => ({
    severity,
    message: typeof message === 'string' ? () => message : message,
  });

/** Blocks an export. */
export const error = definer('error');
export const warning = definer('warning');
