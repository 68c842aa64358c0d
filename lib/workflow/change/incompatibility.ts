/** Why an instance cannot go on under an edit, or cannot be repaired so. Nothing has been changed. */
export class Incompatibility extends Error {
  override readonly name: string = 'does-not-fit';
}
