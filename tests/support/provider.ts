export const CLIENT = { client_id: 'perdure', client_secret: 'a shared secret' };

export function providerVariables(issuer: string) {
  return {
    PERDURE_OIDC_ISSUER: issuer,
    PERDURE_OIDC_CLIENT_ID: CLIENT.client_id,
    PERDURE_OIDC_CLIENT_SECRET: CLIENT.client_secret,
  };
}

/** From the console's sign-in page, through the pages of `oidc-provider`, and back. */
export async function signInAtProvider(page, login: string) {
  const { origin } = new URL(page.url());
  // The provider's own pages ask another site for a font.
  await page.route(
    (address) => address.hostname !== '127.0.0.1',
    (route) => route.abort(),
  );
  await page.getByRole('button', { name: 'Sign in with single sign-on' }).click();
  await page.locator('[name=login]').fill(login);
  await page.locator('[name=password]').fill('any');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Continue' }).click();
  await page.waitForURL(`${origin}/**`);
}
