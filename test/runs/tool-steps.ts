import { step } from '../support/workflows.ts';

/** `target` is a server and a tool, with a space between. */
export function toolStep(name, target, parameterValues = {}, envelope = {}) {
  const [serverId, toolName] = target.split(' ');
  return step(name, 'mcp', { serverId, toolName, parameterValues }, envelope);
}

export function directStep(name, target, parameterValues = {}, envelope = {}) {
  const node = toolStep(name, target, parameterValues, envelope);
  return { ...node, data: { ...node.data, direct: true } };
}

/** The everything server says that Chicago has a humidity of 82, and Los Angeles of 48. */
export const weatherCall = (location) => ({
  serverId: 'everything',
  toolName: 'get-structured-content',
  parameterValues: { location },
});

export const HUMIDITY = { outputs: [{ name: 'humidity', type: 'number' }] };

/** Takes `yes` if the step `weather` gave a humidity of 82. */
export function ruleStep(name) {
  const rule = { value: '{{steps.weather.humidity}}', is: 'equals', to: 82 };
  const branches = [
    { id: 'yes', label: 'yes', condition: '', rule },
    { id: 'no', label: 'no', condition: '' },
  ];
  return step(name, 'ifElse', { branches });
}
