export type Parameters = Readonly<Record<string, string | number | readonly string[] | null | undefined>>;

/** An address with a query. Empty values are left out, and so is the scope that goes without saying. */
export function address(path: string, parameters: Parameters = {}): string {
  const query = new URLSearchParams();
  for (const [name, given] of Object.entries(parameters)) {
    for (const value of [given ?? []].flat()) {
      if (value !== '' && !(name === 'scope' && value === 'farm')) query.append(name, String(value));
    }
  }
  const text = query.toString().replaceAll('%3A', ':').replaceAll('%2F', '/').replaceAll('%2C', ',');
  return text ? `${path}?${text}` : path;
}

/** The values of a parameter that may be repeated, or have commas between. */
export function valuesOf(parameter: Parameters[string]): string[] {
  return [parameter ?? []].flat().flatMap((value) => String(value).split(','));
}
