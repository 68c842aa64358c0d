// A save in an editor may give every activity another address, so the page looks for the selected one again.
import type { Picture } from '@/lib/designer/view/view';

interface Selection {
  readonly selected: string;
  /** What is typed in its fields, by the kind of each field and its address. */
  readonly unsaved: Map<string, string>;
}

/** The selection, and what is typed in its fields, stay with their activity. If that is gone, the service is selected. */
export function followSelection(
  { picture: before, selected: was, unsaved }: Selection & { readonly picture?: Picture | undefined },
  after: Picture | undefined,
): Selection {
  const selected = (before && after && addressAfterSave(before, after, was)) ?? 'service';
  const isFound = after !== undefined && (selected === 'service') === (was === 'service');
  const own = [...unsaved].filter(
    ([id]) => isFound && /^(code|text) /.test(id) && ownerOf(id.slice(5), before) === was,
  );
  return { selected, unsaved: new Map(own.map(([id, text]) => [id.replace(was, selected), text])) };
}

/** An activity is found by its title, if no other has that in either picture. */
function addressAfterSave(before: Picture, after: Picture, address: string): string | undefined {
  const namesakes = ({ items, titles }: Picture): string[] =>
    Object.keys(items).filter((id) => items[id]?.is === 'activity' && titles[id] === before.titles[address]);
  const [was, is] = [namesakes(before), namesakes(after)];
  return was.length === 1 && is.length === 1 ? is[0] : undefined;
}

/** The activity that has this property, or else the service. */
function ownerOf(address: string, picture: Picture | undefined): string {
  const outer = address.slice(0, Math.max(0, address.lastIndexOf('/')));
  return picture?.items[address] ? address : outer ? ownerOf(outer, picture) : 'service';
}
