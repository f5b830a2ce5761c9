export function Home(): null {
  return null;
}
