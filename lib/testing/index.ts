export { TestKit } from './kit.ts';
export { storeChecks } from './store-checks.ts';
export { VirtualClock } from './virtual-clock.ts';
