import { readId, readShortId } from '../../db/ids.ts';
import { api, segment } from './api.ts';

/** One id on each line, or the first column of an export. Empty lines and a heading "id" are passed over. */
export function idsIn(text: string): string[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    const cells = line.split(/[,;\t]/).map((cell) => cell.trim());
    const first = cells.find((cell) => cell !== '');
    if (first === undefined || /^"?id"?( |$)/i.test(first)) return [];

    const ids = line
      .split(/[\s,;]+/)
      .filter(Boolean)
      .map((word) => readId(word) ?? readShortId(word));
    if (ids.every((id) => id !== undefined)) return ids;
    const id = readId(first) ?? ids[0];
    if (id === undefined)
      throw new Error(`"${first.slice(0, 60)}" (entry ${index + 1}) is not an instance's id. For a key, use --key.`);
    return [id];
  });
}

/** Routes that change an instance take only its whole id, so a short one is looked up first. */
export async function instancePath(typed: string): Promise<string> {
  const shortId = readShortId(typed);
  return `/instances/${shortId ? (await api<'getInstance'>(`GET /instances/${shortId}`)).id : segment(typed)}`;
}
