export { type KitOptions, TestKit } from './kit.ts';
export { type StoreCheck, storeChecks } from './store-checks.ts';
export { VirtualClock } from './virtual-clock.ts';
