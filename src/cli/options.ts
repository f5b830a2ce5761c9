import { InvalidArgumentError, Option } from 'commander';

export function timeoutOption(description: string): Option {
  return new Option('--timeout <seconds>', description).argParser((text) => {
    const seconds = Number(text);
    const isInRange = seconds > 0 && seconds <= 86_400;
    if (!isInRange) throw new InvalidArgumentError('Use a number of seconds, above 0 and up to 86400.');
    return seconds;
  });
}

/** An empty path is usually a shell variable that is not set, so it must not mean the current folder. */
export function parsePath(text: string): string {
  if (text === '') throw new InvalidArgumentError('Give a path, or leave the option out.');
  return text;
}
