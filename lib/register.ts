// With `node --import perdure/register`, Node.js runs TypeScript as a host does. A project cannot import jiti by itself
// where only its own dependencies are in reach, as under pnpm.
import 'jiti/register';
