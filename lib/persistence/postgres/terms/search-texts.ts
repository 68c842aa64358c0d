// Beside its terms, each instance has one text: its title and promoted values. An index of the three-letter runs in those
// finds the few that can contain what someone has typed.
import { foldedIn } from '../../../db/comparison.ts';
import type { TextSearch } from '../../query/filter.ts';
import type { Lead } from './term-reader.ts';

/** Nobody can search for a longer value. */
const LONGEST_VALUE = 500;

const VALUES = `select string_agg(value, ' ') from jsonb_each_text(promoted) where length(value) <= ${LONGEST_VALUE}`;

/** For the instances that were last updated from $1 up to $2. */
export const WRITE_SEARCH_TEXTS = `
  insert into perdure.search_texts as s (instance_id, text)
  select id, ${foldedIn(`concat_ws(' ', title, (${VALUES}))`)}
  from perdure.instances where updated_at >= $1 and updated_at < $2
  on conflict (instance_id) do update set text = excluded.text where s.text <> excluded.text`;

/** Nothing if the text is too short to have a run. */
export function leadOfText({ ids, shortIds, text }: TextSearch): Lead | undefined {
  if ([...text].length < 3) return undefined;
  return (where) => `
    with named as (
      select unnest(${where.bind(ids)}::uuid[]) as instance_id
      union select instance_id from perdure.terms where field = 'short-id' and number = 0 and text = any (${where.bind(shortIds)})
    )
    select * from named union all
    select instance_id from perdure.search_texts
    where perdure.trigrams(text) @> perdure.trigrams(${foldedIn(where.bind(text))}) and instance_id not in (select * from named)`;
}
