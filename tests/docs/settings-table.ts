import { SETTINGS } from '../../lib/settings/schema.ts';

export function settingsTable() {
  const rows = Object.entries(SETTINGS).map(([name, { fallback, scopes, help, choices }]) => {
    const values =
      choices && choices.length > 2 ? ` One of ${choices.map(([value]) => `\`${value}\``).join(', ')}.` : '';
    return `| \`${name}\` | ${String(fallback) ? `\`${fallback}\`` : 'none'} | ${scopes.length === 5 ? 'any' : scopes.join(', ')} | ${help}${values} |`;
  });
  return ['| name | default | scopes | |', '| --- | --- | --- | --- |', ...rows].join('\n');
}
