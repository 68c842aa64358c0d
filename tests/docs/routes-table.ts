import { ROUTES } from '../../lib/admin/routes.ts';

export function routesTable() {
  const sorted = ROUTES.toSorted(
    (a, b) => a.path.localeCompare(b.path, 'en') || a.method.localeCompare(b.method, 'en'),
  );
  return [
    '| route | role | |',
    '| --- | --- | --- |',
    ...sorted.map(({ route, role, summary }) => `| \`${route}\` | ${role} | ${summary} |`),
  ].join('\n');
}
